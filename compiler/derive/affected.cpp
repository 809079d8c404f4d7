#include "compiler/derive/affected.hpp"

#include <algorithm>

#include "compiler/derive/simplify.hpp"

namespace gtm {
namespace {

/// A row with m distinct mentions is split into 2^m - 1 cases, by which of them name the unit.
constexpr std::size_t max_mentions_to_split = 4;

/// The condition that `index` names `own`, in a form that can be solved for a loop variable.
Expr names(const Expr& index, const Expr& own) {
  if (!index.is(Op::Prev)) return equal(index, own);
  return !named(Op::Last, index.id(), bool_type, "last", {own}) &&
         names(index[0], named(Op::Next, index.id(), own.type(), "next", {own}));
}

/// The mentions that name the unit under one condition.
struct Mentions {
  Expr condition;
  Substitution to_candidates;
  /// False when the condition is necessary, but not enough.
  bool is_exact = true;
};

std::vector<Mentions> find_mentions(const Step& step, const Unit& unit) {
  const auto own = [&](const Expr& e) {
    return std::ranges::find(unit.latents, e.id(), &Expr::id);
  };
  const auto in_block = [&](const Expr& e) {
    return e.is(Op::Latent) && own(e) != unit.latents.end();
  };
  const auto in_scope = [&](const Expr& v) { return contains(step.scope.variables, v); };

  std::vector<Mentions> found;
  for (const Expr& mention : collect(contents_of(step), in_block)) {
    Expr condition = boolean(true);
    bool is_exact = true;
    for (std::size_t i = 0; i < mention.operands().size(); ++i) {
      // The set of rows must not change as the candidate does, nor depend on an inner loop.
      const bool usable = !mentions(mention[i], in_block) &&
                          std::ranges::all_of(free_variables(mention[i]), in_scope);
      if (usable) condition = condition && names(mention[i], (*own(mention))[i]);
      is_exact = is_exact && usable;
    }
    condition = simplify(condition);
    auto same = std::ranges::find(found, condition, &Mentions::condition);
    if (same == found.end()) same = found.insert(same, {condition, {}, true});
    same->is_exact = same->is_exact && is_exact;
    if (is_exact) {
      same->to_candidates.emplace(mention, unit.candidates[own(mention) - unit.latents.begin()]);
    }
  }
  return found;
}

/// Keeps a step's loop variables apart from the unit's.
Step with_other_variables(const Step& step, const Unit& unit) {
  const Exprs taken = free_variables(unit.latents[0]);
  return map(step, [&](const Expr& expr) {
    return replace(expr, [&](const Expr& e) -> std::optional<Expr> {
      if (!e.is_variable(Role::Loop)) return std::nullopt;
      const bool clashes = std::ranges::count(taken, e.name(), &Expr::name) > 0;
      return variable(Role::Other, e.id(), e.type(), e.name() + (clashes ? "'" : ""));
    });
  });
}

void add_cases(const Step& contribution, const Unit& unit, std::vector<Affected>& affected) {
  const Step step = with_other_variables(contribution, unit);
  const std::vector<Mentions> found = find_mentions(step, unit);
  const auto add_case = [&](const Expr& condition, const Substitution& replaced, bool is_explicit) {
    Step rows = map(step, [&](const Expr& e) { return substitute(e, replaced); });
    rows.scope.guard = rows.scope.guard && condition;
    std::optional<Step> kept = simplify(rows);
    if (kept && !unit.known.empty()) {
      const Substitution known = pair_up(unit.known, Exprs(unit.known.size(), boolean(true)));
      kept = simplify(map(*kept, [&](const Expr& e) { return substitute(e, known); }));
    }
    if (kept) affected.push_back({*kept, is_explicit});
  };

  if (found.size() > max_mentions_to_split) {
    Expr none_earlier = boolean(true);
    for (const Mentions& first : found) {
      add_case(none_earlier && first.condition, {}, false);
      none_earlier = none_earlier && !first.condition;
    }
    return;
  }
  for (unsigned subset = 1; subset < 1U << found.size(); ++subset) {
    Expr condition = boolean(true);
    Substitution replaced;
    bool is_explicit = true;
    for (std::size_t i = 0; i < found.size(); ++i) {
      const bool names_unit = (subset >> i & 1U) != 0;
      condition = condition && (names_unit ? found[i].condition : !found[i].condition);
      if (!names_unit) continue;
      replaced.insert(found[i].to_candidates.begin(), found[i].to_candidates.end());
      is_explicit = is_explicit && found[i].is_exact;
    }
    add_case(condition, replaced, is_explicit);
  }
}

}  // namespace

std::vector<Affected> affected_rows(const Step& step, const Unit& unit) {
  std::vector<Affected> affected;
  add_cases(step, unit, affected);
  return affected;
}

std::vector<Affected> affected_rows(const Joint& joint, const Unit& unit) {
  std::vector<Affected> affected;
  for (const Step& contribution : joint.contributions) {
    // Membership of open plates is kept by steps of its own, in a fixed order.
    if (joint.tallies[contribution.increment.value().tally].use != Tally::Use::Members) {
      add_cases(contribution, unit, affected);
    }
  }
  for (const FoldedPairs& pairs : joint.pairs) {
    const Expr read = contents_of(pairs.by_group);
    const bool by_row = std::ranges::all_of(unit.latents, [&](const Expr& latent) {
      return std::ranges::count(pairs.row_latents, latent.id()) > 0 ||
             !mentions(read,
                       [&](const Expr& e) { return e.is(Op::Latent) && e.id() == latent.id(); });
    });
    add_cases(by_row ? pairs.by_row : pairs.by_group, unit, affected);
  }
  return affected;
}

}  // namespace gtm
