// Algebra: one canonical form for sums, products and conditions, so that what is equal cancels.
#pragma once

#include "compiler/model/expr.hpp"

namespace gtm {

Expr simplify(const Expr& expr);
Exprs simplify(const Exprs& exprs);

/// Uses each condition `v == e` of a scope to replace the loop over v by the one value e.
/// Returns the substitution, which the caller applies to whatever the scope encloses.
Substitution narrow(Scope& scope);

/// A term of a sum, as a coefficient times the part that varies.
struct Term {
  Expr coefficient;
  Expr core;
};

/// The terms of a simplified sum. Factors for which `varies` is false go to the coefficient, and
/// are multiplied into any sum that they scale.
std::vector<Term> terms_of(const Expr& expr, const Predicate& varies);

/// The terms of a simplified sum; the expression itself if it is no sum.
Exprs addends_of(const Expr& expr);

/// The factors of a simplified product; the expression itself if it is no product.
Exprs factors_of(const Expr& expr);

}  // namespace gtm
