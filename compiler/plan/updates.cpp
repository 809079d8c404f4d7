#include "compiler/plan/updates.hpp"

#include <algorithm>

#include "compiler/derive/moves.hpp"

namespace gtm {
namespace {

Exprs counts_read_by(const Step& step) { return reads_of(contents_of(step)); }

}  // namespace

bool is_unpredictable(const Expr& condition) {
  if (condition.is(Op::Not)) return is_unpredictable(condition[0]);
  return condition.is(Op::Latent) || condition.is_variable(Role::Candidate);
}

Steps fused(const Steps& steps) {
  Steps result;
  // Steps that read no count can run in any order. The present stretch of them starts here.
  std::ptrdiff_t stretch = 0;
  for (const Step& step : steps) {
    if (!step.increment || !counts_read_by(step).empty()) {
      result.push_back(step);
      stretch = std::ssize(result);
      continue;
    }
    Exprs outer;
    Exprs inner;
    for (const Expr& condition : conjuncts(step.scope.guard)) {
      (is_unpredictable(condition) ? inner : outer).push_back(condition);
    }
    const Scope rows{step.scope.variables, conjunction(outer)};
    auto loop = std::find_if(result.begin() + stretch, result.end(), [&](const Step& other) {
      return other.scope.variables == rows.variables && other.scope.guard == rows.guard;
    });
    if (loop == result.end()) loop = result.insert(loop, {rows, {}, {}});
    loop->inner.push_back({{{}, conjunction(inner)}, step.increment, {}});
  }
  return result;
}

Updates plan_updates(const Conditional& conditional, const Steps& steps, std::set<int> taken_out,
                     const Tallies& tallies) {
  for (const Step& leaf : flatten(conditional.trials)) {
    taken_out.insert(leaf.increment.value().tally);
  }
  for (const Step& move : conditional.moves) {
    if (!is_summarised(move)) taken_out.insert(move.increment.value().tally);
  }
  // Rows are grouped from a census that lacks the variable's own member.
  for (const Expr& read : reads_of(contents_of(conditional.groupings))) {
    if (tallies[read.id()].use == Tally::Use::Census) taken_out.insert(read.id());
  }
  for (const Step& step : conditional.steps) {
    Exprs reads = counts_read_by(step);
    // No variable's move changes its own summary.
    std::erase_if(reads, [&](const Expr& e) { return tallies[e.id()].use == Tally::Use::Summary; });
    for (const Expr& read : reads) taken_out.insert(read.id());
    // A census that is out stays as it is until the variable has moved.
    std::erase_if(reads, [&](const Expr& e) { return tallies[e.id()].use == Tally::Use::Census; });
    if (step.increment && reads.empty()) continue;
    for (const Step& leaf : flatten(step)) taken_out.insert(leaf.increment.value().tally);
  }

  Updates updates;
  std::set<int> summarised;
  for (const Step& step : steps) {
    const int tally = flatten(step).front().increment.value().tally;
    const auto is_its_move = [&](const Step& move) {
      return move.increment.value().tally == tally;
    };
    if (taken_out.contains(tally)) {
      updates.taken_out.push_back(step);
    } else if (std::ranges::none_of(conditional.moves, is_its_move)) {
      updates.left_in.push_back(step);
    } else if (summarised.insert(tally).second) {
      std::ranges::copy_if(conditional.moves, std::back_inserter(updates.left_in), is_its_move);
    }
  }
  return updates;
}

}  // namespace gtm
