// Finds the keys that split a block's variables into pieces that never touch the same cell.
#pragma once

#include <set>

#include "compiler/derive/condition.hpp"

namespace gtm {

/// Pieces that differ in each of `keys` share only these tallies.
struct Split {
  Exprs keys;
  std::set<int> shared;
};

/// The unit's key that decides whether a step with this guard touches the cells keyed `cell_key`.
std::optional<Expr> owner_of(const Expr& cell_key, const Expr& guard, const Unit& unit);

/// By every key and every two keys. There is none when variables read each other across keys.
std::vector<Split> possible_splits(const Model& model, const Conditional& conditional);

}  // namespace gtm
