#pragma once

#include <cmath>
#include <cstdint>

namespace gtm {

/// The running mean and variance of the finite values among those added (Welford's algorithm).
struct RunningMoments {
  std::int64_t count = 0;
  double mean = 0;
  double squared_deviations = 0;

  void add_value(double value) {
    if (!std::isfinite(value)) return;
    const double deviation = value - mean;
    mean += deviation / static_cast<double>(++count);
    squared_deviations += deviation * (value - mean);
  }
  [[nodiscard]] double get_variance() const {
    return count > 1 ? squared_deviations / static_cast<double>(count - 1) : 0;
  }
};

}  // namespace gtm
