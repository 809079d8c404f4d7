// Chooses the number of particles from pilot runs, which play no part in the estimate.
#pragma once

#include "runtime/predict/forward.hpp"

namespace gtm {

/// A case's items or its variables, whichever are more: the unit of cost and of error.
std::int64_t get_case_size(const NewCase& new_case);

struct ParticleCount {
  int count = 0;
  /// False if a limit on time or memory keeps the count below what the variance calls for.
  bool meets_tolerance = true;
};

/// The log of an unbiased estimate is too low by an amount of the order of its variance. So this
/// measures that variance on a prefix of `cases`, and gives a count that makes it small.
ParticleCount choose_particle_count(Forward& forward, std::span<const NewCase* const> cases,
                                    Random random);

}  // namespace gtm
