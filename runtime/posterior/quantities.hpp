// The numbers that chains are compared by.
#pragma once

#include "runtime/assess/mixing.hpp"
#include "runtime/posterior/aligned_draws.hpp"

namespace gtm {

struct Quantity {
  std::string name;
  /// Of a family, such as the sizes of a latent's clusters, only the worst is reported.
  int family = -1;
  Series series;
};

/// Each chain's values in the sampling phase. Column 0 is the log joint.
Series get_trace_column(const Sampled& sampled, const Schedule& schedule, std::size_t column);

/// The log joint first; then the sizes of open plates, sampled params, and the sizes of clusters.
std::vector<Quantity> quantities_of(const Sampled& sampled, const Schedule& schedule,
                                    const AlignedDraws& draws);

/// How far a chain's values of a latent are from the best chain's.
struct ChainDistance {
  int latent = 0;
  int chain = 0;
  /// The share of variables that differ between two draws half a run apart.
  double within = 0;
  double between = 0;
  bool differs = false;
};

/// Gives none when there are too few draws.
std::vector<ChainDistance> compare_with_best(const Database& database, const AlignedDraws& draws,
                                             int best);

}  // namespace gtm
