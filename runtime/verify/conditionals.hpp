// Holds compiled conditionals to ratios of the reference's joint.
#pragma once

#include "runtime/sample/chain.hpp"
#include "runtime/verify/states.hpp"
#include "runtime/verify/weights.hpp"

namespace gtm {

/// Data that cost more than this for each joint leave too few joints to check anything with.
constexpr double max_reference_cost = reference_budget / 50;

/// `state`, with one variable at one of the candidates of its kernel.
State with_candidate(const Chain& chain, State state, int block, std::int64_t unit,
                     std::int64_t candidate);

/// Between the compiled log joint and the reference's, relative to their size.
double joint_error(Chain& chain);

/// One entry for each state that differs from the chain's in this variable alone. A state that is
/// offered twice gets no number for its weight. Beyond `most` candidates, a sample is taken.
Weights compiled_weights(Chain& chain, int block, std::int64_t unit, Random& random,
                         std::int64_t most = max_extent);

/// One finding for each block and one for the log joint, from random states and swept ones.
Findings check_conditionals(Programs& programs, Random random);

}  // namespace gtm
