// What a run reports, against the reference, with no choice forced and on both schedules.
#include "compiler/model/reference.hpp"
#include "runtime/posterior/posterior_means.hpp"
#include "runtime/sample/probabilities.hpp"
#include "runtime/verify/states.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace gtm::test {
namespace {

/// Each costs a reference joint for each candidate, so only this many candidates are tried in all.
constexpr std::int64_t candidate_budget = 40;

/// The instances with the lowest and the highest reported probability come first: a kernel that
/// reads the wrong cells gives extreme values.
void check_probabilities(Chain& chain, int latent, const std::vector<float>& reported,
                         std::int64_t extent, Random& random) {
  if (reported.empty()) return;
  const auto [lowest, highest] = std::ranges::minmax_element(reported);
  CHECK(*lowest > 0);
  CHECK(*highest <= 1);
  std::vector<std::int64_t> instances = {lowest - reported.begin(), highest - reported.begin(),
                                         random.below(std::ssize(reported))};
  instances.resize(std::clamp<std::int64_t>(candidate_budget / extent, 1, 3));
  for (const std::int64_t instance : instances) {
    State state = chain.state();
    Distribution expected;
    for (std::int32_t value = 0; value < extent; ++value) {
      state.latents[latent][instance] = value;
      const auto [entry, is_new] = expected.try_emplace(canonical(chain.model(), state.latents));
      if (is_new) entry->second = log_joint_of(chain.database(), state);
    }
    normalise(expected);
    CAPTURE(chain.model().latents[latent].name, instance);
    CHECK(reported[instance] ==
          Approx(expected.at(canonical(chain.model(), chain.state().latents))).epsilon(1e-3));
  }
}

/// With every cell, whether or not the estimate lists only those in use.
std::vector<double> expand_means(const Means& means, std::int64_t cell_count) {
  if (means.used.empty()) return means.cells;
  std::vector<double> cells;
  for (std::size_t instance = 0; instance < means.used.size(); ++instance) {
    const std::size_t offset = cells.size();
    cells.resize(offset + cell_count / means.used.size(), means.cells[instance]);
    for (const auto& [value, excess] : means.used[instance]) cells[offset + value] += excess;
  }
  return cells;
}

void check_estimates(const Sampled& sampled, const AlignedDraws& draws) {
  const Plan& plan = sampled.chain->plan();
  const Database& database = *plan.database;
  for (std::size_t id = 0; id < plan.estimates.size(); ++id) {
    const PlannedEstimate& planned = plan.estimates[id];
    if (planned.last_state_only) continue;
    REQUIRE(sampled.states_averaged == std::ssize(draws.summary));
    const Parameter& parameter = database.model().parameters[planned.parameter];
    const Estimate& estimate = parameter.estimates[find_named(parameter.estimates, planned.name)];
    std::vector<double> expected(planned.cells);
    for (const AlignedDraw* draw : draws.summary) {
      std::ranges::transform(
          expected,
          compute_reference_estimate(database, draw->state(database), planned.parameter, estimate),
          expected.begin(), [&](double mean, double cell) {
            return mean + cell / static_cast<double>(draws.summary.size());
          });
    }
    const std::vector<double> reported = expand_means(sampled.estimates[id], planned.cells);
    REQUIRE(reported.size() == expected.size());
    const auto is_close = [](double a, double b) {
      return std::abs(a - b) <= 1e-5 * std::abs(b) + 1e-12;
    };
    CAPTURE(parameter.name, planned.name);
    CHECK(std::ranges::equal(reported, expected, is_close));
  }
}

/// Returns the rewrites that the planner chose.
std::set<std::string> check_run(const Case& written, bool is_parallel, int vector_bits) {
  const Schedule schedule{.warmup = 4,
                          .sweeps = 2,
                          .threads = 2,
                          .is_parallel = is_parallel,
                          .vector_bits = vector_bits,
                          .trace_every = 1};
  Fixture fixture(written);
  Programs programs(fixture.database, plan_options(schedule));
  std::vector<ChainRecord> records(1);
  Sampled sampled =
      run_chains(programs, schedule, records, {[](std::int64_t) { return false; }, [] {}});
  Chain& chain = *sampled.chain;
  INFO(written.name << "\n" << fixture.model.source->text << describe_plan(chain.plan()));

  // The trace's row was computed from the tables that the sweeps kept, and not from a recount.
  const Trace& trace = sampled.traces[0];
  const double traced =
      trace.values[trace.values.size() - trace.values.size() / trace.sweeps.size()];
  CHECK(traced == Approx(reference_log_joint(fixture.database, chain.state())).epsilon(1e-10));

  const AlignedDraws draws = align_draws(sampled, schedule);
  average_estimates(sampled, schedule, draws);
  check_estimates(sampled, draws);

  Random random(1);
  for (int block = 0; block < std::ssize(fixture.model.blocks); ++block) {
    const std::vector<std::vector<float>> reported = conditional_probabilities(chain, block);
    for (std::size_t i = 0; i < reported.size(); ++i) {
      check_probabilities(chain, fixture.model.blocks[block][i], reported[i],
                          chain.plan().kernels[block].extents[i], random);
    }
  }
  return get_applied_rewrites(chain.plan());
}

void check_large_random_models(std::uint64_t first, std::uint64_t count, bool is_parallel) {
  std::set<std::string> applied;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    applied.merge(check_run(make_large_random_case(seed), is_parallel, 128 << (seed % 3)));
  }
  CHECK(applied.contains("overlap"));
  CHECK(applied.contains("shard") == is_parallel);
}

TEST_CASE("large random models report the reference's figures, in serial", "[slow]") {
  check_large_random_models(0, 10, false);
}

TEST_CASE("large random models report the reference's figures, in parallel", "[slow]") {
  check_large_random_models(10, 10, true);
}

TEST_CASE("many more large random models report the reference's figures", "[.long]") {
  for (const bool is_parallel : {false, true}) check_large_random_models(20, 60, is_parallel);
}

TEST_CASE("a sparse table that two kernels read in different precisions gives right figures",
          "[slow]") {
  // Priors this small put the shards' weights in double precision, and leave the others in single.
  const Case written{"lda",
                     "lda",
                     {{"K", "200"}, {"alpha", "0.001"}, {"beta", "0.0001"}},
                     {{"tokens", random_rows("doc,word", 12'000, 30, 40)}}};
  CHECK(check_run(written, true, 256) == std::set<std::string>{"shard", "sparse"});
}

TEST_CASE("estimates that list only the cells in use equal the reference's", "[slow]") {
  const Case written{
      "lda", "lda", {{"K", "40"}}, {{"tokens", random_rows("doc,word", 9000, 30, 6000)}}};
  const Plan plan = Fixture(written).chain(1).plan();
  REQUIRE(plan.estimates[0].used);
  check_run(written, false, 512);
}

}  // namespace
}  // namespace gtm::test
