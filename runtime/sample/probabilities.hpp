// The `probability` column of a run: how sure each latent value is, given the others.
#pragma once

#include "runtime/sample/chain.hpp"

namespace gtm {

/// For each latent of a block, the probability of each instance's value given every other value,
/// the others of its own block included. Open plates must have no gaps.
std::vector<std::vector<float>> conditional_probabilities(Chain& chain, int block);

}  // namespace gtm
