#include "compiler/model/loops.hpp"

#include <algorithm>

#include "compiler/model/relation.hpp"

namespace gtm {
namespace {

/// Removes from `pending`, and joins, the conditions that mention none of `unbound`.
Expr take_ready(Exprs& pending, const Exprs& unbound) {
  const auto ready = std::ranges::stable_partition(
      pending, [&](const Expr& condition) { return mentions_any(condition, unbound); });
  const Expr result = conjunction(Exprs(ready.begin(), ready.end()));
  pending.erase(ready.begin(), ready.end());
  return result;
}

/// The loops that one condition could narrow through an index.
std::vector<Loop> indexed_loops(const Expr& condition, const Exprs& unbound,
                                const Database& database) {
  std::vector<Loop> loops;
  if (!condition.is(Op::Equal) && !condition.is(Op::Has)) return loops;
  for (std::size_t side = 0; side < condition.operands().size(); ++side) {
    const Expr& key = condition[side];
    const Exprs others = other_operands(condition, side);
    if (mentions_any(make(Op::Add, others), unbound)) continue;
    if (condition.is(Op::Has)) {
      if (contains(unbound, key) && database.relation(condition).can_index(side)) {
        loops.push_back({key, &database.relation(condition).index(side), others, {}});
      }
      continue;
    }
    const Exprs variables = free_variables(key);
    if (!key.type().is_number() && !database.model().is_open(key.type()) && is_data_only(key) &&
        variables.size() == 1 && contains(unbound, variables[0]) &&
        database.extent(key.type()) > 0) {
      loops.push_back({variables[0], &database.index(key), others, {}});
    }
  }
  return loops;
}

/// The loop that an index narrows most, using up its condition; else a scan of the next variable.
Loop choose_loop(Exprs& pending, const Exprs& unbound, const Database& database) {
  Loop best{unbound.front(), nullptr, {}, {}};
  Expr used;
  for (const Expr& condition : pending) {
    for (const Loop& loop : indexed_loops(condition, unbound, database)) {
      if (best.index != nullptr && loop.index->starts.size() <= best.index->starts.size()) continue;
      best = loop;
      used = condition;
    }
  }
  if (best.index != nullptr) std::erase(pending, used);
  return best;
}

}  // namespace

Nest nest_loops(const Scope& scope, const Database& database) {
  Exprs unbound = scope.variables;
  Exprs pending = conjuncts(scope.guard);
  Nest nest{take_ready(pending, unbound), {}};
  while (!unbound.empty()) {
    Loop loop = choose_loop(pending, unbound, database);
    std::erase(unbound, loop.variable);
    loop.condition = take_ready(pending, unbound);
    nest.loops.push_back(loop);
  }
  return nest;
}

}  // namespace gtm
