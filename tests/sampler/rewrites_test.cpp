// Each rewrite and schedule, forced onto data so small that the planner would not choose it.
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace gtm::test {
namespace {

using Applies = std::function<bool(const Plan&)>;

template <class Member>
Applies some_kernel_has(Member member) {
  return [=](const Plan& plan) {
    return std::ranges::any_of(plan.kernels,
                               [&](const Kernel& kernel) { return (kernel.*member).has_value(); });
  };
}

bool is_sharded(const Plan& plan) {
  return std::ranges::any_of(plan.parallel,
                             [](const Parallelism& block) { return block.sharding.has_value(); });
}

std::vector<Case> cases_to_force() {
  std::vector<Case> cases = tiny_cases();
  // Enough tokens for the stretches of a sweep to interleave, in no order of documents.
  cases.push_back(tiny_case("lda", {{"K", "2"}, {"alpha", "0.4"}, {"beta", "0.2"}}));
  cases.back().name = "shuffled lda";
  cases.back().tables["tokens"] +=
      "a,tax\nb,law\nc,war\nb,law\nc,war\na,tax\nc,tax\nb,law\na,tax\nc,war\nb,law\n";
  return cases;
}

/// Checks every case that the rewrite applies to, which must include those `expected`.
void check_rewrite(const Programs::Planner& planner, const Applies& applies,
                   std::set<std::string> expected) {
  for (const Case& written : cases_to_force()) {
    INFO(written.name);
    Fixture fixture(written, planner);
    const Chain chain = fixture.chain(1);
    if (!applies(chain.plan())) continue;
    expected.erase(written.name);
    // Given its auxiliary draws a tiny parallel chain moves little, so most states are skipped.
    check_exact(fixture, 300, is_sharded(chain.plan()) ? 4 : 1);
  }
  CHECK(expected == std::set<std::string>{});
}

TEST_CASE("products are exact", "[slow]") {
  check_rewrite(make_lenient_planner(64, {.product = true}), some_kernel_has(&Kernel::product),
                {"sb", "sbt", "revsbt", "infsbt", "infsbt-normalised", "gaussians"});
}

TEST_CASE("overlapped sweeps are exact", "[slow]") {
  check_rewrite(make_lenient_planner(64, {.overlap = true}), some_kernel_has(&Kernel::overlap),
                {"lda", "hmm", "sbt", "revsbt", "infsbt", "background", "gaussians"});
}

TEST_CASE("overlapped sweeps are exact with loose limits, on narrow vectors", "[slow]") {
  check_rewrite(make_lenient_planner(16, {.overlap = true, .slack = 1}),
                some_kernel_has(&Kernel::overlap),
                {"shuffled lda", "hmm", "sbt", "infsbt-normalised"});
}

TEST_CASE("delayed moves are exact", "[slow]") {
  const Applies delays = [](const Plan& plan) {
    return std::ranges::any_of(
        plan.kernels, [](const Kernel& kernel) { return !kernel.updates.delayed.empty(); });
  };
  check_rewrite(make_lenient_planner(64, {.overlap = true, .delay = 2}), delays,
                {"shuffled lda", "hmm", "second order", "background", "sbt", "infsbt"});
}

TEST_CASE("a move whose cell depends on a loop variable is not delayed") {
  const Case written{"pair key",
                     "plate A = 3\n"
                     "pi ~ Dirichlet(A, 1)\n"
                     "for {g, h} in A { p[{g, h}] ~ Dirichlet(A, 0.5) }\n"
                     "for g in A { x[g] ~ Categorical(pi) }\n"
                     "for g in A { y[g] ~ Categorical(p[{g, x[g]}]) }\n"};
  check_exact(written, make_lenient_planner(64, {.overlap = true, .delay = 2}));
}

TEST_CASE("sparse sweeps are exact", "[slow]") {
  check_rewrite(make_lenient_planner(32, {.sparse = true}), some_kernel_has(&Kernel::sparse),
                {"lda", "shuffled lda", "sbt"});
}

TEST_CASE("summaries of rows are exact", "[slow]") {
  const Applies has_summary = [](const Plan& plan) {
    return std::ranges::count(plan.joint.tallies, Tally::Use::Summary, &Tally::use) > 0;
  };
  check_rewrite(make_lenient_planner(64, {.summarise = true}), has_summary,
                {"gt", "unigrams", "binomial blocks", "infinite relational"});
}

TEST_CASE("products over listed rows are exact", "[slow]") {
  const Applies lists_rows = [](const Plan& plan) {
    return std::ranges::any_of(plan.layout.tallies,
                               [](const TallyLayout& tally) { return tally.ranks.has_value(); });
  };
  check_rewrite(make_lenient_planner(32, {.summarise = false, .list_rows = true}), lists_rows,
                {"gt", "unigrams", "background"});
}

TEST_CASE("parallel sweeps are exact", "[slow]") {
  check_rewrite(make_lenient_planner(64, {}, Usage::ParallelSweeps), is_sharded,
                {"lda", "hmm", "gt", "sb", "sbt", "revsbt", "mmsb", "background", "biterms"});
}

TEST_CASE("parallel sweeps are exact when overlapped or sparse", "[slow]") {
  const auto sharded_with = [](auto member) -> Applies {
    return [=](const Plan& plan) { return is_sharded(plan) && some_kernel_has(member)(plan); };
  };
  check_rewrite(make_lenient_planner(32, {.overlap = true, .slack = 1}, Usage::ParallelSweeps),
                sharded_with(&Kernel::overlap), {"shuffled lda", "sb"});
  check_rewrite(make_lenient_planner(64, {.sparse = true}, Usage::ParallelSweeps),
                sharded_with(&Kernel::sparse), {"shuffled lda"});
}

TEST_CASE("lists match the reference on both sides of every vector width", "[slow]") {
  for (const int bytes : {16, 32, 64}) {
    for (const int size : {3, 16, 17, 70, 300}) {
      Case written =
          tiny_case("lda", {{"K", std::to_string(size)}, {"alpha", "0.02"}, {"beta", "0.05"}});
      written.tables["tokens"] = random_rows("doc,word", 90, 3, 3);
      Fixture fixture(written, planner_with(bytes, {.sparse = true}));
      check_kernels(fixture, 50);
      Chain chain = fixture.chain(1);
      REQUIRE(chain.plan().kernels[0].sparse);
      if (size < 100) CHECK(probability_error(chain) < weight_tolerance);
    }
  }
}

TEST_CASE("blocks of two match the reference on both sides of every vector width", "[slow]") {
  for (const int bytes : {16, 32, 64}) {
    for (const int size : {4, 9, 17}) {
      const Case written = tiny_case("sbt", {{"K", std::to_string(size)}, {"alpha", "0.3"}});
      check_kernels(written, planner_with(bytes, {.overlap = true}), 50);
    }
  }
}

TEST_CASE("where counts are large, each kernel reaches the dense kernel's mean log joint",
          "[slow]") {
  const std::string tokens = random_rows("doc,word", 600, 20, 12);
  const std::vector<Setting> vague = {{"K", "3"}, {"alpha", "2"}, {"beta", "2"}};
  const std::vector<Case> cases = {{"lda", "lda", vague, {{"tokens", tokens}}},
                                   {"hmm",
                                    "hmm",
                                    {{"K", "3"}, {"alpha", "40"}, {"beta", "2"}},
                                    {{"tokens", random_rows("sentence,word", 600, 60, 30)}}},
                                   {"sbt",
                                    "sbt",
                                    {{"K", "3"}, {"alpha", "20"}, {"beta", "4"}, {"gamma", "4"}},
                                    {{"links", random_rows("source,target", 300, 25, 25)},
                                     {"words", random_rows("node,word", 200, 25, 12)}}}};
  for (const Case& written : cases) {
    const auto mean_by = [&](const ForcedChoices& forced, Usage usage) {
      Fixture fixture(written, planner_with(64, forced, usage));
      Chain chain = fixture.chain(1);
      return mean_log_joint(chain, 20'000);
    };
    const Mean dense =
        mean_by({.product = false, .overlap = false, .sparse = false}, Usage::Sweeps);
    std::vector<ForcedChoices> choices = {{.overlap = true, .delay = 0},
                                          {.overlap = true, .delay = 5}};
    // Each variable of `hmm` has its own neighbours, so it has no sparse kernel.
    if (written.name != "hmm") choices.push_back({.sparse = true});
    for (const Usage usage : {Usage::Sweeps, Usage::ParallelSweeps}) {
      for (const ForcedChoices& forced : choices) {
        const Mean mean = mean_by(forced, usage);
        INFO(written.name << ": " << mean.value << " against " << dense.value);
        CHECK(mean.standard_error < 1);
        CHECK(std::abs(mean.value - dense.value) <
              4.5 * std::hypot(mean.standard_error, dense.standard_error));
      }
    }
  }
}

// Quick enough to run under a sanitizer.
TEST_CASE("each rewrite's kernels match the reference on a few cases") {
  const ForcedChoices overlap{.overlap = true, .slack = 1, .delay = 2};
  const std::vector<std::pair<const char*, ForcedChoices>> cases = {
      {"lda", overlap},
      {"sbt", overlap},
      {"lda", {.sparse = true}},
      {"sbt", {.sparse = true}},
      {"sbt", {.product = true}},
      {"gt", {.summarise = true}},
      {"gt", {.summarise = false, .list_rows = true}}};
  for (const auto& [name, forced] : cases) {
    check_kernels(tiny_case(name), planner_with(64, forced, Usage::ParallelSweeps), 20);
  }
}

TEST_CASE("threads change no state of a parallel chain") {
  const Case written{
      "lda", "lda", {{"K", "5"}}, {{"tokens", random_rows("doc,word", 30'000, 300, 500)}}};
  Fixture fixture(written, planner_with(64, {}, Usage::ParallelSweeps));
  const State start = fixture.chain(1).state();
  const auto state_after_sweeps = [&](int threads) {
    Team team(threads);
    Chain chain(fixture.programs, start, &team);
    Random random(3);
    CHECK(recount_error(chain, random, 10) == 0);
    return chain.state();
  };
  const State alone = state_after_sweeps(1);
  CHECK_FALSE(alone == start);
  for (const int threads : {2, 5}) CHECK(state_after_sweeps(threads) == alone);
}

TEST_CASE("a bound that is too low is caught", "[slow]") {
  Fixture fixture(tiny_case("sb"), [](const Database& database, const PlanOptions& options) {
    Plan plan = planner_with(64, {.overlap = true, .slack = 1})(database, options);
    for (CachedSide& side : plan.kernels[0].overlap.value().cached) {
      side.log_bounds.high = side.log_bounds.low;
    }
    return plan;
  });
  Chain chain = fixture.chain(1);
  CHECK(sweep_error(chain, 100'000) > 2 * frequency_tolerance);
}

TEST_CASE("an auxiliary draw with the wrong shape is caught", "[slow]") {
  Fixture fixture(tiny_case("lda"), [](const Database& database, const PlanOptions& options) {
    Plan plan = planner_with(64, {}, Usage::ParallelSweeps)(database, options);
    plan.parallel[0].sharding.value().auxiliaries[0].shape = number(0.1);
    return plan;
  });
  Chain chain = fixture.chain(1);
  CHECK(sweep_error(chain, 100'000) > 2 * frequency_tolerance);
}

TEST_CASE("the cost model chooses by the data's sizes") {
  const auto choice = [](int topics, int tokens) {
    const Case written{"lda",
                       "lda",
                       {{"K", std::to_string(topics)}},
                       {{"tokens", random_rows("doc,word", tokens, 1 + tokens / 200, 3000)}}};
    return Fixture(written).chain(1).plan().kernels[0].alternatives.front().name;
  };
  CHECK(choice(20, 30) == "dense");
  CHECK(choice(20, 40'000) == "overlapped product");
  CHECK(choice(2000, 40'000) == "sparse in phi.n");
}

}  // namespace
}  // namespace gtm::test
