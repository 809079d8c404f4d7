#include "runtime/posterior/conditional_laws.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "compiler/analyse/families.hpp"
#include "runtime/results/index_columns.hpp"
#include "runtime/sample/tally_reader.hpp"

namespace gtm {
namespace {

using Form = Law::Form;

/// The terms that mention the parameter. The rest are constants, which would only cost precision.
Expr varying_terms(const Expr& formula, const Exprs& values) {
  Exprs terms = {0};
  for (const auto& [sign, term] : written_terms(formula)) {
    if (!mentions(term, Op::Point)) continue;
    const bool is_over_values =
        term.is(Op::Sum) &&
        std::ranges::equal(scope_of(term).variables, values, {}, &Expr::type, &Expr::type);
    const Expr own =
        is_over_values
            ? varying_terms(substitute(term[1], pair_up(scope_of(term).variables, values)), {})
            : term;
    terms.push_back(sign > 0 ? own : -own);
  }
  return make(Op::Add, terms);
}

/// Of a function that is c + a f(x) + b g(x), by its values at three points.
std::array<double, 2> coefficients(const auto& function, std::array<double, 3> at, const auto& f,
                                   const auto& g) {
  const auto rises = [&](const auto& of) {
    const double base = of(at[0]);
    return std::array{of(at[1]) - base, of(at[2]) - base};
  };
  const auto [y, u, v] = std::tuple(rises(function), rises(f), rises(g));
  const double determinant = u[0] * v[1] - u[1] * v[0];
  return {(y[0] * v[1] - y[1] * v[0]) / determinant, (u[0] * y[1] - u[1] * y[0]) / determinant};
}

double log_of(double x) { return std::log(x); }

/// Less its constant.
double log_density(const Law& law, double x) {
  const auto& [form, a, b, c] = law;
  switch (form) {
    case Form::Beta: return (a - 1) * std::log(x) + (b - 1) * std::log1p(-x);
    case Form::Gamma: return (a - 1) * std::log(x) - b * x;
    case Form::InverseGamma: return -(a + 1) * std::log(x) - b / x;
    default: return -(x - a) * (x - a) / (2 * b);
  }
}

/// Whether two functions differ only by a constant.
bool have_one_shape(const auto& first, const auto& second, const auto& points) {
  const double a = first(points[0]);
  const double b = second(points[0]);
  return std::ranges::all_of(points, [&](const auto& point) {
    const double rise = first(point) - a;
    return std::abs(rise - (second(point) - b)) < 1e-6 * (1 + std::abs(rise)) + 1e-12 * std::abs(a);
  });
}

}  // namespace

ConditionalLaws::ConditionalLaws(const Chain& chain, const State& params, int parameter)
    : chain_(chain),
      id_(parameter),
      parameter_(chain.model().parameters[parameter]),
      evaluate_(chain.database(), &params),
      axes_(parameter_.indices) {
  if (!parameter_.log_density || !parameter_.log_likelihood) return;
  const Expr whole = *parameter_.log_density + *parameter_.log_likelihood;
  const Exprs points = collect(whole, [](const Expr& e) { return e.is(Op::Point) && e.id() >= 0; });
  for (const Expr& point : points) {
    parts_.resize(std::max<std::size_t>(parts_.size(), point.id() + 1));
    parts_[point.id()] = point.name();
    if (!point.operands().empty()) shape_ = Shape::Simplex;
  }
  const bool is_vector = shape_ == Shape::Simplex;
  if (is_vector) axes_ = concat(axes_, parameter_.values);
  formula_ = varying_terms(whole, is_vector ? parameter_.values : Exprs{});

  Exprs statistics;
  for (int i = 0; i < std::ssize(parameter_.statistics); ++i) {
    const Statistic& statistic = parameter_.statistics[i];
    statistics.push_back(in_tallies(chain.model(), chain.plan().joint, parameter,
                                    named(Op::Field, i, statistic.type, statistic.name)));
  }
  const auto is_elsewhere = [&](const Expr& e) {
    return (e.is(Op::Point) || e.is(Op::Field)) && !e.operands().empty() &&
           (!is_vector || e.operands() != parameter_.values);
  };
  if (mentions(formula_, is_elsewhere) || parts_.size() > (is_vector ? 1 : 2)) parts_.clear();
  formula_ = replace(formula_, [&](const Expr& e) {
    return e.is(Op::Field) ? std::optional(statistics[e.id()]) : std::nullopt;
  });
  evaluate_.read_statistic = [this](const Expr& read) {
    return read.is(Op::Point) ? point_.at(read.id()) : read_tally(chain_, evaluate_, read);
  };
}

void ConditionalLaws::bind(std::span<const std::int64_t> cell) {
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const Expr& axis = axes_[i];
    if (!axis.is(Op::Pair)) {
      evaluate_.bind(axis, static_cast<double>(cell[i]));
      continue;
    }
    const Type type = axis.type();
    const auto halves =
        type.kind == Kind::MemberPair
            ? members_of_pair(cell[i])
            : std::array<std::int64_t, 2>{chain_.database().halves(type)[0][cell[i]],
                                          chain_.database().halves(type)[1][cell[i]]};
    for (const int half : {0, 1}) evaluate_.bind(axis[half], static_cast<double>(halves.at(half)));
  }
}

double ConditionalLaws::log_posterior(double first, double second) {
  point_ = {first, second};
  return evaluate_(formula_);
}

bool ConditionalLaws::is_defined_at(double x) {
  // A count of 0 hides a logarithm from the formula's value, but it still bounds the support.
  const auto is_log = [](const Expr& e) { return e.is(Op::Log) && mentions(e, Op::Point); };
  return !std::isnan(log_posterior(x)) &&
         std::ranges::none_of(collect(formula_, is_log),
                              [&](const Expr& e) { return std::isnan(evaluate_(e)); });
}

double ConditionalLaws::first_estimate() {
  const std::vector<PlannedEstimate>& estimates = chain_.plan().estimates;
  const auto first = std::ranges::find(estimates, id_, &PlannedEstimate::parameter);
  return first != estimates.end() && first->indices == axes_ ? evaluate_(first->formula) : 0;
}

// These two fit again, since points far from the bulk lose one coefficient in the other's rounding.

Law ConditionalLaws::positive_law(Form form, const auto& function) {
  const bool is_inverse = form == Form::InverseGamma;
  Law law{form};
  double scale = 1;
  for (int round = 0; round < 3; ++round) {
    const auto [of_log, of_power] = coefficients(function, {scale, 2 * scale, 4 * scale}, log_of,
                                                 [&](double x) { return is_inverse ? 1 / x : x; });
    law = {form, is_inverse ? -of_log - 1 : of_log + 1, -of_power};
    const double bulk = std::pow(std::abs(law.b) / (std::abs(law.a) + 1), is_inverse ? 1 : -1);
    if (bulk > scale / 100 && bulk < scale * 100) break;
    scale = std::clamp(bulk, scale * 1e-15, scale * 1e15);
  }
  return law;
}

Law ConditionalLaws::normal_law(double variance) {
  Law law{Form::Normal, first_estimate()};
  double step = 1 + std::abs(law.a) / 1000;
  for (int round = 0; round < 2; ++round, step = std::sqrt(law.b)) {
    const auto [slope, curve] =
        coefficients([&](double z) { return log_posterior(law.a + z * step, variance); },
                     {0, -1, 1}, std::identity(), [](double z) { return z * z; });
    law = {Form::Normal, law.a - step * slope / (2 * curve), -step * step / (2 * curve)};
  }
  return law;
}

double ConditionalLaws::concentration() {
  return log_posterior(std::numbers::e) - log_posterior(1) + 1;
}

double ConditionalLaws::summed_concentration() {
  double total = 0;
  evaluate_.for_each(parameter_.values, [&] { total += concentration(); });
  return total;
}

std::array<Law, 2> ConditionalLaws::fit() {
  const auto of_one = [&](double x) { return log_posterior(x); };
  switch (shape_) {
    case Shape::Beta: {
      const auto [a, b] =
          coefficients(of_one, {0.5, 0.25, 0.75}, log_of, [](double x) { return std::log1p(-x); });
      return {Law{Form::Beta, a + 1, b + 1}};
    }
    case Shape::Gamma: return {positive_law(Form::Gamma, of_one)};
    case Shape::InverseGamma: return {positive_law(Form::InverseGamma, of_one)};
    case Shape::Normal: return {normal_law(0)};
    case Shape::MeanAndVariance: {
      const auto fit_variance = [&](double mean) {
        return positive_law(Form::InverseGamma, [&](double x) { return log_posterior(mean, x); });
      };
      // The centre is lost in rounding unless it is fitted at a variance of the right scale.
      const Law rough_variance = fit_variance(first_estimate());
      Law variance = fit_variance(normal_law(rough_variance.b / rough_variance.a).a);
      // Integrating out the mean takes away its factor of 1 / sqrt(variance).
      variance.a -= 0.5;
      const Law mean = normal_law(variance.b / variance.a);
      return {Law{Form::Student, mean.a, mean.b, 2 * variance.a}, variance};
    }
    default: {
      const double own = concentration();
      if (own == 0) return {Law{Form::Beta, 0, 1}};
      const double total = estimate_is_share_ ? own / first_estimate() : summed_concentration();
      return {Law{Form::Beta, own, total - own > 1e-12 * total ? total - own : 0}};
    }
  }
}

bool ConditionalLaws::fits() {
  const std::array<Law, 2> found = fit();
  const Law& law = found[0];
  if (!law.is_proper()) return false;
  if (shape_ == Shape::MeanAndVariance) {
    const Law& variance = found[1];
    const double usual = variance.b / variance.a;
    using Point = std::array<double, 2>;
    std::vector<Point> points;
    for (const auto [z, times] : {Point{0, 1}, Point{2, 0.3}, Point{-3, 7}, Point{5, 1.7}}) {
      points.push_back({law.a + z * std::sqrt(law.b), times * usual});
    }
    const auto expected = [&](Point at) {
      return log_density(variance, at[1]) - std::log(at[1]) / 2 +
             log_density({Form::Normal, law.a, law.b * at[1] / usual}, at[0]);
    };
    return variance.is_proper() &&
           have_one_shape([&](Point at) { return log_posterior(at[0], at[1]); }, expected, points);
  }
  std::array points = {0.5, 0.01, 0.37, 0.99};
  for (double& x : points) {
    if (shape_ == Shape::Normal) x = law.a + (x - 0.5) * 10 * std::sqrt(law.b);
    if (shape_ == Shape::Gamma) x *= 10 * (law.a + 1) / law.b;
    if (shape_ == Shape::InverseGamma) x *= 10 * law.b / (law.a + 1);
  }
  return have_one_shape([&](double x) { return log_posterior(x); },
                        [&](double x) { return log_density(law, x); }, points);
}

bool ConditionalLaws::identify(std::span<const std::int64_t> cell) {
  if (parts_.empty()) return false;
  bind(cell);
  if (shape_ == Shape::Simplex) {
    const double own = concentration();
    const double estimate = first_estimate();
    const bool is_power = have_one_shape([&](double x) { return log_posterior(x); },
                                         [&](double x) { return (own - 1) * std::log(x); },
                                         std::array{0.5, 0.01, 0.9});
    estimate_is_share_ = own > 0 && std::abs(estimate * summed_concentration() - own) < 1e-9 * own;
    return is_power;
  }
  if (parts_.size() == 2) {
    shape_ = Shape::MeanAndVariance;
    return fits();
  }
  // The support is where the formula is defined.
  const std::vector<Shape> shapes = !is_defined_at(2) ? std::vector{Shape::Beta}
                                    : !is_defined_at(-1)
                                        ? std::vector{Shape::Gamma, Shape::InverseGamma}
                                        : std::vector{Shape::Normal, Shape::Gamma};
  return std::ranges::any_of(shapes, [&](Shape shape) {
    shape_ = shape;
    return fits();
  });
}

std::array<Law, 2> ConditionalLaws::laws(std::span<const std::int64_t> cell) {
  bind(cell);
  return fit();
}

}  // namespace gtm
