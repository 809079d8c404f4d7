// Moves beyond the sweep, and warm-up.
#include <fmt/core.h>

#include "runtime/sample/split_merge.hpp"
#include "runtime/sample/warmup.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace gtm::test {
namespace {

TEST_CASE("split and merge alone, with no sweeps, leave the posterior invariant", "[slow]") {
  for (const char* name : {"gaussians", "infinite relational", "infsbt"}) {
    INFO(name);
    Fixture fixture(tiny_case(name));
    Chain chain = fixture.chain(1);
    const auto several_moves = [&](Random& random) {
      for (int i = 0; i < 20; ++i) split_or_merge(chain, 0, random);
    };
    CHECK(frequency_error(chain, 40'000, several_moves) < frequency_tolerance);
  }
}

TEST_CASE("warm-up finds the number of clusters from below and from above") {
  Case written{"documents",
               R"(plate Topic open
plate Doc, Word
data tokens(doc: Doc, word: Word)
pi ~ CRP(Topic, 0.1)
for k in Topic { phi[k] ~ Dirichlet(Word, 0.5) }
for d in Doc { topic[d] ~ Categorical(pi) }
for n in tokens { observe n.word ~ Categorical(phi[topic[n.doc]]) }
)",
               {},
               {{"tokens", "doc,word\n"}}};
  Random random(1);
  for (int token = 0; token < 3000; ++token) {
    written.tables["tokens"] +=
        fmt::format("{},{}\n", token / 30, token / 30 % 5 * 8L + random.below(10));
  }
  Fixture fixture(written);
  for (const int start : {1, 60}) {
    Chain chain = fixture.chain(1, start);
    SearchPosition position;
    warm_up(chain, 400, {}, Random(2), position, [] {});
    CHECK(chain.size(chain.plan().joint.open_plates[0]) == 5);
  }
}

TEST_CASE(
    "annealing finds topics that freeze plain Gibbs sampling, in the sweeps that it is given") {
  constexpr int topics = 8;
  Case written = tiny_case("unigrams", {{"K", std::to_string(topics)}, {"eta", "0.1"}});
  written.tables["tokens"] = "doc,word\n";
  Random random(1);
  for (int token = 0; token < 16'000; ++token) {
    written.tables["tokens"] +=
        fmt::format("{},{}\n", token / 200, token / 200 % topics * 40L + random.below(160));
  }
  Fixture fixture(written);
  Chain truth = fixture.chain(1);
  State state = truth.state();
  for (int doc = 0; doc < std::ssize(state.latents[0]); ++doc) state.latents[0][doc] = doc % topics;
  truth.set_state(state);

  int stuck = 0;
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    Chain plain = fixture.chain(seed);
    for (int sweep = 0; sweep < 100; ++sweep) plain.sweep(random);
    stuck += plain.log_joint() < truth.log_joint() - 100 ? 1 : 0;

    Chain annealed = fixture.chain(seed);
    int sweeps = 0;
    SearchPosition position;
    warm_up(annealed, 600, {}, Random(seed), position, [&] { ++sweeps; });
    CHECK(sweeps == 600);
    CHECK(annealed.log_joint() > truth.log_joint() - 1e-6);
  }
  CHECK(stuck >= 3);
}

}  // namespace
}  // namespace gtm::test
