#include "compiler/derive/tally.hpp"

#include <algorithm>

#include "compiler/derive/simplify.hpp"

namespace gtm {

Exprs read_cell(const Tallies& tallies, int tally, const Exprs& keys) {
  const Tally& read = tallies[tally];
  Exprs values;
  for (int i = 0; i < std::ssize(read.fields); ++i) {
    const auto& [name, type] = read.fields[i];
    values.push_back(named(Op::Stat, tally, type, read.name + "." + name, keys, i));
  }
  return values;
}

Expr at_cell(const Tally& tally, const Expr& formula, const Exprs& keys, const Exprs& values) {
  Substitution substitution = pair_up(tally.indices, keys);
  for (int i = 0; i < std::ssize(values); ++i) substitution.emplace(tally.field(i), values[i]);
  return simplify(substitute(formula, substitution));
}

Expr is_empty(const Exprs& values) {
  return simplify(conjunction(map(values, [](const Expr& value) { return equal(value, 0); })));
}

Step map(const Step& step, const Rewrite& rewrite) {
  Step result{{map(step.scope.variables, rewrite), rewrite(step.scope.guard)}, {}, {}};
  if (const auto& old = step.increment) {
    result.increment = {old->tally,         map(old->keys, rewrite),  map(old->amounts, rewrite),
                        rewrite(old->gain), rewrite(old->violations), old->fills_group};
  }
  for (const Step& inner : step.inner) result.inner.push_back(map(inner, rewrite));
  return result;
}

Exprs expressions_of(const Step& step) {
  Exprs found;
  map(step, [&](const Expr& e) { return found.emplace_back(e); });
  return found;
}

Expr contents_of(const Step& step) { return make(Op::Add, expressions_of(step)); }

Expr contents_of(const Steps& steps) { return contents_of(Step{{}, {}, steps}); }

Steps flatten(const Step& step) {
  if (step.increment) return {step};
  Steps flat;
  for (const Step& inner : step.inner) {
    for (Step leaf : flatten(inner)) {
      leaf.scope = {concat(step.scope.variables, leaf.scope.variables),
                    step.scope.guard && leaf.scope.guard};
      flat.push_back(leaf);
    }
  }
  return flat;
}

Steps flatten(const Steps& steps) { return flatten(Step{{}, {}, steps}); }

Steps leaves_of(const Steps& steps, int tally) {
  Steps leaves = flatten(steps);
  std::erase_if(leaves, [&](const Step& leaf) { return leaf.increment.value().tally != tally; });
  return leaves;
}

std::vector<Increment> increments_to(const Steps& steps, int tally) {
  std::vector<Increment> found;
  for (const Step& leaf : leaves_of(steps, tally)) found.push_back(leaf.increment.value());
  return found;
}

Exprs reads_of(const Expr& expr) {
  return collect(expr, [](const Expr& e) { return e.is(Op::Stat); });
}

std::optional<Step> simplify(const Step& step) {
  Step result = step;
  const Substitution solved = narrow(result.scope);
  result = map(result, [&](const Expr& e) { return simplify(substitute(e, solved)); });
  Steps inner;
  for (const Step& each : result.inner) {
    if (std::optional<Step> kept = simplify(each)) inner.push_back(*kept);
  }
  result.inner = inner;
  const bool adds = result.increment
                        ? !std::ranges::all_of(result.increment->amounts, &Expr::is_false)
                        : !inner.empty();
  return adds && !result.scope.guard.is_false() ? std::optional(result) : std::nullopt;
}

}  // namespace gtm
