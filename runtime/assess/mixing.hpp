// How well chains have mixed, after Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021).
#pragma once

#include <vector>

namespace gtm {

/// For each chain, equally many points in order.
using Series = std::vector<std::vector<double>>;

struct Mixing {
  /// Rank-normalised and split; the greater of that of the points and of their distances from the
  /// median. It is infinite if the halves of chains are constant and differ.
  double rhat;
  double ess_bulk;
  double ess_tail;
};

/// All three are NaN for fewer than four points a chain, and for a series that is constant.
Mixing mixing_of(const Series& chains);

}  // namespace gtm
