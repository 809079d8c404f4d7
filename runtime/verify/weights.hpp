// The weights that something gives one variable's candidates, beside the joints that they lead to.
#pragma once

#include "runtime/verify/report.hpp"

namespace gtm {

struct Weights {
  /// For each candidate, a value for each variable of the block.
  std::vector<Codes> candidates;
  std::vector<double> log_weights;
  std::vector<double> log_joints;

  /// The largest difference between a ratio of weights and that of the joints, in logs. It is
  /// infinite if they disagree on what is possible.
  [[nodiscard]] double error() const;
};

/// Both sets of probabilities. `block` holds the latents, and `source` says whose the weights are.
std::string tabulate(const Database& database, const Exprs& block, const Weights& weights,
                     const std::string& source);

}  // namespace gtm
