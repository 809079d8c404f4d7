#include "compiler/plan/readouts.hpp"

#include <algorithm>

#include "compiler/derive/simplify.hpp"
#include "compiler/plan/specialise.hpp"

namespace gtm {
namespace {

/// Puts the loop along a tally's innermost axis last.
Scope in_memory_order(Scope scope, const Tally& tally, const TallyLayout& layout) {
  const int axis = layout.listing ? layout.listing->member_axis : layout.copies[0].vector_axis;
  if (axis < 0) return scope;
  const Expr innermost = axis_keys(tally.indices, {})[axis];
  std::ranges::stable_partition(scope.variables, [&](const Expr& v) { return v != innermost; });
  return scope;
}

std::optional<UsedCells> find_used_cells(const Plan& plan, const PlannedEstimate& estimate) {
  const Parameter& parameter = plan.database->model().parameters[estimate.parameter];
  const int id = plan.joint.parameters[estimate.parameter].per_value;
  if (estimate.cells <= max_cells_listed || estimate.last_state_only || id < 0 ||
      parameter.estimates.size() > 1 || estimate.indices != plan.joint.tallies[id].indices ||
      mentions(make(Op::Add, estimate.indices), Op::Pair)) {
    return std::nullopt;
  }
  const Exprs counts = read_cell(plan.joint.tallies, id, estimate.indices);
  const Expr rest = simplify(substitute(estimate.formula, pair_up(counts, Exprs(counts.size()))));
  if (mentions_any(make(Op::Add, free_variables(rest)), parameter.values)) return std::nullopt;
  Scope cells = in_memory_order({estimate.indices, simplify(!is_empty(counts))},
                                plan.joint.tallies[id], plan.layout.tallies[id]);
  const Expr outer = cells.variables.front();
  cells.variables.erase(cells.variables.begin());
  return UsedCells{parameter.indices, rest, outer, cells};
}

}  // namespace

void plan_totals(Plan& plan, const Rewrite& with_numbers) {
  const Model& model = plan.database->model();
  const Tallies& tallies = plan.joint.tallies;
  Exprs terms;
  Exprs violations;
  for (int id = 0; id < std::ssize(tallies); ++id) {
    if (tallies[id].is_local()) continue;
    const auto total = [&](const Expr& formula) {
      const Expr all = with_numbers(sum_over_cells(model, tallies, id, formula));
      return all.is(Op::Sum)
                 ? sum(in_memory_order(scope_of(all), tallies[id], plan.layout.tallies[id]), all[1])
                 : all;
    };
    terms.push_back(total(tallies[id].term));
    violations.push_back(total(tallies[id].violation));
  }
  plan.log_joint = make(Op::Add, terms);
  plan.violations = simplify(make(Op::Add, violations));
}

void plan_estimates(Plan& plan, const Rewrite& with_numbers) {
  const Model& model = plan.database->model();
  for (int id = 0; id < std::ssize(model.parameters); ++id) {
    const Parameter& parameter = model.parameters[id];
    for (const Estimate& estimate : parameter.estimates) {
      PlannedEstimate planned{
          id,
          estimate.name,
          concat(parameter.indices, estimate.per_value ? parameter.values : Exprs{}),
          with_numbers(in_tallies(model, plan.joint, id,
                                  with_positive_sums(estimate.formula, parameter, *plan.database))),
          1,
          parameter.open_plate >= 0};
      for (const Expr& index : planned.indices) {
        planned.cells *= plan.ranges.extent(index.type());
        planned.last_state_only = planned.last_state_only || model.is_open(index.type());
      }
      planned.used = find_used_cells(plan, planned);
      plan.estimates.push_back(planned);
    }
  }
}

}  // namespace gtm
