#include "compiler/teach/handout.hpp"

#include <algorithm>

#include "compiler/teach/sections.hpp"

namespace gtm::teach {

using namespace typeset;  // NOLINT(google-build-using-namespace)

namespace {

std::set<std::pair<int, int>> moved_fields(const Conditional& conditional) {
  std::set<std::pair<int, int>> fields;
  for (const Step& leaf : flatten(conditional.steps)) {
    const Increment& increment = leaf.increment.value();
    for (int i = 0; i < std::ssize(increment.amounts); ++i) {
      if (!increment.amounts[i].is_false()) fields.emplace(increment.tally, i);
    }
  }
  return fields;
}

Block conditional_of(const Model& model, Symbols& symbols, const Working& working, bool is_brief,
                     const Example* example) {
  Notation notation(model, symbols, working.joint);
  const Unit& unit = working.conditional.unit;
  const Exprs own = free_variables(unit.latents[0]);
  const Notation::Bound bound(notation, concat(own, unit.candidates));
  Block block = section("The conditional of " + Text(notation(unit.latents)));
  notation.leave_out(own, moved_fields(working.conditional));
  notation.abbreviate(true);
  if (is_brief) {
    conclude(notation, working, block);
  } else {
    derive(notation, working, block);
    Block result = section("The result");
    conclude(notation, working, result);
    block.add(result);
  }
  if (example != nullptr) block.add(worked_example(notation, working, *example));
  return block;
}

}  // namespace

Block handout(const Model& model, const Request& request) {
  std::vector<Working> workings;
  for (int block = 0; block < std::ssize(model.blocks); ++block) {
    if (request.block < 0 || request.block == block) {
      workings.push_back(work_out(model, model.blocks[block]));
    }
  }
  Symbols symbols(model);
  const Joint by_pairs = collapse(model, [](const PairClasses&) { return false; });
  Notation notation(model, symbols, by_pairs);
  const bool is_whole = !request.is_brief && request.block < 0;

  Block document = section(request.title);
  if (!model.doc.empty()) document.say(on_one_line(model.doc));
  if (is_whole) document.add(story(notation));
  const auto notation_at = std::ssize(document.inner);
  if (is_whole) {
    Block figure = section("The plate diagram");
    figure.say(
        "An arrow runs from each quantity to those that depend on it, and a plate repeats what it "
        "holds.");
    figure.add({.kind = Block::Kind::Plates, .diagram = plates(notation)});
    document.add(figure);
    document.add(full_joint(notation));
    document.add(integrals(notation));
  } else if (!request.is_brief) {
    Block counts = section("The counts");
    for (int tally = 0; tally < std::ssize(by_pairs.tallies); ++tally) {
      define_counts(notation, tally, counts);
    }
    document.add(counts);
  }
  if (!request.is_brief) document.add(collapsed_joint(notation));
  if (model.blocks.empty()) {
    document.say("The model has no latent variables, so none is resampled.");
  }
  for (const Working& working : workings) {
    const bool has_example = request.example && &working == workings.data();
    document.add(conditional_of(model, symbols, working, request.is_brief,
                                has_example ? &*request.example : nullptr));
  }
  if (request.block < 0) document.add(estimates(notation));
  if (!request.is_brief) {
    const Joint folded = collapse(model);
    Notation of_folded(model, symbols, folded);
    document.add(pseudocode(model, symbols, workings));
    document.add(pairs_as_counts(of_folded));
    document.add(cost(model, symbols, workings));
  }

  // The table is made last, so that it holds every symbol that was used and no other.
  Block legend = section("Notation");
  legend.add(symbols.table());
  if (!legend.inner.empty()) {
    document.inner.insert(
        request.is_brief ? document.inner.end() : document.inner.begin() + notation_at, legend);
  }
  return document;
}

Diagram plate_diagram(const Model& model) {
  Symbols symbols(model);
  const Joint joint = collapse(model);
  Notation notation(model, symbols, joint);
  return plates(notation);
}

}  // namespace gtm::teach
