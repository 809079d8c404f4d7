// Latent values and estimates for new rows and members, with the fitted variables held fixed.
#pragma once

#include "runtime/predict/forward.hpp"

namespace gtm {

struct InferredLatent {
  struct Instance {
    std::int32_t value = 0;
    double probability = 0;
  };
  /// For each new instance, its most probable value.
  std::map<std::int64_t, Instance> instances;
};

struct Inferred {
  std::vector<InferredLatent> latents;
  /// For each of the plan's estimates, its mean in each cell that belongs to a new row or member.
  std::vector<std::vector<std::pair<std::int64_t, double>>> estimates;
  /// The work done: variables drawn, instances looked at and cells read.
  std::int64_t steps = 0;
};

/// Runs `sweeps` sweeps over each case's own variables, after half as many to settle.
Inferred infer(Forward& forward, int sweeps, Random random);

}  // namespace gtm
