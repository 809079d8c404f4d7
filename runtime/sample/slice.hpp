// Slice sampling, and the update of sampled params that uses it.
#pragma once

#include "runtime/sample/chain.hpp"

namespace gtm {

/// One update of a point under a log density, by slice sampling with stepping out (Neal 2003).
double slice(double start, double step_width, const std::function<double(double)>& log_density,
             Random& random);

/// Resamples each element of each sampled param from its conditional in the collapsed joint, by
/// slice sampling on its logarithm.
void resample_params(Chain& chain, Random& random);

}  // namespace gtm
