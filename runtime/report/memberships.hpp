// Where things belong: every way in which a model ties the members of a plate to clusters.
#pragma once

#include "runtime/report/results.hpp"

namespace gtm::report {

struct Membership {
  enum class Measure : std::uint8_t {
    Assigned,  ///< By a latent of its own. The weight is that value's probability.
    Mixed,     ///< By a parameter of its own. The weights are its largest estimates.
    Drawn,     ///< By each cluster's parameter. The weights count draws in the last state.
    Counted,   ///< By a latent of the rows that name it. The weights count those rows.
  };
  struct Entry {
    std::int32_t member = 0;
    std::int32_t cluster = 0;
    double weight = 0;
  };

  Measure measure = Measure::Assigned;
  const Declared* source = nullptr;
  Type members;
  /// A position in Results::clusters.
  int clusters = 0;
  /// By member, and then heaviest first.
  std::vector<Entry> entries;
  /// Likewise, every value that an assigned member took in the kept draws.
  std::vector<Entry> marginals;
  /// For a latent with a second index, as an entity has a group in each topic.
  std::optional<Type> within;
  std::int32_t context = 0;

  [[nodiscard]] const char* measure_name() const;
};
using Memberships = std::vector<Membership>;

Memberships find_memberships(const Results& results);

/// Whether a parameter gives each cluster a distribution over things that are not clusters.
bool describes_clusters(const Results& results, const Parameter& parameter);
/// Whether a parameter gives each of some things a distribution over clusters.
bool mixes_clusters(const Results& results, const Parameter& parameter);

}  // namespace gtm::report
