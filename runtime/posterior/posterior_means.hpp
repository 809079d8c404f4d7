// Posterior means, over draws whose labels are aligned.
#pragma once

#include "runtime/posterior/aligned_draws.hpp"
#include "runtime/results/manifest.hpp"

namespace gtm {

/// Fills `sampled.estimates` and `sampled.states_averaged`, and leaves the chain as it was.
void average_estimates(Sampled& sampled, const Schedule& schedule, const AlignedDraws& draws);

/// The mean of each element of each sampled param, by name.
Json average_params(const Sampled& sampled, const Schedule& schedule, const AlignedDraws& draws);

}  // namespace gtm
