// Sampled params against posterior moments found by quadrature.
#include <cmath>
#include <utility>

#include "compiler/model/reference.hpp"
#include "runtime/sample/advance.hpp"
#include "runtime/sample/param_histogram.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace gtm::test {
namespace {

/// The mean log of each element of param 0, over every state of a model with one small latent.
std::vector<double> exact_mean_logs(const Database& database, State state) {
  constexpr int points = 60;
  const std::size_t elements = state.params[0].size();
  std::vector<double> sums(elements);
  double total = 0;
  const std::size_t bits = state.latents.empty() ? 0 : state.latents[0].size();
  for (int node = 0; node < std::pow(points, elements); ++node) {
    double log_jacobian = 0;
    for (int i = 0, rest = node; std::cmp_less(i, elements); ++i, rest /= points) {
      state.params[0][i] = std::exp(-7 + 10.0 * (rest % points + 0.5) / points);
      log_jacobian += std::log(state.params[0][i]);
    }
    for (int values = 0; values < 1 << bits; ++values) {
      for (std::size_t i = 0; i < bits; ++i) state.latents[0][i] = values >> i & 1;
      const double weight = std::exp(reference_log_joint(database, state) + log_jacobian);
      if (std::isnan(weight)) continue;
      total += weight;
      for (std::size_t i = 0; i < elements; ++i) sums[i] += weight * std::log(state.params[0][i]);
    }
  }
  for (double& sum : sums) sum /= total;
  return sums;
}

void check_mean_logs(const Case& written) {
  constexpr int steps = 30'000;
  Fixture fixture(written);
  Chain chain = fixture.chain(1);
  const std::vector<double> expected = exact_mean_logs(fixture.database, chain.state());
  std::vector<double> means(expected.size());
  Random random(3);
  for (int step = 0; step < steps; ++step) {
    advance(chain, random);
    for (std::size_t i = 0; i < means.size(); ++i) means[i] += std::log(chain.param(0)[i]) / steps;
  }
  for (std::size_t i = 0; i < means.size(); ++i) CHECK(std::abs(means[i] - expected[i]) < 0.02);
}

TEST_CASE("a sampled list is learned element by element", "[slow]") {
  check_mean_logs({"list",
                   R"(param alpha = [1, 1] ~ Gamma(2, 1)
plate Kind = 2
data rows(kind: Kind)
theta ~ Dirichlet(Kind, alpha)
for k in Kind { answer[k] ~ Dirichlet(Kind, [3, 0.2]) }
for n in rows { observe n.kind ~ Categorical(theta) }
z ~ Categorical(theta)
observe 2 ~ Categorical(answer[z])
)",
                   {},
                   {{"rows", "kind\n1\n1\n1\n1\n1\n1\n"}}});
}

TEST_CASE("a param is sampled along with latents", "[slow]") {
  check_mean_logs({"shared",
                   R"(param beta = 1 ~ Gamma(2, 2)
plate Topic = 2
plate Doc, Word
data tokens(doc: Doc, word: Word)
for k in Topic { phi[k] ~ Dirichlet(Word, beta) }
for d in Doc { theta[d] ~ Dirichlet(Topic, 2 * beta) }
for n in tokens {
  z[n] ~ Categorical(theta[n.doc])
  observe n.word ~ Categorical(phi[z[n]])
}
)",
                   {},
                   tiny_case("lda").tables});
}

TEST_CASE("the centre of a normal family is sampled") {
  check_mean_logs({"centre",
                   R"(param centre = 1 ~ Gamma(2, 1)
data points(value: real)
p ~ NormalInverseGamma(centre, 2, 3, 1)
for n in points { observe n.value ~ Normal(p) }
)",
                   {},
                   {{"points", "value\n3.1\n2.2\n4\n"}}});
}

TEST_CASE("a list that a distribution without a family reads is sampled", "[slow]") {
  check_mean_logs(
      {"rates",
       R"(distribution Wait(rate: real) gives y: real { log_base = log(rate) - rate * y }
plate Queue = 2
param rate[Queue] = 1 ~ Gamma(2, 1)
data waits(queue: Queue, minutes: real)
for n in waits { observe n.minutes ~ Wait(rate[n.queue]) }
)",
       {},
       {{"waits", "queue,minutes\n1,0.5\n2,3\n1,0.5\n2,1.5\n1,0.2\n"}}});
}

TEST_CASE("a param that a statistic reads is sampled, with a recount for each density") {
  const Case written{"exposure",
                     R"(family Rate(shape: real, rate: real) {
  stat time: real, events: int
  distribution Events(p: parameter, exposure: real) gives y: int {
    time += exposure
    events += y
    log_base = y * log(exposure) - log_gamma(y + 1)
  }
  log_marginal = log_rising(shape, events) + shape * log(rate) - (shape + events) * log(rate + time)
}
param scale = 1 ~ Gamma(2, 1)
data visits(total: int)
p ~ Rate(3, 2)
for n in visits { observe n.total ~ Events(p, scale) }
)",
                     {},
                     {{"visits", "total\n3\n5\n2\n"}}};
  REQUIRE(Fixture(written).chain(1).plan().param_updates.at(0).recounts_for_each_density);
  check_mean_logs(written);
}

TEST_CASE("the histograms of a param's terms give the changes in the reference's joint") {
  const std::string tokens = random_rows("doc,word", 3000, 60, 200);
  std::vector<Case> cases = {
      {"pachinko", "pachinko", {{"S", "3"}, {"K", "5"}}, {{"tokens", tokens}}}};
  for (const char* concentration : {"alpha[k]", "alpha[k] + alpha[1] * (k == 2)",
                                    "beta * alpha[k] * (1 + has(tokens, d, _))"}) {
    cases.push_back({concentration,
                     fmt::format(R"(plate Topic = 4
param alpha[Topic] = 0.3 ~ Gamma(2, 1)
param beta = 0.5 ~ Gamma(2, 1)
plate Doc, Word
data tokens(doc: Doc, word: Word)
for k in Topic {{ phi[k] ~ Dirichlet(Word, beta) }}
for d in Doc {{ theta[d] ~ Dirichlet(k in Topic, {}) }}
for n in tokens {{
  z[n] ~ Categorical(theta[n.doc])
  observe n.word ~ Categorical(phi[z[n]])
}}
)",
                                 concentration),
                     {},
                     {{"tokens", tokens}}});
  }
  for (const Case& written : cases) {
    INFO(written.name);
    Fixture fixture(written);
    Chain chain = fixture.chain(1);
    Evaluator evaluate(fixture.database);
    for (const auto& [id, update] : chain.plan().param_updates) {
      for (std::int64_t element = 0; element < std::ssize(chain.param(id)); ++element) {
        std::vector<double> gaps;
        for (const double value : {1.7, 0.2 + 0.1 * static_cast<double>(element)}) {
          chain.set_param(id, element, value);
          double density = evaluate_log_prior(evaluate, update.log_prior, value);
          for (const int term : update.terms) {
            density += ParamHistogram(chain, term).compute_log_density(element);
          }
          gaps.push_back(density - reference_log_joint(fixture.database, chain.state()));
        }
        CHECK(std::abs(gaps[0] - gaps[1]) < 1e-7);
      }
    }
  }
}

TEST_CASE("a sampled param keeps to what the families require", "[slow]") {
  check_mean_logs({"share",
                   R"(param share = 0.5 ~ Beta(2, 3)
data flips(heads: bool)
p ~ Beta(4 * share, 4 * (1 - share))
for n in flips { observe n.heads ~ Bernoulli(p) }
)",
                   {},
                   {{"flips", "heads\n1\n0\n0\n1\n1\n"}}});
}

TEST_CASE("a restaurant with learned params and tiny priors stays finite", "[slow]") {
  Fixture fixture({"tiny priors",
                   R"(param alpha = 1e-8 ~ Gamma(0.05, 1)
param beta = 1e-8 ~ Gamma(0.05, 1)
plate Topic open
plate Doc, Word
data tokens(doc: Doc, word: Word)
pi ~ CRP(Topic, alpha)
for k in Topic { phi[k] ~ Dirichlet(Word, beta) }
for n in tokens {
  z[n] ~ Categorical(pi)
  observe n.word ~ Categorical(phi[z[n]])
}
)",
                   {},
                   tiny_case("lda").tables});
  Chain chain = fixture.chain(1);
  Random random(1);
  double worst = 0;
  for (int step = 1; step <= 100'000; ++step) {
    advance(chain, random);
    const double gap =
        step % 500 == 0
            ? std::abs(chain.log_joint() - reference_log_joint(fixture.database, chain.state()))
            : 0;
    worst = gap < worst ? worst : gap;
  }
  CHECK(worst < 1e-8);
}

}  // namespace
}  // namespace gtm::test
