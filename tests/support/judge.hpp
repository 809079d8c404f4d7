// Holds compiled samplers to the reference evaluator. Each function gives the size of the worst
// disagreement that it found, so that the same checks can show a planted fault to be caught.
#pragma once

#include "runtime/verify/conditionals.hpp"
#include "tests/support/fixture.hpp"

namespace gtm::test {

/// Floats hold a weight to about 1e-7, and a few of them are multiplied.
constexpr double weight_tolerance = 2e-5;
/// The sweep is probed with this many evenly spaced uniforms.
constexpr int grid_size = 4000;
constexpr double draw_tolerance = 8.0 / grid_size;
/// A kernel that hashes its uniform for a second draw picks at random, not in proportion. So it
/// gets more uniforms, and five standard errors.
constexpr int hashed_grid_size = 25'000;
constexpr double hashed_draw_tolerance = 0.016;

/// Between ratios of compiled weights and ratios of the reference's joints, in logs, over a few
/// variables of each block. A candidate that is offered wrongly, or twice, counts as infinite.
double weight_error(Chain& chain, Random& random);

/// Between each candidate's probability and the share of uniforms for which the sweep picks it.
double draw_error(Chain& chain, Random& random, int uniforms = grid_size);

/// The blocks where resampling all variables in one call, which may reuse work, differs from
/// resampling them one by one.
double batch_error(Chain& chain, Random& random);

/// Between the probability that a run reports for each value, and the reference's.
double probability_error(Chain& chain);

/// Between the tallies after `sweeps` sweeps and a recount.
double recount_error(Chain& chain, Random& random, int sweeps);

/// The total variation distance between the posterior, by enumeration, and the states that `step`
/// visits, over what an independent sampler of the same length would be expected to show.
double frequency_error(Chain& chain, int steps, const std::function<void(Random&)>& step);

struct Mean {
  double value = 0;
  double standard_error = 0;
};

/// Of the log joint over a chain that mixes well, for data too large to enumerate.
Mean mean_log_joint(Chain& chain, int sweeps);

}  // namespace gtm::test
