// The change in one cell's term when its statistics grow: where Γ(x + 1) = x Γ(x) does its work.
#pragma once

#include "compiler/derive/tally.hpp"

namespace gtm {

struct Delta {
  Expr log_weight;
  /// The change in the number of cells that make the state impossible.
  Expr violations;
};

/// `moving` lists the Field nodes that any move of the same variable changes.
Delta delta(const Tally& tally, const Exprs& keys, const Exprs& before, const Exprs& amounts,
            const Exprs& moving);

}  // namespace gtm
