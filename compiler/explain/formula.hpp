// Expressions as plain text, close to the way that a model would write them.
#pragma once

#include "compiler/model/expr.hpp"

namespace gtm {

std::string to_text(const Expr& expr);
/// Separated by commas.
std::string to_text(const Exprs& exprs);
/// "n' where n'.doc == d".
std::string to_text(const Scope& scope);

/// exp(log_weight) as factors of a product, each with its sign: "* (n + alpha)", "/ (total + 1)".
std::vector<std::string> as_factors(const Expr& log_weight);

}  // namespace gtm
