// A family's `origin`: the number that its sums of reals are taken about.
#pragma once

#include "compiler/analyse/analyse.hpp"
#include "compiler/analyse/arguments.hpp"

namespace gtm {

/// Appends the family's origin, if it has one, to `arguments`. The model must have all its draws.
void bind_origin(Model& model, int parameter_id, const ast::Family& family, OriginSource source,
                 Arguments& arguments);

}  // namespace gtm
