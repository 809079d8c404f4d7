#include "compiler/derive/condition.hpp"

#include <algorithm>
#include <set>

#include "compiler/derive/moves.hpp"
#include "compiler/derive/simplify.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

Unit unit_of(const Model& model, const std::vector<int>& block) {
  Unit unit;
  const Exprs taken = model.latents[block[0]].scope.variables;
  unit.known = conjuncts(simplify(model.latents[block[0]].scope.guard));
  for (const int latent : block) {
    const int position = static_cast<int>(unit.candidates.size());
    std::string name = block.size() == 1 ? "k" : "k" + std::to_string(position + 1);
    if (std::ranges::count(taken, name, &Expr::name) > 0) name += "*";
    unit.latents.push_back(model.own(latent));
    unit.candidates.push_back(
        variable(Role::Candidate, position, model.latents[latent].type, name));
  }
  return unit;
}

bool has_term(const Tally& tally) { return !tally.term.is_false(); }

bool adds_to(const Affected& rows, int tally) { return !leaves_of({rows.step}, tally).empty(); }

/// Whether each increment of a step can be scored as if the others had not run.
bool has_closed_form(const Model& model, const Joint& joint, const Affected& rows,
                     const std::vector<Affected>& all) {
  const Steps leaves = flatten(rows.step);
  for (const FoldedPairs& pairs : joint.pairs) {
    if (!adds_to(rows, pairs.histogram)) continue;
    // The increments read the histogram, so the unit must have at most one row in each group.
    const Increment& last = leaves.back().increment.value();
    if (last.tally != pairs.histogram ||
        std::ranges::count_if(all, [&](const Affected& a) { return adds_to(a, last.tally); }) > 1) {
      return false;
    }
    if (!determines(model, rows.step.scope,
                    pairs.classes.group.empty() ? Exprs{} : Exprs{last.keys[0]})) {
      return false;
    }
  }
  return rows.is_explicit && std::ranges::all_of(leaves, [&](const Step& leaf) {
           const Tally& tally = joint.tallies[leaf.increment.value().tally];
           return !has_term(tally) || can_group(leaf, tally);
         });
}

/// The tallies that must be scored by trial: any that shares a step with one that must.
std::set<int> tallies_on_trial(const Model& model, const Joint& joint,
                               const std::vector<Affected>& affected) {
  std::set<int> on_trial;
  for (std::size_t known = -1; known != on_trial.size();) {
    known = on_trial.size();
    for (const Affected& rows : affected) {
      std::set<int> touched;
      for (const Step& leaf : flatten(rows.step)) touched.insert(leaf.increment.value().tally);
      const bool shares =
          std::ranges::any_of(touched, [&](int tally) { return on_trial.contains(tally); });
      if (shares || !has_closed_form(model, joint, rows, affected)) on_trial.merge(touched);
    }
  }
  return on_trial;
}

Step with_gains(Step step, const Tallies& tallies, const std::map<int, Steps>& leaves) {
  for (Step& inner : step.inner) inner = with_gains(inner, tallies, leaves);
  if (auto& increment = step.increment) {
    const Tally& tally = tallies[increment->tally];
    const Delta change =
        delta(tally, increment->keys, read_cell(tallies, increment->tally, increment->keys),
              increment->amounts, moving_fields(tally, leaves.at(increment->tally)));
    increment->gain = change.log_weight;
    increment->violations = change.violations;
  }
  return step;
}

void score(const Model& model, const std::vector<Affected>& affected, Joint& joint,
           Conditional& conditional) {
  Tallies& tallies = joint.tallies;
  std::map<int, Steps> leaves;
  for (const Affected& rows : affected) {
    for (const Step& leaf : flatten(rows.step)) {
      leaves[leaf.increment.value().tally].push_back(leaf);
    }
  }
  const std::set<int> on_trial = tallies_on_trial(model, joint, affected);
  for (const Affected& rows : affected) {
    if (!on_trial.contains(flatten(rows.step).front().increment.value().tally)) continue;
    conditional.trials.push_back(with_gains(rows.step, tallies, leaves));
  }
  for (const auto& [tally, steps] : leaves) {
    if (on_trial.contains(tally) || !has_term(tallies[tally])) continue;
    const ClosedForm form = closed_form(model, steps, tallies);
    const std::size_t known = conditional.factors.size();
    for (const Delta& change : form.factors) {
      if (!change.log_weight.is_false() || !change.violations.is_false()) {
        conditional.factors.push_back({tally, change});
      }
    }
    if (conditional.factors.size() > known) {
      std::ranges::copy(form.groupings, std::back_inserter(conditional.groupings));
      std::ranges::copy(form.moves, std::back_inserter(conditional.moves));
    }
  }
}

/// Over an open plate the candidates are the members in use, and new ones taken in a fixed order,
/// so that each partition is offered once. Gives the steps that keep its size and members.
Steps offer_new_members(const Joint& joint, const OpenPlate& open, Conditional& conditional) {
  const Type type{Kind::Member, open.plate};
  const auto vacancy = [&](int rank) {
    return named(Op::Vacancy, open.members, type, "new", {}, rank);
  };
  Exprs earlier;
  Exprs growth(joint.tallies[open.prior].fields.size());
  Steps steps;
  for (const Expr& candidate : conditional.unit.candidates) {
    if (candidate.type() != type) continue;
    const auto earlier_took = [&](const Expr& member) {
      return make(Op::Or, map(earlier, [&](const Expr& other) { return equal(other, member); }));
    };
    const Expr is_new = is_empty(read_cell(joint.tallies, open.members, {candidate}));
    Expr allowed = !is_new || equal(candidate, vacancy(0));
    for (int rank = 1; rank <= std::ssize(earlier); ++rank) {
      allowed = allowed || (equal(candidate, vacancy(rank)) && earlier_took(vacancy(rank - 1)));
    }
    conditional.allowed = simplify(conditional.allowed && allowed);
    growth.back() = simplify(growth.back() + (is_new && !earlier_took(candidate)));
    steps.push_back({{}, Increment{open.members, {candidate}, {1}}, {}});
    earlier.push_back(candidate);
  }
  if (!steps.empty()) steps.insert(steps.begin(), {{}, Increment{open.prior, {}, growth}, {}});
  return steps;
}

void hold_given(const Model& model, Conditional& conditional) {
  const Unit& unit = conditional.unit;
  Expr all_held = boolean(true);
  for (std::size_t i = 0; i < unit.latents.size(); ++i) {
    const Expr& latent = unit.latents[i];
    if (std::ranges::none_of(
            model.givens, [&](const Given& given) { return given.latent.id() == latent.id(); })) {
      all_held = boolean(false);
      continue;
    }
    const Expr held =
        named(Op::Given, latent.id(), int_type, "given " + latent.name(), latent.operands());
    conditional.allowed =
        simplify(conditional.allowed && (less(held, 0) || equal(held, unit.candidates[i])));
    all_held = all_held && !less(held, 0);
  }
  conditional.is_given = simplify(all_held);
}

/// A candidate that the data rule out is not offered. Where other variables have a say, it is
/// a violation, so that a random start can still make its way into the support.
void respect_zeros(const Model& model, const Joint& joint, Conditional& conditional) {
  for (const Step& constraint : joint.constraints) {
    for (const auto& [rows, is_explicit] : affected_rows(constraint, conditional.unit)) {
      if (!is_explicit) {
        fail(model.latents[conditional.unit.latents[0].id()].span,
             "a concentration of 0 cannot depend on a variable that is indexed by itself",
             "add a small positive number to every cell");
      }
      const Expr impossible = simplify(sum(rows.scope, 1));
      if (mentions(impossible, Op::Latent)) {
        conditional.factors.push_back({constraint.increment.value().tally, {0, impossible}});
      } else {
        conditional.possible = simplify(conditional.possible && equal(impossible, 0));
      }
    }
  }
  conditional.allowed = simplify(conditional.allowed && conditional.possible);
}

}  // namespace

Conditional condition(const Model& model, Joint& joint, const std::vector<int>& block) {
  Conditional conditional{unit_of(model, block)};
  std::vector<Affected> affected = affected_rows(joint, conditional.unit);
  for (const Affected& rows : affected) conditional.steps.push_back(rows.step);

  for (const OpenPlate& open : joint.open_plates) {
    const Expr allowed = conditional.allowed;
    const Steps membership = offer_new_members(joint, open, conditional);
    std::ranges::copy(membership, std::back_inserter(conditional.steps));
    // A variable that only `Empirical` draws gives new members weight 0, and leaves the size alone.
    const bool can_found = std::ranges::any_of(model.draws, [&](const Draw& draw) {
      return draw.of == Draw::Of::Latent && !draw.unsmoothed &&
             draw.values[0].type() == Type{Kind::Member, open.plate} &&
             std::ranges::any_of(draw.values, [&](const Expr& value) {
               return std::ranges::count(block, value.id()) > 0;
             });
    });
    if (can_found) {
      affected.push_back({membership.front(), true});
    } else {
      conditional.allowed = allowed;
    }
  }
  hold_given(model, conditional);
  score(model, affected, joint, conditional);
  respect_zeros(model, joint, conditional);
  return conditional;
}

std::vector<Conditional> condition(const Model& model, Joint& joint) {
  std::vector<Conditional> conditionals;
  conditionals.reserve(model.blocks.size());
  for (const std::vector<int>& block : model.blocks) {
    conditionals.push_back(condition(model, joint, block));
  }
  return conditionals;
}

Conditional map(const Conditional& conditional, const Rewrite& rewrite) {
  Conditional result = conditional;
  for (Steps* steps : {&result.steps, &result.groupings, &result.moves, &result.trials}) {
    for (Step& step : *steps) step = map(step, rewrite);
  }
  for (auto& [tally, change] : result.factors) {
    change = {rewrite(change.log_weight), rewrite(change.violations)};
  }
  result.allowed = rewrite(result.allowed);
  result.possible = rewrite(result.possible);
  result.is_given = rewrite(result.is_given);
  return result;
}

std::string name_of(const Unit& unit) {
  std::string name;
  for (const Expr& latent : unit.latents) name += (name.empty() ? "" : ", ") + latent.name();
  return name;
}

}  // namespace gtm
