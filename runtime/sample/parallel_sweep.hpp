#pragma once

#include "runtime/sample/chain.hpp"

namespace gtm {

/// The auxiliary draws hold only for terms that are not tempered.
bool runs_in_parallel(const Plan& plan, int block, double inverse_temperature);

/// Resamples every variable of a block that the plan has sharded. Each piece has a random stream of
/// its own, so neither the team nor its size changes the result.
void sweep_in_parallel(Chain& chain, int block, Random& random, double inverse_temperature);

}  // namespace gtm
