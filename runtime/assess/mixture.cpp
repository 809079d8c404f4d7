#include "runtime/assess/mixture.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>
#include <span>

#include "compiler/model/expr.hpp"

namespace gtm {
namespace {

namespace policies = boost::math::policies;
using Form = Law::Form;
using Policy = policies::policy<policies::promote_double<false>, policies::digits10<9>,
                                policies::overflow_error<policies::ignore_error>,
                                policies::evaluation_error<policies::ignore_error>>;

/// Equal laws are merged while there are few enough to look through.
constexpr std::size_t parts_searched = 256;
/// The log of the greatest double, or nearly.
constexpr double max_log = 700;
/// A shape that is meant to be 2 must not pass for more, and have a variance.
constexpr double rounding = 1e-6;
constexpr int max_steps = 200;

double mean_of_law(const Law& law) {
  const auto& [form, a, b, c] = law;
  switch (form) {
    case Form::Beta: return a / (a + b);
    case Form::Gamma: return a / b;
    case Form::InverseGamma: return a > 1 + rounding ? b / (a - 1) : infinity;
    case Form::Normal: return a;
    default: return c > 1 + rounding ? a : not_a_number;
  }
}

double variance_of(const Law& law) {
  const auto& [form, a, b, c] = law;
  switch (form) {
    case Form::Beta: return a * b / ((a + b) * (a + b) * (a + b + 1));
    case Form::Gamma: return a / (b * b);
    case Form::InverseGamma:
      return a > 2 + rounding ? b * b / ((a - 1) * (a - 1) * (a - 2)) : infinity;
    case Form::Normal: return b;
    default: return c > 2 + rounding ? b * c / (c - 2) : infinity;
  }
}

// Quantiles are sought on a scale without bounds, the log odds or the log, because a small shape
// puts them hundreds of orders of magnitude from the mean.

bool is_on_log_scale(Form form) { return form != Form::Normal && form != Form::Student; }

double from_scale(Form form, double u) {
  return form == Form::Beta ? 1 / (1 + std::exp(-u)) : is_on_log_scale(form) ? std::exp(u) : u;
}

/// Roughly, on that scale.
double centre_of(const Law& law) {
  return !is_on_log_scale(law.form) ? law.a
                                    : std::clamp(std::log(law.a / law.b), -max_log, max_log) *
                                          (law.form == Form::InverseGamma ? -1 : 1);
}

double squared_width_of(const Law& law) {
  if (!is_on_log_scale(law.form)) return law.b;
  return std::min(1 / law.a + (law.form == Form::Beta ? 1 / law.b : 0), max_log);
}

/// A law at one point of that scale.
struct LawAtPoint {
  double below = 0;
  double density = 0;
};

LawAtPoint beta_at(double a, double b, double log_odds) {
  if (a == 0 || b == 0) return {a == 0 ? 1.0 : 0.0, 0};
  // The smaller of x and 1 - x is the one that keeps its precision.
  if (log_odds > 0) {
    const LawAtPoint mirrored = beta_at(b, a, -log_odds);
    return {1 - mirrored.below, mirrored.density};
  }
  const double x = 1 / (1 + std::exp(-log_odds));
  const double log_beta = std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b);
  return {boost::math::ibeta(a, b, x, Policy()),
          std::exp(a * std::log(x) + b * std::log1p(-x) - log_beta)};
}

LawAtPoint gamma_at(double shape, double log_x) {
  const double x = std::exp(std::min(log_x, max_log));
  return {x > 1e3 * (shape + 1) ? 1 : boost::math::gamma_p(shape, x, Policy()),
          std::exp(shape * log_x - x - std::lgamma(shape))};
}

LawAtPoint law_at(const Law& law, double u) {
  const auto& [form, a, b, c] = law;
  if (form == Form::Beta) return beta_at(a, b, u);
  if (form == Form::Gamma) return gamma_at(a, u + std::log(b));
  if (form == Form::InverseGamma) {
    const LawAtPoint inverse = gamma_at(a, std::log(b) - u);
    return {1 - inverse.below, inverse.density};
  }
  const double z = (u - a) / std::sqrt(b);
  if (form == Form::Normal) {
    return {std::erfc(-z / std::numbers::sqrt2) / 2,
            std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi * b)};
  }
  const double tail = beta_at(c / 2, 0.5, std::min(std::log(c / (z * z)), max_log)).below / 2;
  return {z < 0 ? tail : 1 - tail, std::exp(std::lgamma((c + 1) / 2) - std::lgamma(c / 2) -
                                            (c + 1) / 2 * std::log1p(z * z / c)) /
                                       std::sqrt(c * std::numbers::pi * b)};
}

}  // namespace

bool Law::is_proper() const {
  if (!std::isfinite(a + b + c)) return false;
  if (form == Form::Beta) return a >= 0 && b >= 0 && a + b > 0;
  return b > 0 && (form == Form::Normal || (form == Form::Student ? c : a) > 0);
}

void Mixture::add(const Law& law) {
  ++weight_;
  for (Part& part : std::span(parts_).first(std::min(parts_.size(), parts_searched))) {
    if (part.law == law) return void(++part.weight);
  }
  parts_.push_back({law, 1});
}

double Mixture::average(const auto& of_law) const {
  double total = 0;
  for (const auto& [law, weight] : parts_) total += weight * of_law(law);
  return total / weight_;
}

double Mixture::mean() const { return average(mean_of_law); }

double Mixture::deviation() const {
  const double centre = mean();
  return std::sqrt(average(
      [&](const Law& law) { return variance_of(law) + std::pow(mean_of_law(law) - centre, 2); }));
}

// Newton's method, within a bracket that it narrows.
double Mixture::quantile(double share) const {
  const Form form = parts_.at(0).law.form;
  if (form == Form::Beta && deviation() == 0) return mean();
  const double centre = average(centre_of);
  const double own_width = std::sqrt(average(squared_width_of));
  const double width = std::hypot(
      own_width,
      std::sqrt(average([&](const Law& law) { return std::pow(centre_of(law) - centre, 2); })));
  const double limit = is_on_log_scale(form) ? max_log : infinity;
  double low = -limit;
  double high = limit;
  double longest_step = 2 * width;
  // The logistic's quantile is near enough to the normal's to start from.
  double u = std::clamp(centre + width * 0.55 * std::log(share / (1 - share)), low, high);
  for (int step = 0; step < max_steps; ++step, longest_step *= 2) {
    LawAtPoint total;
    for (const auto& [law, weight] : parts_) {
      const auto [below, density] = law_at(law, u);
      total.below += weight / weight_ * below;
      total.density += weight / weight_ * density;
    }
    (total.below < share ? low : high) = u;
    // A step on the log of the tail is nearly exact where the tail is exponential.
    const double tail = share < 0.5 ? total.below : 1 - total.below;
    const double newton =
        (share < 0.5 ? 1 : -1) * std::log(std::min(share, 1 - share) / tail) * tail / total.density;
    if (std::abs(total.below - share) < 1e-5 && std::abs(newton) < width) {
      return from_scale(form, u + newton);
    }
    u +=
        std::abs(newton) < longest_step ? newton : std::copysign(longest_step, share - total.below);
    if (u <= low || u >= high) u = low / 2 + high / 2;
    if (high - low < 1e-7 * own_width || !std::isfinite(u)) break;
  }
  return from_scale(form, std::abs(u) > limit - 1 ? u * infinity : u);
}

}  // namespace gtm
