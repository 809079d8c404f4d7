#include "compiler/plan/specialise.hpp"

#include <algorithm>

#include "compiler/derive/simplify.hpp"
#include "compiler/model/evaluate.hpp"

namespace gtm {
namespace {

constexpr double max_tabulated = 1 << 24;

bool is_fixed_by_data(const Expr& expr, const Model& model) {
  return is_data_only(expr) && !model.mentions_sampled(expr);
}

/// The sum as a table, by the members and bools that it reads from outside; or else as it is.
Expr as_table(const Expr& total, const Database& database) {
  const Exprs outside = free_variables(total);
  const auto is_key = [&](const Expr& e) {
    const Exprs read = free_variables(e);
    return e.type().is_finite() && e.type().kind <= Kind::Row &&
           !database.model().is_open(e.type()) && (!read.empty() || !is_data_only(e)) &&
           std::ranges::all_of(read, [&](const Expr& v) { return contains(outside, v); });
  };
  Exprs keys;
  replace(total, [&](const Expr& e) -> std::optional<Expr> {
    if (!is_key(e)) return std::nullopt;
    if (!contains(keys, e)) keys.push_back(e);
    return e;
  });
  // Candidates run along vectors, so they come last.
  std::ranges::stable_sort(keys, {}, [](const Expr& e) { return e.is_variable(Role::Candidate); });
  Exprs variables;
  double cells = 1;
  for (const Expr& key : keys) {
    variables.push_back(
        variable(Role::Element, static_cast<int>(variables.size()), key.type(), {}));
    cells *= static_cast<double>(database.extent(key.type()));
  }
  const Expr formula = substitute(total, pair_up(keys, variables));
  if (!is_fixed_by_data(formula, database.model()) || cells > max_tabulated ||
      sorted(free_variables(formula)) != variables) {
    return total;
  }
  if (keys.empty()) return number(Evaluator(database)(formula));
  return database.tabulate(formula, variables).with(keys);
}

/// Term by term, so that a sampled param stays outside the tables, and each can use an index.
Expr tabulated(const Expr& total, const Database& database) {
  const Scope scope = scope_of(total);
  const auto varies = [&](const Expr& e) { return contains(scope.variables, e); };
  Expr result = 0;
  for (const auto& [coefficient, core] : terms_of(total[1], varies)) {
    const Expr part = simplify(sum(scope, core));
    result = result + coefficient * (part.is(Op::Sum) ? as_table(part, database) : part);
  }
  return result;
}

/// The family's sums of an argument that defines the support, as written and as simplified. Such a
/// sum is positive unless the support is empty.
Exprs find_support_totals(const Parameter& parameter) {
  Expr formulas = parameter.cell_term;
  for (const Estimate& estimate : parameter.estimates) formulas = formulas + estimate.formula;
  const Exprs totals = collect(formulas, [&](const Expr& e) {
    return e.is(Op::Sum) && scope_of(e).variables.size() == parameter.values.size() &&
           parameter.within_support.contains(
               substitute(e[1], pair_up(scope_of(e).variables, parameter.values)));
  });
  return concat(totals, simplify(totals));
}

}  // namespace

Expr specialise(const Expr& expr, const Database& database) {
  const Model& model = database.model();
  const auto is_fixed = [&](const Expr& e) {
    if (e.is(Op::Size)) return !model.plates[e.id()].is_open();
    return e.is(Op::Param) && free_variables(e).empty() && is_fixed_by_data(e, model);
  };
  return simplify(replace(expr, [&](const Expr& e) -> std::optional<Expr> {
    if (is_fixed(e)) {
      const double value = Evaluator(database)(e);
      return e.type() == bool_type ? boolean(value != 0) : number(value);
    }
    if (!e.is(Op::Sum)) return std::nullopt;
    const Expr total =
        e.with(map(e.operands(), [&](const Expr& x) { return specialise(x, database); }));
    const bool is_of_family =
        e.operands().back().is_variable(Role::Summed) && !mentions(total, Op::Stat);
    if (is_of_family) return tabulated(total, database);
    const bool is_number = free_variables(e).empty() && is_fixed_by_data(e, model);
    return is_number ? number(Evaluator(database)(total)) : total;
  }));
}

Expr with_positive_sums(const Expr& formula, const Parameter& parameter, const Database& database) {
  if (parameter.support.is_true()) return formula;
  const Expr is_empty = equal(sum({parameter.values, parameter.support}, 1), 0);
  // An open plate has no members before there is a state, so its loops would find nothing.
  const bool is_over_open = std::ranges::any_of(
      parameter.scope.variables, [&](const Expr& e) { return database.model().is_open(e.type()); });
  if (!is_over_open && Evaluator(database)(sum(parameter.scope, is_empty)) == 0) return formula;
  const Exprs totals = find_support_totals(parameter);
  return replace(formula, [&](const Expr& e) {
    return e.is(Op::Sum) && contains(totals, e) ? std::optional(select(less(0, e), e, 1))
                                                : std::nullopt;
  });
}

}  // namespace gtm
