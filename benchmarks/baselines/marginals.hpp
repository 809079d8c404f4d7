// Ratios of gamma functions, from which the collapsed joints are made.
#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace baseline {

inline double log_rising(double base, double steps) {
  return std::lgamma(base + steps) - std::lgamma(base);
}

// The log marginal of symmetric Dirichlets over `size` members, given all their counts and totals.
inline double log_dirichlets(std::span<const int> counts, std::span<const int> totals,
                             std::size_t size, double concentration) {
  double sum = 0;
  for (const int count : counts) sum += log_rising(concentration, count);
  for (const int total : totals) {
    sum -= log_rising(static_cast<double>(size) * concentration, total);
  }
  return sum;
}

// log_rising(base, n) for n up to `largest`, from a table.
class LogRising {
 public:
  LogRising() = default;
  LogRising(double base, std::size_t largest) : values_(largest + 1) {
    for (std::size_t n = 0; n <= largest; ++n) {
      values_[n] = log_rising(base, static_cast<double>(n));
    }
  }

  double operator()(int n) const { return values_[n]; }
  [[nodiscard]] double increase(int n, int added) const { return values_[n + added] - values_[n]; }

 private:
  std::vector<double> values_;
};

}  // namespace baseline
