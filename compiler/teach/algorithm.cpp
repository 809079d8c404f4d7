// What is done with the conditionals: the sampler as pseudocode, and the estimates that it gives.

#include <algorithm>
#include <ranges>

#include "compiler/derive/simplify.hpp"
#include "compiler/teach/sections.hpp"

namespace gtm::teach {

using namespace typeset;  // NOLINT(google-build-using-namespace)
using Sort = Symbols::Sort;

namespace {

void add_line(Block& listing, int depth, Text text) {
  listing.items.push_back(std::move(text));
  listing.depths.push_back(depth);
}

/// Taking a step back runs its inner steps in reverse.
void list_subtractions(Notation& notation, const Step& step, int depth, Block& listing) {
  const Tallies& tallies = notation.joint.tallies;
  const auto is_base = [&](const Step& leaf) {
    return tallies[leaf.increment.value().tally].use == Tally::Use::Base;
  };
  if (std::ranges::all_of(flatten(step), is_base)) return;
  const Notation::Bound bound(notation, step.scope.variables);
  const Text loops = notation.for_each(step.scope);
  if (!loops.runs.empty()) add_line(listing, depth++, loops + ":");
  for (const Step& inner : std::views::reverse(step.inner)) {
    list_subtractions(notation, inner, depth, listing);
  }
  if (!step.increment) return;
  const Exprs cell = read_cell(tallies, step.increment->tally, step.increment->keys);
  for (std::size_t i = 0; i < cell.size(); ++i) {
    const Expr& amount = step.increment->amounts[i];
    if (!amount.is_false()) {
      add_line(listing, depth, "subtract " + Text(notation(amount)) + " from " + notation(cell[i]));
    }
  }
}

void list_block(Notation& notation, const Conditional& conditional, Block& listing) {
  const Unit& unit = conditional.unit;
  const Scope& instances = notation.model.latents[unit.latents[0].id()].scope;
  const Notation::Bound bound(notation, instances.variables);
  const Text own = notation(unit.latents);
  const int depth = instances.variables.empty() ? 1 : 2;
  if (depth == 2) add_line(listing, 1, notation.for_each(instances) + ":");
  const Substitution held = pair_up(unit.candidates, unit.latents);
  Step all;
  for (const Step& written : conditional.steps) {
    const Step step = map(written, [&](const Expr& e) { return substitute(e, held); });
    const bool shares_loop = !all.inner.empty() &&
                             all.inner.back().scope.variables == step.scope.variables &&
                             all.inner.back().scope.guard == step.scope.guard;
    if (!shares_loop) all.inner.push_back({step.scope});
    all.inner.back().inner.push_back({{}, step.increment, step.inner});
  }
  list_subtractions(notation, all, depth, listing);
  const Notation::Bound candidates(notation, unit.candidates);
  add_line(listing, depth,
           notation.for_each(unit.candidates) + ", weigh " + choice_of(notation, unit) +
               " by its conditional");
  add_line(listing, depth, "draw " + own + " in proportion to the weights");
  add_line(listing, depth, "add back what was subtracted, at the new " + own);
}

/// What the pairs of a group add to a count, in terms of its histogram.
void show_quadratic_form(Notation& notation, const Step& leaf, Block& block) {
  const Increment& increment = leaf.increment.value();
  const Notation::Bound bound(notation, leaf.scope.variables);
  const Exprs cell = read_cell(notation.joint.tallies, increment.tally, increment.keys);
  const Exprs choices =
      collect(make(Op::Add, increment.amounts), [](const Expr& e) { return e.is(Op::Select); });
  for (const bool holds : {false, true}) {
    if (holds && choices.empty()) break;
    const Expr condition = choices.empty() ? boolean(false) : choices[0][0];
    const Scope scope{leaf.scope.variables, leaf.scope.guard && (holds ? condition : !condition)};
    // Where the two classes are one, say so by using one letter.
    Scope shown{scope.variables, simplify(holds ? condition : scope.guard)};
    if (!holds && condition.is(Op::Equal) &&
        contains(conjuncts(simplify(leaf.scope.guard)), !less(condition[1], condition[0]))) {
      shown.guard = simplify(
          substitute(leaf.scope.guard, {{less(condition[1], condition[0]), boolean(false)}}) &&
          less(condition[0], condition[1]));
    }
    const Substitution same = holds ? narrow(shown) : Substitution{};
    if (holds) shown.guard = simplify(shown.guard && substitute(leaf.scope.guard, same));
    block.say(notation.for_each(shown, "For") +
              (shown.variables.empty() && shown.guard.is_true() ? "The" : ", the") + " pairs add");
    for (std::size_t i = 0; i < cell.size(); ++i) {
      const Expr amount = simplify(
          substitute(substitute(increment.amounts[i], {{condition, boolean(holds)}}), same));
      if (amount.is_false()) continue;
      block.show(row({notation(amount), word(" to "), notation(substitute(cell[i], same))}));
    }
  }
}

}  // namespace

Block estimates(Notation& notation) {
  const Model& model = notation.model;
  Block block = section("Posterior means");
  block.say(
      "Given the counts, each parameter has its conjugate posterior. A run averages these "
      "estimates over its sweeps.");
  for (int id = 0; id < std::ssize(model.parameters); ++id) {
    const Parameter& parameter = model.parameters[id];
    for (const Estimate& estimate : parameter.estimates) {
      const Exprs values = estimate.per_value ? parameter.values : Exprs{};
      const Notation::Bound bound(notation, concat(parameter.scope.variables, values));
      const Math keys = notation(concat(parameter.indices, values));
      Math symbol = notation.symbols.of(Sort::Parameter, id);
      Math& base = symbol.is(Math::Kind::Scripts) ? symbol.parts[0] : symbol;
      base = {Math::Kind::Hat, {}, {base}};
      const Math name = &estimate == parameter.estimates.data() ? Math{} : word(estimate.name);
      notation.symbols.note(scripts(symbol, name), "The estimate " + code(estimate.name) + " of " +
                                                       owner_of(notation, id) + ".");
      block.show(row({scripts(symbol, join({name, keys})), relation("="),
                      notation(in_tallies(model, notation.joint, id, estimate.formula))}));
    }
  }
  return block.inner.size() > 1 ? block : Block{};
}

Block pseudocode(const Model& model, Symbols& symbols, const std::vector<Working>& workings) {
  if (workings.empty()) return {};
  Block listing{Block::Kind::Listing};
  add_line(listing, 0, "give every latent variable a random value, and count");
  add_line(listing, 0, "for each sweep:");
  for (const Working& working : workings) {
    Notation notation(model, symbols, working.joint);
    list_block(notation, working.conditional, listing);
  }
  for (int id = 0; id < std::ssize(model.params); ++id) {
    if (!model.params[id].log_prior) continue;
    add_line(listing, 1,
             "slice-sample " + Text(symbols.of(Sort::Param, id)) +
                 " from its prior times the collapsed joint");
  }
  Block block = section("The sampler");
  block.add(listing);
  return block;
}

Block pairs_as_counts(Notation& notation) {
  Block block = section("How pairs reduce to counts");
  for (const FoldedPairs& pairs : notation.joint.pairs) {
    block.say("The model has a draw for each pair of rows of " +
              code(notation.joint.tallies[pairs.histogram].name) +
              ", but reads only a few discrete values of each row: its class. So it is enough to "
              "count the rows of each class,");
    define_counts(notation, pairs.histogram, block);
    block.say(
        "The number of pairs between two classes is the product of their counts. Within a class a "
        "row is not paired with itself, and each pair must be counted once. No pair is ever "
        "visited.");
    for (const Step& leaf : flatten(pairs.by_group)) {
      if (notation.joint.tallies[leaf.increment.value().tally].use == Tally::Use::Statistics) {
        show_quadratic_form(notation, leaf, block);
      }
    }
  }
  return block;
}

}  // namespace gtm::teach
