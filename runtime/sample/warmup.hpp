#pragma once

#include "runtime/sample/chain.hpp"

namespace gtm {

/// What a search carries from one sweep to the next, besides its chain.
struct SearchPosition {
  std::int64_t sweeps = 0;
  /// Where the last sweep left its random stream.
  std::uint64_t random = 0;
  /// Inverse temperatures: that at which the chain melts, and that at which this cooling began.
  double melting = 1;
  double warmest = 1;
  State best;
  double best_log_joint = -infinity;
};

/// Searches for a good region, in exactly `sweeps` sweeps, calling `after_sweep` after each. Given
/// the chain and `position` as they were during such a call, it goes on from there.
void warm_up(Chain& chain, std::int64_t sweeps, const std::map<int, int>& start_sizes,
             const Random& stream, SearchPosition& position,
             const std::function<void()>& after_sweep);

}  // namespace gtm
