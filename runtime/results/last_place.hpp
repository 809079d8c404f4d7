#pragma once

#include <cstdint>
#include <limits>

namespace gtm {

/// The lowest of an instance's estimates. The values that it never used tie for that.
struct LastPlace {
  void offer(double estimate) {
    if (estimate < least) *this = {estimate, 0};
    if (estimate == least) ++ties;
  }
  [[nodiscard]] bool is_tied() const { return ties > 1; }

  double least = std::numeric_limits<double>::infinity();
  std::int64_t ties = 0;
};

}  // namespace gtm
