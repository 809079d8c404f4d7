// Sequential Monte Carlo (resample-move) for the marginal likelihood of one new case.
#pragma once

#include "runtime/predict/forward.hpp"

namespace gtm {

/// For each item of the case, the log probability of its observations given the state that
/// `forward` holds and the items that entered before it. The exponential of their sum is an
/// unbiased estimate of the case's marginal likelihood. Exchangeable rows of one table enter in
/// random order, so only their sum is meaningful.
std::vector<double> run_particle_filter(Forward& forward, const NewCase& new_case,
                                        int particle_count, Random& random);

}  // namespace gtm
