// The unlinked pairs of different nodes that have the highest probability of a link.
#pragma once

#include "runtime/predict/posterior_states.hpp"
#include "runtime/predict/top_pairs.hpp"

namespace gtm {

struct LikeliestLinks {
  /// By descending probability, which is positive.
  std::vector<ScoredPair> pairs;
  std::int64_t unlinked_count = 0;
  /// Whether the search ran on factors. If not, every unlinked pair was evaluated.
  bool is_factorised = false;
};

/// The exact top `count`. Throws UsageError if that needs more than `max_pairs` pairs to be
/// evaluated one by one.
LikeliestLinks find_likeliest_links(PosteriorStates& states, const LinkTable& links,
                                    std::int64_t count, std::int64_t max_pairs, Random random);

}  // namespace gtm
