// Weights as plain products, which need no log and no exp.
#pragma once

#include "compiler/plan/ranges.hpp"

namespace gtm {

/// The product of `above` over the product of `below`.
struct Ratio {
  Exprs above;
  Exprs below;

  [[nodiscard]] Exprs factors() const { return concat(above, below); }
  [[nodiscard]] bool empty() const { return above.empty() && below.empty(); }
  [[nodiscard]] Ratio inverse() const { return {below, above}; }
  [[nodiscard]] Expr quotient() const;
};

/// A factor such as n[k, w] + beta, which is mostly its smoothing where counts are sparse.
struct SmoothedCount {
  Expr count;
  /// It reads neither a count nor a candidate.
  Expr smoothing;
};

std::optional<SmoothedCount> as_smoothed_count(const Expr& factor, const Ranges& ranges);

/// How far from 1 a product may stray, leaving room to sum the weights of all candidates.
constexpr double single_limit = 1e30;
constexpr double double_limit = 1e290;

void multiply(Ratio& into, const Ratio& by);
/// Moves the factors that pass `test` to the result.
Ratio extract(Ratio& from, const Predicate& test);

/// exp(log_weight), if it is a product of a few factors.
std::optional<Ratio> as_ratio(const Expr& log_weight);

/// Whether every partial product, and the quotient, is 0 or lies between 1 / limit and limit.
bool fits(const Ratio& ratio, const Ranges& ranges, double limit);

/// The narrowest type in which all of these fit; nothing if not even a double will do.
std::optional<Scalar> precision_for(const std::vector<Ratio>& ratios, const Ranges& ranges);

inline bool is_log_or_exp(const Expr& e) { return e.op() >= Op::Exp && e.op() <= Op::LogPower; }

Expr square_root(const Expr& x);
/// The x of an expression that `square_root` made.
std::optional<Expr> under_root(const Expr& expr);

/// Rewrites x^a / y^(a + c), for a number c, as (x / y)^a / y^c. That is one log, and where a is
/// large it loses no digits.
Expr with_powers_paired(const Expr& log_weight, const Ranges& ranges);

/// Takes one log of a product in place of a sum of logs, as far as doubles allow.
Expr merge_logs(const Expr& log_weight, const Ranges& ranges);

}  // namespace gtm
