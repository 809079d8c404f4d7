// The total of a density that is known only as a function, over a support that is not known at all.
#pragma once

#include <functional>

namespace gtm {

/// How far from 1 the total of a distribution may be found to be.
constexpr double mass_tolerance = 1e-4;

struct Mass {
  double total = 0;
  /// How far off it may be, mostly because of tails that were extrapolated.
  double doubt = 0;

  /// Whether it is surely not 1.
  [[nodiscard]] bool is_wrong() const;
};

/// Sums exp(log_density) over the whole numbers, or integrates it over the reals. The density is 0
/// wherever its log is no number. It should have one peak; `hint` is a point of its support.
Mass total_mass(const std::function<double(double)>& log_density, bool is_whole, double hint);

}  // namespace gtm
