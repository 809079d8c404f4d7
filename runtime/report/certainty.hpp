// How sure a run is of a latent's values.
#pragma once

#include "runtime/report/results.hpp"

namespace gtm::report {

struct Certainty {
  /// Of each instance's value in `Results::state`: its marginal where the run has a mode or kept
  /// draws, and otherwise its full conditional.
  std::vector<float> probabilities;
  /// With kept draws, each instance's values, the most probable first.
  std::vector<std::vector<Share>> marginals;
};

Certainty read_certainty(const Results& results, int latent);

}  // namespace gtm::report
