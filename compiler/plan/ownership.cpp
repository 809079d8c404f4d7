#include "compiler/plan/ownership.hpp"

#include <algorithm>

#include "compiler/plan/keys.hpp"

namespace gtm {
namespace {

/// The cells that a step touches belong to the variable's `key`: their key along `axis`, put
/// through `function`, equals it.
struct Claim {
  std::size_t axis = 0;
  Expr function;
  Expr key;
};

using Claims = std::vector<Claim>;

Claims claims_on(const Exprs& keys, const Expr& guard, const Unit& unit) {
  Claims claims;
  for (std::size_t axis = 0; axis < keys.size(); ++axis) {
    const Expr cell = variable(Role::Element, 0, keys[axis].type(), {});
    if (is_key_of(unit, keys[axis])) claims.push_back({axis, cell, keys[axis]});
    for (const Expr& condition : conjuncts(guard)) {
      for (int side = 0; side < 2 && condition.is(Op::Equal); ++side) {
        const Expr function = substitute(condition[side], {{keys[axis], cell}});
        if (is_key_of(unit, condition[1 - side]) && free_variables(function) == Exprs{cell} &&
            !mentions(function, [&](const Expr& e) { return is_in_block(unit, e); })) {
          claims.push_back({axis, function, condition[1 - side]});
        }
      }
    }
  }
  return claims;
}

/// For each tally that the block changes, the claims of each place that reads or writes it.
std::map<int, std::vector<Claims>> claims_of(const Conditional& conditional) {
  const Steps leaves = flatten(conditional.steps);
  std::map<int, std::vector<Claims>> claims;
  for (const Step& leaf : leaves) {
    const Increment& increment = leaf.increment.value();
    claims[increment.tally].push_back(
        claims_on(increment.keys, leaf.scope.guard, conditional.unit));
  }
  for (const Step& leaf : leaves) {
    for (const Expr& read : reads_of(contents_of(leaf))) {
      if (!claims.contains(read.id())) continue;
      claims[read.id()].push_back(claims_on(read.operands(), leaf.scope.guard, conditional.unit));
    }
  }
  return claims;
}

bool is_owned(const std::vector<Claims>& places, const Exprs& keys) {
  return std::ranges::any_of(places.front(), [&](const Claim& first) {
    return std::ranges::all_of(places, [&](const Claims& place) {
      return std::ranges::any_of(place, [&](const Claim& claim) {
        return claim.axis == first.axis && claim.function == first.function &&
               contains(keys, claim.key);
      });
    });
  });
}

/// The one key within which variables read each other: none if they never do, and nothing if no
/// key holds them together.
std::optional<Exprs> binding_key(const Model& model, const Conditional& conditional) {
  const Unit& unit = conditional.unit;
  Exprs keys;
  const Expr all = contents_of(conditional.steps);
  for (const Expr& read : collect(all, [&](const Expr& e) { return is_in_block(unit, e); })) {
    if (contains(unit.latents, read)) continue;
    if (read.operands().size() != 1) return std::nullopt;
    Expr row = read[0];
    for (; row.is(Op::Prev) || row.is(Op::Next); row = Expr(row[0])) {
      const auto [table, by] = model.groupings[row.id()];
      if (by < 0) return std::nullopt;
      const Column& column = model.tables[table].columns[by];
      const Expr key = named(Op::Column, by, column.type, column.name, unit.latents[0].operands());
      if (!contains(keys, key)) keys.push_back(key);
    }
    if (Exprs{row} != unit.latents[0].operands() || keys.size() > 1) return std::nullopt;
  }
  return keys;
}

}  // namespace

std::optional<Expr> owner_of(const Expr& cell_key, const Expr& guard, const Unit& unit) {
  const Claims claims = claims_on({cell_key}, guard, unit);
  return claims.empty() ? std::nullopt : std::optional(claims.front().key);
}

std::vector<Split> possible_splits(const Model& model, const Conditional& conditional) {
  const std::optional<Exprs> binding = binding_key(model, conditional);
  if (!binding || !std::ranges::all_of(*binding, [&](const Expr& key) {
        return is_key_of(conditional.unit, key);
      })) {
    return {};
  }
  const auto claims = claims_of(conditional);
  Exprs keys = concat(*binding, {conditional.unit.latents[0][0]});
  for (const auto& [tally, places] : claims) {
    for (const Claims& place : places) {
      for (const Claim& claim : place) {
        if (!contains(keys, claim.key)) keys.push_back(claim.key);
      }
    }
  }
  std::vector<Split> splits;
  for (std::int64_t last = 0; last < std::ssize(keys); ++last) {
    for (std::int64_t first = last; first >= 0; --first) {
      Split split{first == last ? Exprs{keys[last]} : Exprs{keys[first], keys[last]}};
      if (!binding->empty() && !contains(split.keys, binding->front())) continue;
      for (const auto& [tally, places] : claims) {
        if (!is_owned(places, split.keys)) split.shared.insert(tally);
      }
      splits.push_back(split);
    }
  }
  return splits;
}

}  // namespace gtm
