// Whether a run's chains can be trusted, in numbers and in words.
#pragma once

#include "runtime/posterior/aligned_draws.hpp"
#include "runtime/results/manifest.hpp"

namespace gtm {

struct Convergence {
  Json description;
  /// The best chain and those in its mode, from 0.
  std::vector<int> chains_to_pool;
};

Convergence assess_convergence(const Sampled& sampled, const Schedule& schedule,
                               const AlignedDraws& draws);

}  // namespace gtm
