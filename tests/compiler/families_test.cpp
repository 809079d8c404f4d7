// The standard library against textbook predictive probabilities, multiplied draw by draw. This is
// the one place outside stdlib/ that knows any family's formula.
#include <cmath>
#include <numbers>

#include "compiler/model/reference.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixture.hpp"

namespace gtm::test {
namespace {

void check_probability(const std::string& model, const std::string& rows, double expected,
                       const std::vector<Codes>& latents = {}) {
  Fixture fixture({"family", model, {}, {{"rows", rows}}});
  Chain chain = fixture.chain(1);
  State state = chain.state();
  state.latents = latents;
  chain.set_state(state);
  CHECK(std::abs(reference_log_joint(fixture.database, state) - std::log(expected)) < 1e-12);
  CHECK(std::abs(chain.log_joint() - std::log(expected)) < 1e-12);
}

std::string observing(const std::string& columns, const std::string& prior,
                      const std::string& distribution) {
  return "plate Kind = 3\ndata rows(" + columns + ")\np ~ " + prior +
         "\nfor n in rows { observe n.y ~ " + distribution + " }\n";
}

TEST_CASE("Dirichlet-Categorical is a Polya urn") {
  check_probability(observing("y: Kind", "Dirichlet(Kind, [1, 2, 0.5])", "Categorical(p)"),
                    "y\n2\n2\n3\n", 2 / 3.5 * 3 / 4.5 * 0.5 / 5.5);
}

TEST_CASE("Beta-Bernoulli counts true with its first argument") {
  check_probability(observing("y: bool", "Beta(2, 0.5)", "Bernoulli(p)"), "y\ntrue\nfalse\ntrue\n",
                    2 / 2.5 * 0.5 / 3.5 * 3 / 4.5);
}

TEST_CASE("Beta-Binomial has its coefficient") {
  check_probability(observing("y: int, trials: int", "Beta(2, 0.5)", "Binomial(n.trials, p)"),
                    "y,trials\n2,3\n0,1\n", 3 * (2 / 2.5 * 3 / 3.5 * 0.5 / 4.5) * (1.5 / 5.5));
}

TEST_CASE("Gamma-Poisson is negative binomial") {
  const auto predictive = [](double y, double shape, double rate) {
    return std::tgamma(shape + y) / (std::tgamma(shape) * std::tgamma(y + 1)) *
           std::pow(rate / (rate + 1), shape) / std::pow(rate + 1, y);
  };
  check_probability(observing("y: int", "Gamma(1.5, 0.7)", "Poisson(p)"), "y\n4\n0\n",
                    predictive(4, 1.5, 0.7) * predictive(0, 5.5, 1.7));
}

TEST_CASE("NormalInverseGamma-Normal is Student's t") {
  double mean = 0.5;
  double kappa = 0.2;
  double shape = 2;
  double scale = 1.5;
  double expected = 1;
  for (const double y : {-1.9, 0.3, 2.4}) {
    const double spread = 2 * scale * (kappa + 1) / kappa;
    expected *= std::tgamma(shape + 0.5) / std::tgamma(shape) /
                std::sqrt(std::numbers::pi * spread) *
                std::pow(1 + (y - mean) * (y - mean) / spread, -shape - 0.5);
    scale += kappa * (y - mean) * (y - mean) / (2 * (kappa + 1));
    mean = (kappa * mean + y) / (kappa + 1);
    kappa += 1;
    shape += 0.5;
  }
  check_probability(observing("y: real", "NormalInverseGamma(0.5, 0.2, 2, 1.5)", "Normal(p)"),
                    "y\n-1.9\n0.3\n2.4\n", expected);
}

TEST_CASE("Uniform and Empirical are proportions") {
  check_probability(R"(plate Kind = 3
data rows(y: Kind)
for n in rows { count seen[n.y] }
observe 1 ~ Uniform(Kind)
observe 2 ~ Empirical(seen, 0.5)
observe 3 ~ Empirical(seen, 0)
)",
                    "y\n2\n2\n3\n", 1 / 3.0 * 2.5 / 4.5 * 1 / 3.0);
}

TEST_CASE("CRP seats customers in turn") {
  check_probability(
      "plate Table open\ndata rows(y: int)\np ~ CRP(Table, 0.8)\n"
      "for n in rows { z[n] ~ Categorical(p) }\n",
      "y\n1\n1\n1\n1\n", 1 / 1.8 * 0.8 / 2.8 * 2 / 3.8, {{0, 0, 1, 0}});
}

TEST_CASE("CRP2 is equation 10") {
  const double alpha = 0.4;
  const double eta = 1.7;
  check_probability(
      "plate Role open\ndata rows(y: int)\np ~ CRP2(Role, 0.4, 1.7)\n"
      "for n in rows { (a[n], b[n]) ~ Categorical(p) }\n",
      "y\n1\n1\n1\n",
      alpha * (alpha + 1) * alpha / (eta * (eta + 1) * (eta + 2)) * std::pow(eta / alpha, 3) /
          (1 * 3 * 5),
      {{0, 0, 2}, {1, 1, 2}});
}

}  // namespace
}  // namespace gtm::test
