// Draws from a weight in the form of a Product. Of a block of two it draws the second member from
// its marginal, and then the first.
#pragma once

#include "compiler/codegen/shared_bounds.hpp"

namespace gtm {

/// Sets `chosen`, for a variable that is out, by the product times whatever `bounds` has cached.
/// Gives false when the dense kernel must draw: a count has to be restored, or weights underflow.
ir::Value draw_product(Emitter& emit, const Product& product, const SharedBounds* bounds,
                       ir::Value uniform, const std::vector<ir::Variable>& chosen);

}  // namespace gtm
