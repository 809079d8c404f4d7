// How a sweep keeps the tallies up to date, with as few passes and stores as it can.
#pragma once

#include <set>

#include "compiler/derive/condition.hpp"

namespace gtm {

struct Updates {
  /// Taken back before a variable is weighed, and run again once it is drawn.
  Steps taken_out;
  /// The variable stays in these tallies while it is weighed, and what it adds is subtracted from
  /// each cell as that is read. They are touched only to move it.
  Steps left_in;
  /// It stays in these too, which are shared, and its move waits in a queue.
  Steps delayed;
};

/// `steps` are those of the conditional that no rewrite has taken over.
Updates plan_updates(const Conditional& conditional, const Steps& steps, std::set<int> taken_out,
                     const Tallies& tallies);

/// Puts neighbouring steps that run over the same rows in one loop.
Steps fused(const Steps& steps);

/// A condition such as a latent switch, which no processor predicts. It is cheaper to add 0.
bool is_unpredictable(const Expr& condition);

}  // namespace gtm
