#include "compiler/model/origins.hpp"

#include <algorithm>

#include "compiler/model/evaluate.hpp"

namespace gtm {
namespace {

/// The loops that determine `expr`, under the conditions that the data alone decide. Other loops
/// only repeat its values, and there can be quadratically many.
Scope restrict_to_data(const Scope& scope, const Expr& expr) {
  const Exprs variables = free_variables(expr);
  Exprs conditions = conjuncts(scope.guard);
  std::erase_if(conditions, [&](const Expr& condition) {
    return !is_data_only(condition) ||
           !std::ranges::all_of(free_variables(condition),
                                [&](const Expr& each) { return contains(variables, each); });
  });
  return {variables, conjunction(conditions)};
}

}  // namespace

std::vector<double> compute_origin_values(const Database& database, const Origin& origin) {
  const Model& model = database.model();
  Evaluator evaluate(database);
  std::vector<std::pair<std::int64_t, double>> observations;
  for (const Draw& draw : model.draws) {
    if (draw.parameter != origin.parameter || draw.values[0].type().is_finite()) continue;
    const Exprs keys = origin.select_keys(draw.keys);
    evaluate.for_each(restrict_to_data(draw.scope, make(Op::Add, concat(keys, draw.values))), [&] {
      observations.emplace_back(evaluate.position(keys), evaluate(draw.values[0]));
    });
  }
  std::erase_if(observations, [](const auto& each) { return !std::isfinite(each.second); });
  std::ranges::sort(observations);

  std::int64_t cell_count = 1;
  for (const Expr& key : origin.select_keys(model.parameters[origin.parameter].indices)) {
    cell_count *= database.extent(key.type());
  }
  std::vector<double> medians(cell_count);
  for (auto begin = observations.begin(); begin != observations.end();) {
    const auto end = std::upper_bound(begin, observations.end(), std::pair(begin->first, infinity));
    medians[begin->first] = begin[(end - begin) / 2].second;
    begin = end;
  }
  return medians;
}

}  // namespace gtm
