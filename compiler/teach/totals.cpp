#include "compiler/teach/totals.hpp"

#include <algorithm>

#include "compiler/derive/simplify.hpp"
#include "compiler/model/statements.hpp"

namespace gtm::teach {
namespace {

/// What a step on a parameter's counts would add to their totals.
Step on_totals(const Model& model, const Joint& joint, int id, const Step& step) {
  const Parameter& parameter = model.parameters[id];
  const auto [per_cell, per_value] = joint.parameters[id];
  const Increment& counted = step.increment.value();
  Increment increment{per_cell,
                      {counted.keys.begin(), counted.keys.begin() + std::ssize(parameter.indices)}};
  for (const Field& field : joint.tallies[per_cell].fields) {
    const int own = find_named(parameter.statistics, field.name);
    const int summed = own < 0 ? -1 : summed_statistic(model, id, own);
    increment.amounts.push_back(
        summed < 0 ? 0
                   : counted.amounts[find_named(joint.tallies[per_value].fields,
                                                parameter.statistics[summed].name)]);
  }
  return {step.scope, increment, {}};
}

/// The steps by which the totals fall short of the sums of the counts.
Steps shortfall(const Model& model, const Working& working, int id) {
  const auto [per_cell, per_value] = working.joint.parameters[id];
  Steps missing;
  for (const Step& step : leaves_of(working.conditional.steps, per_value)) {
    missing.push_back(on_totals(model, working.joint, id, step));
  }
  for (Step step : leaves_of(working.conditional.steps, per_cell)) {
    Exprs& amounts = step.increment.value().amounts;
    for (std::size_t i = 0; i < amounts.size(); ++i) {
      const int own = find_named(model.parameters[id].statistics,
                                 working.joint.tallies[per_cell].fields[i].name);
      if (own < 0 || summed_statistic(model, id, own) < 0) amounts[i] = 0;
    }
    const auto same = std::ranges::find(missing, expressions_of(step), expressions_of);
    if (same != missing.end()) {
      missing.erase(same);
      continue;
    }
    amounts = map(amounts, [](const Expr& amount) { return simplify(-amount); });
    missing.push_back(step);
  }
  std::erase_if(missing, [](const Step& step) {
    return std::ranges::all_of(step.increment.value().amounts, &Expr::is_false);
  });
  // The formulas that these enter have loops of their own.
  for (Step& step : missing) {
    step = map(step, [](const Expr& e) { return with_role(e, Role::Other, Role::Element); });
  }
  return missing;
}

}  // namespace

int summed_statistic(const Model& model, int parameter, int statistic) {
  const std::vector<Statistic>& all = model.parameters[parameter].statistics;
  for (int other = 0; other < std::ssize(all) && !all[statistic].per_value; ++other) {
    const auto adds_alike = [&](const Draw& draw) {
      const auto amount = [&](int i) { return i < std::ssize(draw.amounts) ? draw.amounts[i] : 0; };
      return draw.parameter != parameter || amount(other) == amount(statistic);
    };
    if (all[other].per_value && std::ranges::all_of(model.draws, adds_alike)) return other;
  }
  return -1;
}

void complete_totals(const Model& model, Working& working) {
  for (int id = 0; id < std::ssize(model.parameters); ++id) {
    const int tally = working.joint.parameters[id].per_cell;
    const Steps missing = shortfall(model, working, id);
    if (missing.empty()) continue;
    const Rewrite restored = [&](const Expr& expr) {
      return simplify(replace(expr, [&](const Expr& e) -> std::optional<Expr> {
        if (!e.is(Op::Stat) || e.id() != tally) return std::nullopt;
        return e + total_of(missing, tally, e.slot(), e.operands());
      }));
    };
    for (Piece& piece : working.pieces) piece.log_weight = restored(piece.log_weight);
    for (Move& move : working.moves) move.before = map(move.before, restored);
    std::ranges::copy(missing, std::back_inserter(working.conditional.steps));
    if (missing.size() > 1 || !missing[0].scope.variables.empty()) continue;
    const Increment& increment = missing[0].increment.value();
    working.moves.insert(
        std::ranges::find(working.moves, tally, &Move::tally),
        {tally, missing[0].scope, increment.keys,
         read_cell(working.joint.tallies, tally, increment.keys), increment.amounts});
  }
}

}  // namespace gtm::teach
