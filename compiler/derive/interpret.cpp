#include "compiler/derive/interpret.hpp"

#include <algorithm>

namespace gtm {

Interpreter::Interpreter(const Database& database, const Joint& joint, State state,
                         const Counting& counting)
    : database_(database), joint_(joint), state_(std::move(state)), evaluate_(database, &state_) {
  evaluate_.read_statistic = [this](const Expr& expr) { return read(expr); };
  // Histograms count pairs far sooner, and leave the same statistics under the same numbers.
  Joint folded = joint.pairs.empty() ? collapse(database.model()) : joint;
  run(counting(folded));
  std::erase_if(cells_, [&](const auto& entry) {
    const Tally::Use use = folded.tallies[entry.first[0]].use;
    return use == Tally::Use::Census ||
           (joint.pairs.empty() && (use == Tally::Use::Base || use == Tally::Use::Histogram));
  });
}

Interpreter::Cell Interpreter::cell_of(int tally, int field, const Exprs& keys) {
  Cell cell = {tally, field};
  for (const Expr& key : keys) cell.push_back(static_cast<std::int64_t>(evaluate_(key)));
  return cell;
}

double Interpreter::read(const Expr& expr) {
  if (expr.is(Op::Point)) return expr.number();
  if (expr.is(Op::Touched)) {
    return 1 - evaluate_(is_empty(read_cell(joint_.tallies, expr.id(), expr.operands())));
  }
  if (expr.is(Op::Vacancy)) {
    int member = -1;
    for (int found = -1; found < expr.slot();) {
      const auto holders = cells_.find({expr.id(), 0, ++member});
      if (holders == cells_.end() || holders->second == 0) ++found;
    }
    return member;
  }
  const auto found = cells_.find(cell_of(expr.id(), expr.slot(), expr.operands()));
  return found == cells_.end() ? 0 : found->second;
}

void Interpreter::walk(const Steps& steps, int sign) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[sign < 0 ? steps.size() - 1 - i : i];
    evaluate_.for_each(step.scope, [&] {
      walk(step.inner, sign);
      for (int field = 0; step.increment && field < std::ssize(step.increment->amounts); ++field) {
        const double amount = evaluate_(step.increment->amounts[field]);
        if (amount == 0) continue;
        cells_[cell_of(step.increment->tally, field, step.increment->keys)] += sign * amount;
      }
    });
  }
}

Codes Interpreter::take_out(const Conditional& conditional, std::int64_t unit) {
  evaluate_.bind_instance(conditional.unit.latents[0].operands(), unit);
  Codes values;
  for (const Expr& latent : conditional.unit.latents) {
    values.push_back(static_cast<std::int32_t>(evaluate_(latent)));
  }
  offer(conditional, values);
  take_back(conditional.steps);
  return values;
}

void Interpreter::offer(const Conditional& conditional, const Codes& values) {
  const Unit& unit = conditional.unit;
  for (std::size_t i = 0; i < values.size(); ++i) {
    evaluate_.bind(unit.candidates[i], values[i]);
    const Type type = unit.candidates[i].type();
    if (database_.model().is_open(type)) evaluate_.admit(type, values[i]);
    state_.latents[unit.latents[i].id()][evaluate_.position(unit.latents[i].operands())] =
        values[i];
  }
}

std::vector<Codes> Interpreter::candidates(const Conditional& conditional) {
  const Exprs& variables = conditional.unit.candidates;
  std::vector<Codes> found = {{}};
  for (const Expr& variable : variables) {
    const bool is_open = database_.model().is_open(variable.type());
    const std::int64_t values =
        evaluate_.extent(variable.type()) + (is_open ? std::ssize(variables) : 0);
    std::vector<Codes> longer;
    for (const Codes& start : found) {
      for (std::int32_t value = 0; value < values; ++value) {
        longer.emplace_back(start).push_back(value);
      }
    }
    found = longer;
  }
  std::erase_if(found, [&](const Codes& values) {
    for (std::size_t i = 0; i < values.size(); ++i) evaluate_.bind(variables[i], values[i]);
    return evaluate_(conditional.allowed) == 0;
  });
  return found;
}

}  // namespace gtm
