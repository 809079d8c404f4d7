#include "compiler/model/expr.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

bool all_whole(const Exprs& operands) {
  return std::ranges::all_of(operands, [](const Expr& e) { return e.type().is_whole(); });
}

/// The type that holds both.
Type join(Type a, Type b) { return a.is_number() ? std::max(a, b) : a; }

/// The type of an operator's result, or nothing for a node that carries its own.
std::optional<Type> result_type(Op op, const Exprs& operands) {
  switch (op) {
    case Op::Add:
    case Op::Mul:
    case Op::Half: return all_whole(operands) ? int_type : real_type;
    case Op::Sum: return join(int_type, operands.at(1).type());
    case Op::Min:
    case Op::Max: return join(operands.at(0).type(), operands.at(1).type());
    case Op::Select: return join(operands.at(1).type(), operands.at(2).type());
    case Op::Unordered: return Type{Kind::MemberPair, operands.at(0).type().of};
    case Op::Equal:
    case Op::Less:
    case Op::And:
    case Op::Or:
    case Op::Not: return bool_type;
    case Op::Div:
    case Op::Exp:
    case Op::Log:
    case Op::LogGamma:
    case Op::LogRising:
    case Op::LogPower: return real_type;
    default: return std::nullopt;
  }
}

void collect_into(Exprs& found, const Expr& expr, const Predicate& test) {
  if (test(expr) && !contains(found, expr)) found.push_back(expr);
  for (const Expr& operand : expr.operands()) collect_into(found, operand, test);
}

}  // namespace

Expr::Expr() : Expr(0) {}

Expr::Expr(int value) : Expr(constant(int_type, value)) {}

Expr::Expr(Node node) {
  double node_count = 1;
  for (const Expr& operand : node.operands) node_count += operand.node_count();
  shared_ = std::make_shared<const Shared>(Shared{std::move(node), node_count});
}

Expr Expr::with(Exprs operands) const {
  const Type new_type = result_type(op(), operands).value_or(type());
  return Expr(Node{op(), new_type, id(), slot(), number(), name(), std::move(operands)});
}

std::strong_ordering operator<=>(const Expr& a, const Expr& b) {
  if (a.shared_ == b.shared_) return std::strong_ordering::equal;
  const auto head = [](const Expr& e) { return std::tuple(e.op(), e.id(), e.slot(), e.type()); };
  if (const auto order = head(a) <=> head(b); std::is_neq(order)) return order;
  if (a.number() < b.number()) return std::strong_ordering::less;
  if (a.number() > b.number()) return std::strong_ordering::greater;
  return std::lexicographical_compare_three_way(a.operands().begin(), a.operands().end(),
                                                b.operands().begin(), b.operands().end());
}

Scope::Scope(Exprs variables) : Scope(std::move(variables), boolean(true)) {}

Expr number(double value) {
  const bool whole = value == std::floor(value) && std::abs(value) < 0x1p30;
  return constant(whole ? int_type : real_type, value);
}

Expr boolean(bool value) { return constant(bool_type, value ? 1 : 0); }

Expr constant(Type type, double value) {
  return Expr(Expr::Node{Op::Number, type, 0, 0, value, {}, {}});
}

Expr variable(Role role, int index, Type type, std::string name) {
  return named(Op::Variable, index, type, std::move(name), {}, static_cast<int>(role));
}

Expr named(Op op, int id, Type type, std::string name, Exprs operands, int slot) {
  return Expr(Expr::Node{op, type, id, slot, 0, std::move(name), std::move(operands)});
}

Expr make(Op op, Exprs operands) {
  const std::optional<Type> type = result_type(op, operands);
  if (!type) throw InternalError("`make` takes operators only");
  return named(op, 0, *type, {}, std::move(operands));
}

Expr sum(const Scope& scope, const Expr& body) {
  return make(Op::Sum, concat({scope.guard, body}, scope.variables));
}

// The slot has a bit for each column that is matched, and one more above the last column.
Expr has_row(int table, std::string name, const RowPattern& pattern) {
  Exprs values;
  int columns = 1 << pattern.size();
  for (std::size_t column = 0; column < pattern.size(); ++column) {
    if (const std::optional<Expr>& value = pattern[column]) {
      values.push_back(*value);
      columns |= 1 << column;
    }
  }
  return named(Op::Has, table, bool_type, std::move(name), values, columns);
}

RowPattern pattern_of_row(const Expr& has) {
  RowPattern pattern;
  auto value = has.operands().begin();
  for (int columns = has.slot(); columns > 1; columns >>= 1) {
    pattern.push_back((columns & 1) != 0 ? std::optional(*value++) : std::nullopt);
  }
  return pattern;
}

Scope scope_of(const Expr& sum) {
  return {Exprs(sum.operands().begin() + 2, sum.operands().end()), sum[0]};
}

Expr operator+(const Expr& a, const Expr& b) { return make(Op::Add, {a, b}); }
Expr operator-(const Expr& a) { return Expr(-1) * a; }
Expr operator-(const Expr& a, const Expr& b) { return a + -b; }
Expr operator*(const Expr& a, const Expr& b) { return make(Op::Mul, {a, b}); }
Expr operator/(const Expr& a, const Expr& b) { return make(Op::Div, {a, b}); }
Expr operator&&(const Expr& a, const Expr& b) {
  return conjunction(concat(conjuncts(a), conjuncts(b)));
}
Expr operator||(const Expr& a, const Expr& b) { return make(Op::Or, {a, b}); }
Expr operator!(const Expr& a) { return a.is(Op::Not) ? a[0] : make(Op::Not, {a}); }
Expr equal(const Expr& a, const Expr& b) { return make(Op::Equal, {a, b}); }
Expr less(const Expr& a, const Expr& b) { return make(Op::Less, {a, b}); }
Expr select(const Expr& condition, const Expr& then, const Expr& otherwise) {
  return make(Op::Select, {condition, then, otherwise});
}

bool mentions(const Expr& expr, const Predicate& test) {
  return test(expr) ||
         std::ranges::any_of(expr.operands(), [&](const Expr& e) { return mentions(e, test); });
}

bool mentions(const Expr& expr, Op op) {
  return mentions(expr, [&](const Expr& e) { return e.is(op); });
}

bool mentions(const Expr& expr, Role role) {
  return mentions(expr, [&](const Expr& e) { return e.is_variable(role); });
}

bool mentions_any(const Expr& expr, const Exprs& parts) {
  return mentions(expr, [&](const Expr& e) { return contains(parts, e); });
}

Exprs collect(const Expr& expr, const Predicate& test) {
  Exprs found;
  collect_into(found, expr, test);
  return found;
}

Exprs free_variables(const Expr& expr) {
  if (expr.is(Op::Variable)) return {expr};
  const Exprs bound = expr.is(Op::Sum) ? scope_of(expr).variables : Exprs{};
  Exprs found;
  for (const Expr& operand : expr.operands()) {
    for (const Expr& inner : free_variables(operand)) {
      if (!contains(bound, inner) && !contains(found, inner)) found.push_back(inner);
    }
  }
  return found;
}

bool is_data_only(const Expr& expr) {
  return !mentions(expr, [](const Expr& e) {
    return e.is(Op::Latent) || e.is(Op::Stat) || e.is(Op::Field) || e.is(Op::Vacancy) ||
           e.is(Op::Touched) || e.is(Op::Point);
  });
}

Exprs conjuncts(const Expr& condition) {
  if (condition.is_true()) return {};
  if (condition.is(Op::Not) && condition[0].is(Op::Or)) {
    return conjuncts(make(Op::And, map(condition[0].operands(), std::logical_not<>())));
  }
  if (!condition.is(Op::And)) return {condition};
  Exprs parts;
  for (const Expr& operand : condition.operands()) parts = concat(parts, conjuncts(operand));
  return parts;
}

Expr conjunction(const Exprs& conditions) {
  if (conditions.empty()) return boolean(true);
  return conditions.size() == 1 ? conditions[0] : make(Op::And, conditions);
}

Exprs map(const Exprs& exprs, const Rewrite& rewrite) {
  Exprs result;
  result.reserve(exprs.size());
  for (const Expr& expr : exprs) result.push_back(rewrite(expr));
  return result;
}

Expr replace(const Expr& expr, const std::function<std::optional<Expr>(const Expr&)>& replacement) {
  if (std::optional<Expr> result = replacement(expr)) return *result;
  if (expr.operands().empty()) return expr;
  return expr.with(map(expr.operands(), [&](const Expr& e) { return replace(e, replacement); }));
}

Expr substitute(const Expr& expr, const Substitution& substitution) {
  return replace(expr, [&](const Expr& e) {
    const auto found = substitution.find(e);
    return found == substitution.end() ? std::nullopt : std::optional(found->second);
  });
}

Substitution pair_up(const Exprs& from, const Exprs& to) {
  Substitution result;
  for (std::size_t i = 0; i < from.size(); ++i) {
    result.emplace(from[i], to.at(i));
    if (!from[i].is(Op::Pair)) continue;
    for (const int half : {0, 1}) result.emplace(from[i][half], half_of(to[i], half));
  }
  return result;
}

Expr half_of(const Expr& pair, int half) {
  return pair.is(Op::Pair) ? pair[half] : make(half == 0 ? Op::Min : Op::Max, pair.operands());
}

bool contains(const Exprs& exprs, const Expr& expr) {
  return std::ranges::find(exprs, expr) != exprs.end();
}

Exprs sorted(Exprs exprs) {
  std::ranges::sort(exprs);
  return exprs;
}

Exprs concat(Exprs first, const Exprs& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace gtm
