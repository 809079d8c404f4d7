// A density changes fastest at its peak and at the edges of its support. The line is cut there, and
// each part is covered by pieces that double in length away from the cut.
#include "runtime/verify/integrate.hpp"

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <vector>

#include "compiler/model/expr.hpp"

namespace gtm {
namespace {

/// Beyond 2^28, a difference of two log gammas has lost the digits that matter.
constexpr int farthest_whole = 28;
constexpr int farthest_real = 50;
/// Longer runs of whole numbers are integrated, which is accurate this far from every cut.
constexpr double longest_sum = 256;
constexpr int halvings = 100;

class Integrator {
 public:
  Integrator(const std::function<double(double)>& log_density, bool is_whole)
      : log_density_(log_density),
        is_whole_(is_whole),
        farthest_(is_whole ? farthest_whole : farthest_real) {}

  Mass run(double hint) {
    const std::vector<double> points = cuts(hint);
    cover(points.front(), -1, infinity);
    for (std::size_t i = 1; i < points.size(); ++i) {
      const double half = (points[i] - points[i - 1]) / 2;
      cover(points[i - 1], 1, half);
      cover(points[i], -1, half);
    }
    cover(points.back(), 1, infinity);
    return mass_;
  }

 private:
  [[nodiscard]] double log_at(double x) const {
    const double value = log_density_(x);
    return std::isnan(value) ? -infinity : value;
  }
  [[nodiscard]] double snapped(double x) const { return is_whole_ ? std::round(x) : x; }
  [[nodiscard]] bool supports(double x) const { return log_at(snapped(x)) > -infinity; }

  [[nodiscard]] double edge_between(double inside, double outside) const {
    for (int i = 0; i < halvings; ++i) {
      const double middle = (inside + outside) / 2;
      (supports(middle) ? inside : outside) = middle;
    }
    return snapped(inside);
  }

  [[nodiscard]] double peak_between(double low, double high) const {
    for (int i = 0; i < halvings; ++i) {
      const double third = (high - low) / 3;
      if (log_at(low + third) < log_at(high - third)) {
        low += third;
      } else {
        high -= third;
      }
    }
    return snapped(low);
  }

  [[nodiscard]] std::vector<double> cuts(double hint) const {
    std::vector<double> grid = {0, hint};
    for (int power = is_whole_ ? 0 : -farthest_; power <= farthest_; ++power) {
      grid.insert(grid.end(), {std::ldexp(1, power), -std::ldexp(1, power)});
    }
    std::ranges::sort(grid);
    grid.erase(std::unique(grid.begin(), grid.end()), grid.end());
    std::vector<double> found = {0};
    for (std::size_t i = 1; i < grid.size(); ++i) {
      if (supports(grid[i - 1]) == supports(grid[i])) continue;
      found.push_back(supports(grid[i]) ? edge_between(grid[i], grid[i - 1])
                                        : edge_between(grid[i - 1], grid[i]));
    }
    const auto best = std::ranges::max_element(grid.begin() + 1, grid.end() - 1, {},
                                               [&](double x) { return log_at(x); });
    found.push_back(peak_between(best[-1], best[1]));
    // Cuts that all but coincide are one, or else a pole between them would be extrapolated twice.
    std::ranges::sort(found);
    const auto coincide = [&](double a, double b) { return b - a < 4 * shortest_at(a); };
    found.erase(is_whole_ ? std::unique(found.begin(), found.end())
                          : std::unique(found.begin(), found.end(), coincide),
                found.end());
    return found;
  }

  [[nodiscard]] double shortest_at(double cut) const {
    return is_whole_ ? 1 : std::max(std::abs(cut) * 0x1p-36, 0x1p-44);
  }

  [[nodiscard]] double piece(double a, double b) const {
    using Gauss = boost::math::quadrature::gauss<double, 10>;
    const auto density = [&](double x) { return std::exp(log_at(x)); };
    if (!is_whole_) return Gauss::integrate(density, std::min(a, b), std::max(a, b));
    const double low = std::ceil(std::min(a, b));
    const double high = std::ceil(std::max(a, b));
    if (high - low > longest_sum) return Gauss::integrate(density, low - 0.5, high - 0.5);
    double total = 0;
    for (int i = 0; i < high - low; ++i) total += density(low + i);
    return total;
  }

  /// Under a power law, pieces that double in length make a geometric series.
  void extrapolate(double last, double before_last) {
    constexpr double doubted_share = 0.01;
    constexpr double negligible = 1e-9;
    if (last < before_last) {
      const double rest = last * last / (before_last - last);
      mass_.total += rest;
      mass_.doubt += doubted_share * rest;
    } else if (last > negligible) {
      mass_.doubt = infinity;
    }
  }

  void cover(double cut, double direction, double reach) {
    const double shortest = std::min(shortest_at(cut), reach);
    const double end = std::isinf(reach) ? std::ldexp(1, farthest_) : reach;
    std::vector<double> pieces;
    double distance = shortest;
    while (distance < end) {
      const double further = std::isinf(reach) ? 2 * distance : std::min(2 * distance, end);
      pieces.push_back(piece(cut + direction * distance, cut + direction * further));
      mass_.total += pieces.back();
      distance = further;
    }
    if (is_whole_ || pieces.size() < 3) {
      mass_.total += piece(cut, cut + direction * shortest);
    } else {
      extrapolate(pieces[0], pieces[1]);
    }
    if (std::isinf(reach) && pieces.size() > 1) extrapolate(pieces.back(), pieces.end()[-2]);
  }

  const std::function<double(double)>& log_density_;
  bool is_whole_;
  int farthest_;
  Mass mass_;
};

}  // namespace

bool Mass::is_wrong() const {
  // An extrapolation that failed can only have left mass out.
  if (std::isinf(doubt)) return !(total <= 1 + mass_tolerance);
  return !(std::abs(total - 1) <= mass_tolerance + doubt);
}

Mass total_mass(const std::function<double(double)>& log_density, bool is_whole, double hint) {
  return Integrator(log_density, is_whole).run(hint);
}

}  // namespace gtm
