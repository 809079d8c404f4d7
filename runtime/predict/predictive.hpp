// The predictive probability of new rows and members.
#pragma once

#include "runtime/predict/merge.hpp"
#include "runtime/predict/particle_count.hpp"
#include "runtime/predict/posterior_states.hpp"

namespace gtm {

/// For the new rows of one table, or the new members of one plate.
struct ItemScores {
  /// NaN for a row that names a pair which the model does not observe, or that is scored with a new
  /// member. Within a case, only the sum over a table's rows is meaningful.
  std::vector<double> log_probabilities;
  std::vector<std::int64_t> case_indices;
  /// Of the sum of `log_probabilities`, over the members or the rows that `Merged::added` counts.
  double monte_carlo_variance = 0;
};

struct Predictive {
  std::map<Type, ItemScores> scores;
  /// The count is 0 if no case needed particles.
  ParticleCount particles;
};

/// A row that is a case by itself gets the log of its mean probability over the states. Any other
/// case gets the mean of its log marginal likelihood: that likelihood varies by orders of magnitude
/// between states, so its own mean would keep rising with their number. A `particle_count` of 0 is
/// chosen from pilot runs.
Predictive compute_predictive(PosteriorStates& states, Merged merged, int particle_count,
                              Random random);

}  // namespace gtm
