// Credible intervals of the parameters that were integrated out.
#pragma once

#include "runtime/posterior/aligned_draws.hpp"
#include "runtime/results/write.hpp"

namespace gtm {

/// A parameter's posterior is the mixture, over the draws, of its posterior given each. The chain
/// is in the state `reference` before and after.
Json write_intervals(RunFolder& folder, const Sampled& sampled, const State& reference,
                     const DrawList& draws);

}  // namespace gtm
