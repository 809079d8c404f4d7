// Each standard marginal against a numerical integral of its family's density and likelihood.
#include <cmath>

#include "compiler/analyse/analyse.hpp"
#include "compiler/model/evaluate.hpp"
#include "compiler/syntax/parse.hpp"
#include "tests/support/catch.hpp"

namespace gtm::test {
namespace {

/// For each statistic or part of a parameter: its one number, or its number for each member.
using Values = std::vector<std::vector<double>>;

/// The formulas of one parameter, at fixed statistics.
class Posterior {
 public:
  Posterior(const std::string& prior, const std::string& observation, Values statistics)
      : model_(analyse(parse({"integral.gtm",
                              "plate Kind = 3\np ~ " + prior + "\nobserve " + observation + "\n"}),
                       {}, read_source)),
        database_(model_, Dataset{{{}}, {}}),
        evaluate_(database_),
        statistics_(std::move(statistics)) {
    evaluate_.read_statistic = [this](const Expr& e) {
      const std::vector<double>& values = (e.is(Op::Point) ? point_ : statistics_).at(e.id());
      // The marginal leaves out the member at which it reads a statistic.
      const bool implied = e.operands().empty() && values.size() > 1;
      return values.at(evaluate_.position(implied ? parameter().values : e.operands()));
    };
  }

  double log_marginal() {
    return evaluate_(parameter().cell_term + sum(parameter().values, parameter().value_term));
  }

  double integrand(Values point) {
    point_ = std::move(point);
    const Expr missing = number(not_a_number);
    return std::exp(evaluate_(parameter().log_density.value_or(missing)) +
                    evaluate_(parameter().log_likelihood.value_or(missing)));
  }

 private:
  [[nodiscard]] const Parameter& parameter() const { return model_.parameters[0]; }

  Model model_;
  Database database_;
  Evaluator evaluate_;
  Values statistics_;
  Values point_;
};

/// The midpoint rule, which converges fast on what vanishes smoothly at both ends.
double integrate(double low, double high, const std::function<double(double)>& integrand) {
  constexpr int steps = 100;
  const double width = (high - low) / steps;
  double total = 0;
  for (int i = 0; i < steps; ++i) total += integrand(low + (i + 0.5) * width);
  return total * width;
}

void check_marginal(Posterior& posterior, double integral) {
  CHECK(std::abs(std::log(integral) - posterior.log_marginal()) < 1e-5);
}

TEST_CASE("the marginal of Beta is its integral") {
  Posterior beta("Beta(2.5, 0.7)", "true ~ Bernoulli(p)", {{3}, {5}});
  check_marginal(beta, integrate(0, 1, [&](double x) { return beta.integrand({{x}}); }));
}

TEST_CASE("the marginal of Gamma is its integral") {
  Posterior gamma("Gamma(1.5, 0.7)", "1 ~ Poisson(p)", {{3}, {8}});
  check_marginal(gamma, integrate(0, 15, [&](double x) { return gamma.integrand({{x}}); }));
}

TEST_CASE("the marginal of Dirichlet is its integral") {
  Posterior dirichlet("Dirichlet(Kind, [1.5, 3, 0.4])", "1 ~ Categorical(p)", {{3, 2, 5}, {10}});
  const auto over_second = [&](double x) {
    return integrate(0, 1 - x, [&](double y) { return dirichlet.integrand({{x, y, 1 - x - y}}); });
  };
  check_marginal(dirichlet, integrate(0, 1, over_second));
}

TEST_CASE("the marginal of NormalInverseGamma is its integral") {
  Posterior normal("NormalInverseGamma(0.5, 0.2, 2.5, 1.5)", "1 ~ Normal(p)", {{4}, {2.2}, {7.1}});
  const auto over_mean = [&](double log_variance) {
    const double variance = std::exp(log_variance);
    const double reach = 2 + 5 * std::sqrt(variance);
    return variance * integrate(-reach, reach, [&](double mean) {
             return normal.integrand({{mean}, {variance}});
           });
  };
  check_marginal(normal, integrate(-3, 6, over_mean));
}

}  // namespace
}  // namespace gtm::test
