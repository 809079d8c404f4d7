#pragma once

#include "runtime/sample/chain.hpp"

namespace gtm {

/// One step of the sampler: a sweep, a split or merge on each open plate, and the sampled params.
/// At inverse temperature 1 it leaves the posterior invariant. Afterwards the tallies are bit for
/// bit those of a recount, so a chain that is rebuilt from its state makes the same draws.
void advance(Chain& chain, Random& random, double inverse_temperature = 1);

}  // namespace gtm
