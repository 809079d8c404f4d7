// Puts into a formula what the data and the params fix.
#pragma once

#include "compiler/model/database.hpp"

namespace gtm {

/// Sizes, and params that are not sampled, become numbers. A family's sums over the data, such as
/// the total concentration of each topic, become tables.
Expr specialise(const Expr& expr, const Database& database);

/// An instance of a parameter may have no cell in its support, and is then never drawn from. If
/// the data may leave one so, this makes its total concentration 1 in place of 0.
Expr with_positive_sums(const Expr& formula, const Parameter& parameter, const Database& database);

}  // namespace gtm
