// Compiled weights, draws and tallies against the reference evaluator.
#include "runtime/sample/start.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace gtm::test {
namespace {

/// Gives the rewrites that applied.
std::set<std::string> check_random_model(std::uint64_t seed) {
  Random random(seed);
  const auto toss = [&] { return random.below(2) == 0; };
  const ForcedChoices forced{.fold_pairs = seed % 4 != 0,
                             .product = toss(),
                             .overlap = toss(),
                             .sparse = toss(),
                             .summarise = toss(),
                             .list_rows = toss(),
                             .slack = toss() ? 1 : 0,
                             .delay = toss() ? 2 : 0};
  const Usage usage = toss() ? Usage::Sweeps : Usage::ParallelSweeps;
  return check_kernels(random_case(seed), make_lenient_planner(16 << (seed % 3), forced, usage),
                       30);
}

void check_random_models(std::uint64_t first, std::uint64_t count) {
  std::set<std::string> applied;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    applied.merge(check_random_model(seed));
  }
  for (const char* name : {"product", "overlap", "summarise", "list_rows", "fold_pairs", "shard"}) {
    CAPTURE(name);
    CHECK(applied.contains(name));
  }
}

TEST_CASE("kernels of the tiny cases match the reference") {
  for (const Case& written : tiny_cases()) check_kernels(written, make_plan, 2000);
}

TEST_CASE("pairs that are visited match the reference, as histograms do") {
  for (const char* name : {"gt", "blockstructures", "ratings"}) {
    CHECK_FALSE(Fixture(tiny_case(name)).chain(1).plan().joint.pairs.empty());
    check_kernels(tiny_case(name), planner_with(64, {.fold_pairs = false}), 500);
  }
}

TEST_CASE("a block of two whose powers would underflow is drawn by the dense kernel", "[slow]") {
  Case written = tiny_case("sbt", {{"K", "3"}, {"alpha", "0.3"}, {"beta", "0.01"}});
  for (int i = 0; i < 900; ++i) written.tables["words"] += "a,steel\n";
  check_kernels(written, planner_with(64, {.product = true}), 50);
  check_kernels(written, planner_with(64, {.overlap = true}), 50);
}

TEST_CASE("kernels match the reference on both sides of every vector width", "[slow]") {
  for (const int bytes : {16, 32, 64}) {
    for (const int size : {1, 4, 7, 8, 9, 16, 17, 33, 130}) {
      const std::vector<Setting> settings = {{"K", std::to_string(size)}, {"alpha", "0.4"}};
      check_kernels(tiny_case("lda", settings), planner_with(bytes), 50);
      if (size % 2 == 1) {
        check_kernels(tiny_case(size < 30 ? "sb" : "hmm", settings), planner_with(bytes), 50);
      }
      if (size % 8 == 1) check_kernels(tiny_case("unigrams", settings), planner_with(bytes), 50);
    }
  }
}

TEST_CASE("extreme priors move a kernel to wider arithmetic") {
  const auto arithmetic = [](const std::string& prior) {
    Fixture fixture(tiny_case("hmm", {{"alpha", prior}, {"beta", prior}}));
    check_kernels(fixture, 50);
    return fixture.chain(1).plan().kernels[0].arithmetic;
  };
  CHECK(arithmetic("0.1") == Kernel::Arithmetic::Single);
  CHECK(arithmetic("1e-12") == Kernel::Arithmetic::Double);
  CHECK(arithmetic("1e-100") == Kernel::Arithmetic::Logs);
}

TEST_CASE("counts beyond 32 bits and beyond the tables stay exact") {
  Case written = tiny_case("infinite relational");
  written.tables["flows"] =
      "source,target,amount\na,b,3000000000\nb,a,2999999000\nc,c,200000\nb,c,1\n";
  Fixture fixture(written);
  Chain chain = fixture.chain(1);
  Random random(1);
  CHECK(recount_error(chain, random, 20) < 1e-3);
  // Terms of 1e11 cancel, so this is the precision of a double.
  CHECK(weight_error(chain, random) < 1e-3);
}

TEST_CASE("the lowest and highest uniforms pick a candidate of positive weight") {
  for (const ForcedChoices& forced :
       {ForcedChoices{}, {.overlap = true}, {.sparse = true}, {.shortlist = true}}) {
    Fixture fixture(tiny_case("authors"), planner_with(64, forced));
    Chain chain = fixture.chain(1);
    for (const double uniform : {0.0, std::nextafter(1.0, 0.0)}) {
      std::vector<double> uniforms(chain.plan().kernels[0].units, uniform);
      chain.resample(0, 0, uniforms);
      // The first and last authors wrote none of these tokens.
      for (const std::int32_t author : chain.latent(0)) CHECK((author == 1 || author == 2));
    }
  }
}

TEST_CASE("the probability of a value is its full conditional, in blocks and open plates too") {
  for (const char* name : {"lda", "two-stage", "sbt", "infsbt", "gaussians"}) {
    Fixture fixture(tiny_case(name));
    for (std::uint64_t seed = 0; seed < 30; ++seed) {
      INFO(name << ", seed " << seed);
      Chain chain = fixture.chain(seed, 9);
      chain.set_state(renumbered(fixture.model, chain.state()));
      CHECK(probability_error(chain) < weight_tolerance);
    }
  }
}

TEST_CASE("an open plate outgrows its room") {
  Case written = tiny_case("gaussians");
  written.model.replace(written.model.find("0.8"), 3, "900");
  for (int i = 0; i < 60; ++i) written.tables["points"] += std::to_string(i % 7) + "\n";
  Fixture fixture(written);
  Chain chain = fixture.chain(1, 1);
  Random random(1);
  CHECK(recount_error(chain, random, 20) < 1e-8);
  CHECK(chain.size(chain.plan().joint.open_plates[0]) > 40);
  CHECK(weight_error(chain, random) < weight_tolerance);
}

TEST_CASE("random models match the reference, first half", "[slow]") { check_random_models(0, 40); }
TEST_CASE("random models match the reference, second half", "[slow]") {
  check_random_models(40, 40);
}
TEST_CASE("a latent indexed by itself is exact in delayed moves and beside summaries", "[slow]") {
  CHECK(check_random_model(847).contains("delay"));
  CHECK(check_random_model(875).contains("summarise"));
}
TEST_CASE("many more random models match the reference", "[.long]") {
  check_random_models(80, 1000);
}

}  // namespace
}  // namespace gtm::test
