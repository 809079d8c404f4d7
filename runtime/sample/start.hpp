#pragma once

#include "runtime/sample/chain.hpp"

namespace gtm {

/// The number of members that an open plate starts with, unless the caller says.
constexpr int default_start_size = 10;

/// Every latent uniformly at random, or as `given` says, and every param at its starting value.
/// `start_sizes` is by plate. The state may have probability 0.
State random_state(const Database& database, const std::map<int, int>& start_sizes, Random& random);

/// Resamples until the state has positive probability; throws UserError if it never does.
void enter_support(Chain& chain, Random& random);

/// Numbers the members of open plates from 0 without gaps, the most used first.
State renumbered(const Model& model, State state);

}  // namespace gtm
