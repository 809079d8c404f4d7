#include "compiler/derive/simplify.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/model/evaluate.hpp"

namespace gtm {
namespace {

Expr rewrite(const Expr& expr);

/// Builds and simplifies a node whose operands are simple already.
Expr build(Op op, Exprs operands) { return rewrite(make(op, std::move(operands))); }

bool is_bool(const Expr& expr) { return expr.type() == bool_type; }
bool is_number(const Expr& expr) { return expr.is(Op::Number); }

Exprs flatten(const Exprs& operands, Op op) {
  Exprs flat;
  for (const Expr& operand : operands) {
    flat = concat(flat, operand.is(op) ? operand.operands() : Exprs{operand});
  }
  return flat;
}

/// Evaluates an operator whose operands are all numbers.
std::optional<Expr> fold(const Expr& expr) {
  const bool is_operator = expr.op() >= Op::Add && expr.op() <= Op::LogPower;
  if (!is_operator || !std::ranges::all_of(expr.operands(), is_number)) return std::nullopt;
  std::vector<double> values;
  for (const Expr& operand : expr.operands()) values.push_back(operand.number());
  const double value = compute(expr.op(), values);
  if (std::isnan(value)) return std::nullopt;
  return expr.type().is_finite() ? constant(expr.type(), value) : number(value);
}

Expr rewrite_junction(Op op, const Exprs& operands) {
  const bool neutral = op == Op::And;
  Exprs parts;
  for (const Expr& part : sorted(flatten(operands, op))) {
    if (part.is_number(neutral ? 0 : 1) || contains(parts, !part)) return boolean(!neutral);
    if (!is_number(part) && !contains(parts, part)) parts.push_back(part);
  }
  if (parts.empty()) return boolean(neutral);
  return parts.size() == 1 ? parts[0] : make(op, parts);
}

Expr scaled(double coefficient, const Expr& expr) {
  return coefficient == 1 ? expr : build(Op::Mul, {number(coefficient), expr});
}

Expr rewrite_product(const Exprs& operands) {
  double coefficient = 1;
  Exprs conditions;
  Exprs factors;
  for (const Expr& factor : flatten(operands, Op::Mul)) {
    if (factor.is_false()) return 0;
    if (is_number(factor)) {
      coefficient *= factor.number();
    } else {
      (is_bool(factor) ? conditions : factors).push_back(factor);
    }
  }
  const Expr condition = rewrite_junction(Op::And, conditions);
  if (condition.is_false()) return 0;
  factors = concat(condition.is_true() ? Exprs{} : Exprs{condition}, sorted(factors));
  if (factors.empty()) return number(coefficient);
  if (factors.size() == 1 && coefficient == 1) return factors[0];
  if (factors.size() == 1 && factors[0].is(Op::Add)) {
    return build(Op::Add,
                 map(factors[0].operands(), [&](const Expr& e) { return scaled(coefficient, e); }));
  }
  return make(Op::Mul, concat(coefficient == 1 ? Exprs{} : Exprs{number(coefficient)}, factors));
}

Expr rewrite_addition(const Exprs& operands) {
  double offset = 0;
  std::map<Expr, double> coefficients;
  for (const Expr& term : flatten(operands, Op::Add)) {
    if (is_number(term)) {
      offset += term.number();
    } else if (term.is(Op::Mul) && is_number(term[0])) {
      coefficients[rewrite_product(Exprs(term.operands().begin() + 1, term.operands().end()))] +=
          term[0].number();
    } else {
      coefficients[term] += 1;
    }
  }
  for (auto& [term, coefficient] : coefficients) {
    // c [b] + c [not b] = c
    const auto opposite = term.is(Op::Not) ? coefficients.find(term[0]) : coefficients.end();
    if (opposite == coefficients.end() || opposite->second != coefficient) continue;
    offset += coefficient;
    coefficient = opposite->second = 0;
  }
  std::erase_if(coefficients, [](const auto& entry) { return entry.second == 0; });
  if (coefficients.size() == 1 && is_bool(coefficients.begin()->first) &&
      coefficients.begin()->second == -offset) {
    return scaled(offset, !coefficients.begin()->first);
  }
  Exprs terms;
  for (const auto& [term, coefficient] : coefficients) terms.push_back(scaled(coefficient, term));
  if (offset != 0 || terms.empty()) terms.push_back(number(offset));
  return terms.size() == 1 ? terms[0] : make(Op::Add, terms);
}

/// Whether `row` is `base` moved one or more steps in one direction.
bool steps_from(const Expr& row, const Expr& base) {
  if (!row.is(Op::Prev) && !row.is(Op::Next)) return false;
  return row[0] == base || (row[0].is(row.op()) && steps_from(row[0], base));
}

Expr rewrite_equality(const Expr& a, const Expr& b) {
  if (b < a) return rewrite_equality(b, a);
  if (a == b && a.type() != real_type) return boolean(true);
  if (steps_from(a, b) || steps_from(b, a)) return boolean(false);
  if (a.is(Op::Pair) && b.is(Op::Pair)) {
    return build(Op::And, {build(Op::Equal, {a[0], b[0]}), build(Op::Equal, {a[1], b[1]})});
  }
  if (is_bool(a) && (b.is_true() || b.is_false())) return b.is_true() ? a : !a;
  return equal(a, b);
}

Expr rewrite_sum(const Expr& expr) {
  // A scratch tally lists its own cells, so no condition may stand in for one of its loops.
  if (mentions(expr[0], Op::Touched)) return expr[1].is_false() ? 0 : expr;
  Scope scope = scope_of(expr);
  Exprs factors;
  for (const Expr& factor : factors_of(expr[1])) {
    if (is_bool(factor) && !is_number(factor)) {
      scope.guard = scope.guard && factor;
    } else {
      factors.push_back(factor);
    }
  }
  const Substitution solved = narrow(scope);
  Expr body = simplify(substitute(make(Op::Mul, factors), solved));
  if (body.is_false() || scope.guard.is_false()) return 0;
  if (scope.variables.empty()) return build(Op::Mul, {scope.guard, body});
  return sum(scope, body);
}

Expr rewrite(const Expr& expr) {
  if (std::optional<Expr> value = fold(expr)) return *value;
  const Exprs& x = expr.operands();
  switch (expr.op()) {
    case Op::Add: return rewrite_addition(x);
    case Op::Mul: return rewrite_product(x);
    case Op::Div:
      return is_number(x[1]) && !x[1].is_false() ? scaled(1 / x[1].number(), x[0]) : expr;
    case Op::And:
    case Op::Or: return rewrite_junction(expr.op(), x);
    case Op::Not: return !x[0];
    case Op::Equal: return rewrite_equality(x[0], x[1]);
    case Op::Less: return x[0] == x[1] ? boolean(false) : expr;
    case Op::Min:
    case Op::Max: return x[0] == x[1] ? x[0] : expr.with(sorted(x));
    case Op::Unordered: return expr.with(sorted(x));
    case Op::Select:
      if (is_number(x[0])) return x[0].is_true() ? x[1] : x[2];
      return x[1] == x[2] ? x[1] : expr;
    case Op::LogRising:
      if (x[1].is_false()) return 0;
      return x[1].is_true() || is_bool(x[1]) ? build(Op::Mul, {x[1], build(Op::Log, {x[0]})})
                                             : expr;
    case Op::LogPower: return x[1].is_false() || x[0] == 1 ? 0 : expr;
    // Next is built only where its row is known not to be the last.
    case Op::Prev: return x[0].is(Op::Next) && x[0].id() == expr.id() ? x[0][0] : expr;
    case Op::First: return x[0].is(Op::Next) && x[0].id() == expr.id() ? boolean(false) : expr;
    case Op::Sum: return rewrite_sum(expr);
    default: return expr;
  }
}

/// Reordering a sum of reals could round it to the other side of a comparison.
Expr fold_numbers(const Expr& expr) {
  if (expr.type() != real_type) return simplify(expr);
  const Expr inner = expr.with(map(expr.operands(), fold_numbers));
  return fold(inner).value_or(inner);
}

}  // namespace

Expr simplify(const Expr& expr) {
  if (expr.operands().empty()) return rewrite(expr);
  const bool compares = expr.is(Op::Equal) || expr.is(Op::Less);
  return rewrite(
      expr.with(compares ? map(expr.operands(), fold_numbers) : simplify(expr.operands())));
}

Exprs simplify(const Exprs& exprs) {
  return map(exprs, [](const Expr& e) { return simplify(e); });
}

Substitution narrow(Scope& scope) {
  scope.guard = simplify(scope.guard);
  for (const Expr& condition : conjuncts(scope.guard)) {
    if (!condition.is(Op::Equal)) continue;
    for (const int side : {0, 1}) {
      const Expr& loop = condition[side];
      const Expr& value = condition[1 - side];
      if (!contains(scope.variables, loop) || loop.type() != value.type() ||
          mentions_any(value, {loop})) {
        continue;
      }
      std::erase(scope.variables, loop);
      scope.guard = substitute(scope.guard, {{loop, value}});
      Substitution solved = narrow(scope);
      solved.emplace(loop, substitute(value, solved));
      return solved;
    }
  }
  return {};
}

std::vector<Term> terms_of(const Expr& expr, const Predicate& varies) {
  std::vector<Term> terms;
  for (const Expr& term : addends_of(expr)) {
    Exprs fixed;
    Exprs varying;
    for (const Expr& factor : factors_of(term)) {
      (mentions(factor, varies) ? varying : fixed).push_back(factor);
    }
    const Expr coefficient = rewrite_product(fixed);
    if (varying.size() != 1 || !varying[0].is(Op::Add)) {
      terms.push_back({coefficient, rewrite_product(varying)});
      continue;
    }
    for (const Term& inner : terms_of(varying[0], varies)) {
      terms.push_back({rewrite_product({coefficient, inner.coefficient}), inner.core});
    }
  }
  return terms;
}

Exprs addends_of(const Expr& expr) { return flatten({expr}, Op::Add); }

Exprs factors_of(const Expr& expr) { return flatten({expr}, Op::Mul); }

}  // namespace gtm
