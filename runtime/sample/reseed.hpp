// Warm-up's move for a plate of fixed size, where split and merge do not apply.
#pragma once

#include "runtime/sample/chain.hpp"

namespace gtm {

/// A state in which one cluster of a variable that anneals has been given up, and founded again on
/// half of another; or in which some that were empty have. Single draws cannot leave a state where
/// one cluster does the work of two.
State with_cluster_reseeded(const Plan& plan, State state, Random& random);

/// How many clusters hold something, over all the latents that anneal.
std::int64_t clusters_in_use(const Plan& plan, const State& state);

}  // namespace gtm
