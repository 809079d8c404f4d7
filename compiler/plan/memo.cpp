#include "compiler/plan/memo.hpp"

#include <algorithm>
#include <set>

#include "compiler/derive/simplify.hpp"
#include "compiler/plan/kernel.hpp"
#include "compiler/plan/keys.hpp"
#include "compiler/plan/ownership.hpp"

namespace gtm {
namespace {

/// A memo larger than this would miss the cache more often than it saves work.
constexpr double max_scores = 1 << 24;

/// A factor's sum over the rows of a step, for one of those rows.
std::optional<Expr> for_one_row(const Expr& factor, const Scope& rows) {
  if (!factor.is(Op::Sum)) return std::nullopt;
  Scope scope = scope_of(factor);
  Exprs conditions = conjuncts(scope.guard);
  const auto take_out = [](Exprs& from, const Exprs& parts) {
    return std::ranges::all_of(parts, [&](const Expr& part) { return std::erase(from, part) > 0; });
  };
  if (!take_out(scope.variables, rows.variables) || !take_out(conditions, conjuncts(rows.guard))) {
    return std::nullopt;
  }
  return simplify(sum({scope.variables, conjunction(conditions)}, factor[1]));
}

/// Whether a row's score reads only its own group's cells, and the row only through `key`.
bool depends_only_on(const Expr& score, const Exprs& key, const Expr& candidate) {
  const auto is_shared = [&](const Expr& e) {
    return e.is(Op::Stat) && std::ranges::any_of(reads_of(score), [&](const Expr& other) {
             const auto axis = std::ranges::find(e.operands(), key[0]) - e.operands().begin();
             return other.id() == e.id() &&
                    (axis == std::ssize(e.operands()) || other[axis] != key[0]);
           });
  };
  Substitution fixed;
  for (const Expr& part : key) {
    if (!mentions_any(part, {candidate})) fixed.emplace(part, 0);
  }
  return !mentions(score, is_shared) &&
         free_variables(substitute(score, fixed)) == Exprs{candidate};
}

std::optional<Memo> memo_of(const Kernel& kernel, std::size_t at, const Tallies& tallies,
                            const Ranges& ranges) {
  const Conditional& conditional = kernel.conditional;
  const Step& step = conditional.steps[at];
  if (step.scope.variables.empty() || step.inner.empty()) return std::nullopt;
  const std::optional<Increment>& counted = step.inner.back().increment;
  if (!counted || tallies[counted->tally].use != Tally::Use::Histogram || counted->keys.empty() ||
      mentions(counted->keys[0], Role::Candidate)) {
    return std::nullopt;
  }

  Memo memo{at, counted->keys};
  std::set<int> touched;
  for (const Step& leaf : flatten(step)) {
    if (!contains(leaf.increment.value().keys, memo.key[0])) return std::nullopt;
    touched.insert(leaf.increment.value().tally);
  }
  const auto touches = [&](const Step& other) {
    return std::ranges::any_of(flatten(other), [&](const Step& leaf) {
      return touched.contains(leaf.increment.value().tally);
    });
  };
  if (std::ranges::count_if(conditional.steps, touches) > 1 ||
      std::ranges::any_of(conditional.trials, touches)) {
    return std::nullopt;
  }
  for (const auto& [tally, change] : conditional.factors) {
    if (!touched.contains(tally)) {
      Expr& rest = kernel.tempers(tallies[tally]) ? memo.tempered : memo.cold;
      rest = simplify(rest + change.log_weight);
      continue;
    }
    const std::optional<Expr> score = for_one_row(change.log_weight, step.scope);
    if (!score || !tallies[tally].observed || !change.violations.is_false()) return std::nullopt;
    memo.row_score = simplify(memo.row_score + *score);
  }
  const double entries = ranges.cells(memo.key);
  if (entries * static_cast<double>(kernel.candidates()) > max_scores ||
      !depends_only_on(memo.row_score, memo.key, conditional.unit.candidates[0])) {
    return std::nullopt;
  }
  memo.entries = static_cast<std::int64_t>(entries);
  memo.cold = merge_logs(memo.cold, ranges);
  memo.tempered = merge_logs(memo.tempered, ranges);
  return memo;
}

}  // namespace

std::optional<Memo> find_memo(const Kernel& kernel, const Planning& planning) {
  if (!kernel.anneals || kernel.extents.size() != 1) return std::nullopt;
  for (std::size_t at = 0; at < kernel.conditional.steps.size(); ++at) {
    std::optional<Memo> memo = memo_of(kernel, at, planning.joint.tallies, planning.ranges);
    if (!memo) continue;
    for (const Expr& read : reads_of(memo->row_score)) {
      if (!memo->shadows.contains(read.id())) {
        memo->shadows[read.id()] = planning.add_shadow(read.id(), "_scored");
      }
    }
    return memo;
  }
  return std::nullopt;
}

std::shared_ptr<const Index> order_for(const Memo& memo, const Kernel& kernel,
                                       const Database& database) {
  const Unit& unit = kernel.conditional.unit;
  const Expr& guard = kernel.conditional.steps[memo.step].scope.guard;
  const std::optional<Expr> owner = owner_of(memo.key[0], guard, unit);
  if (!owner) return nullptr;
  const KeyValues values(database, unit, *owner);
  return std::make_shared<Index>(values.in_order());
}

}  // namespace gtm
