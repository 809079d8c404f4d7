// What a run says of its own convergence and uncertainty.
#pragma once

#include "runtime/posterior/aligned_draws.hpp"
#include "runtime/results/write.hpp"

namespace gtm {

/// Writes the folder posterior/, and gives what the manifest says under "posterior". It reads
/// `sampled.estimates`, and leaves the chain as it was.
Json write_posterior(RunFolder& folder, const Sampled& sampled, const Schedule& schedule,
                     const AlignedDraws& draws);

}  // namespace gtm
