// How far two labellings of the same items agree.
#pragma once

#include <cstdint>
#include <vector>

namespace gtm {

/// For each of a few variables that share one set of labels, its label for each item, from 0.
using Labelling = std::vector<std::vector<std::int32_t>>;

struct Agreement {
  /// Variation of information between the partitions by tuples of labels, in nats.
  double variation = 0;
  /// Mutual information over the mean of the two entropies.
  double normalised_information = 0;
  /// The sum of absolute differences between the tables that count items by labels and stratum,
  /// once labels are matched one to one so that as many as possible agree.
  std::int64_t absolute_error = 0;
};

/// `strata` is empty, or has a further key for each item.
Agreement agreement(const Labelling& found, const Labelling& truth,
                    const std::vector<std::int32_t>& strata);

}  // namespace gtm
