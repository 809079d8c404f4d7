#include "compiler/plan/interval.hpp"

#include <algorithm>

#include "compiler/derive/simplify.hpp"

namespace gtm {
namespace {

using Intervals = std::vector<Interval>;

Expr least(const Expr& a, const Expr& b) { return a == b ? a : make(Op::Min, {a, b}); }
Expr most(const Expr& a, const Expr& b) { return a == b ? a : make(Op::Max, {a, b}); }

Interval hull(const Interval& a, const Interval& b) {
  return {least(a.low, b.low), most(a.high, b.high)};
}

Interval between(const Expr& a, const Expr& b) { return {least(a, b), most(a, b)}; }

/// For a function that rises with each of its operands.
Interval rising(const Expr& expr, const Intervals& operands) {
  Exprs lows;
  Exprs highs;
  for (const auto& [low, high] : operands) {
    lows.push_back(low);
    highs.push_back(high);
  }
  return {expr.with(lows), expr.with(highs)};
}

Interval choose(const Interval& condition, const Interval& then, const Interval& otherwise) {
  if (condition.low == condition.high) {
    return {select(condition.low, then.low, otherwise.low),
            select(condition.low, then.high, otherwise.high)};
  }
  const Interval either = then.low.type() == bool_type && otherwise.low.type() == bool_type
                              ? Interval{then.low && otherwise.low, then.high || otherwise.high}
                              : hull(then, otherwise);
  return {select(condition.low, then.low, select(condition.high, either.low, otherwise.low)),
          select(condition.low, then.high, select(condition.high, either.high, otherwise.high))};
}

Interval multiplied(const Exprs& factors, const Intervals& intervals, const Ranges& ranges) {
  Interval product{1, 1};
  Interval condition{boolean(true), boolean(true)};
  bool is_positive = true;
  for (std::size_t i = 0; i < factors.size(); ++i) {
    const auto& [low, high] = intervals[i];
    if (factors[i].type() == bool_type) {
      condition = {condition.low && low, condition.high && high};
      continue;
    }
    is_positive = is_positive && ranges.of(factors[i]).low >= 0;
    product = product.low.is_true() && product.high.is_true() ? intervals[i]
              : is_positive ? Interval{product.low * low, product.high * high}
                            : hull(between(product.low * low, product.low * high),
                                   between(product.high * low, product.high * high));
  }
  return condition.low.is_true() ? product : choose(condition, product, {0, 0});
}

}  // namespace

std::optional<Interval> interval_of(const Expr& expr, const Unknowns& unknowns,
                                    const Ranges& ranges) {
  if (std::optional<Interval> given = unknowns(expr)) return given;
  Intervals parts;
  for (const Expr& operand : expr.operands()) {
    const std::optional<Interval> part = interval_of(operand, unknowns, ranges);
    if (!part) return std::nullopt;
    parts.push_back(*part);
  }
  if (std::ranges::all_of(parts, [](const Interval& part) { return part.low == part.high; })) {
    return Interval{expr, expr};
  }
  const Interval& a = parts.front();
  const Interval& b = parts.back();
  switch (expr.op()) {
    case Op::Add:
    case Op::Half:
    case Op::Min:
    case Op::Max:
    case Op::And:
    case Op::Or:
    case Op::Exp:
    case Op::Log: return rising(expr, parts);
    case Op::LogRising:
      return b.low == b.high && ranges.of(expr[1]).low >= 0 ? std::optional(rising(expr, parts))
                                                            : std::nullopt;
    case Op::Mul: return multiplied(expr.operands(), parts, ranges);
    case Op::Div: {
      if (ranges.of(expr[0]).low < 0 || ranges.of(expr[1]).low < 0) return std::nullopt;
      // The two sides of (n + 1) / n move together, and the quotient hardly at all.
      const bool in_step = reads_of(simplify(expr[0] - expr[1])).empty();
      return in_step ? between(a.low / b.low, a.high / b.high)
                     : Interval{a.low / b.high, a.high / b.low};
    }
    case Op::Not: return Interval{!a.high, !a.low};
    case Op::Less: return Interval{less(a.high, b.low), less(a.low, b.high)};
    case Op::Equal:
      return Interval{equal(a.low, b.high) && equal(a.high, b.low),
                      !less(a.high, b.low) && !less(b.high, a.low)};
    case Op::Select: return choose(a, parts[1], b);
    default: return std::nullopt;
  }
}

}  // namespace gtm
