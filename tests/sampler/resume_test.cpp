// A run that is stopped, and rebuilt from its records, must make the draws of an unbroken one.
#include <fmt/core.h>

#include "runtime/results/check_saved.hpp"
#include "runtime/sample/run_chains.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace gtm::test {
namespace {

struct Stop {};

/// Rebuilds the chains after every `stretch` sweeps, or never for 0.
Sampled run_in_stretches(Fixture& fixture, const Schedule& schedule, std::int64_t stretch) {
  std::vector<ChainRecord> saved(schedule.chains);
  while (true) {
    check_chains(saved, schedule, fixture.database, "records");
    std::vector<ChainRecord> records = saved;
    bool is_stopping = false;
    const auto after_sweep = [&](std::int64_t done) {
      return is_stopping = is_stopping || (stretch > 0 && done % stretch == 0);
    };
    const auto at_rest = [&] {
      saved = records;
      if (is_stopping) throw Stop();
    };
    try {
      return run_chains(fixture.programs, schedule, records, {after_sweep, at_rest});
    } catch (const Stop&) {
      continue;
    }
  }
}

std::vector<double> numbers_of(const Sampled& sampled) {
  std::vector<double> numbers = sampled.mean_log_joints;
  const auto out = std::back_inserter(numbers);
  for (const Trace& trace : sampled.traces) std::ranges::copy(trace.values, out);
  for (const KeptDraws& kept : sampled.draws) {
    for (const KeptDraws::Draw& draw : kept.draws) std::ranges::copy(draw.packed, out);
  }
  return numbers;
}

void check_resumes(const Case& written, const Programs::Planner& planner, Schedule schedule) {
  INFO(written.name);
  schedule.trace_every = 1;
  Fixture fixture(written, planner);
  const Sampled unbroken = run_in_stretches(fixture, schedule, 0);
  const Sampled broken = run_in_stretches(fixture, schedule, 1);
  CHECK((numbers_of(broken) == numbers_of(unbroken)));
  CHECK((broken.chain->state() == unbroken.chain->state()));
}

/// Long enough for several rounds of each kind of search.
constexpr std::int64_t warmup = 520;

TEST_CASE("a chain that is rebuilt after every sweep draws as an unbroken one does", "[slow]") {
  for (const Case& written : tiny_cases()) {
    check_resumes(written, make_plan, {.warmup = warmup, .sweeps = 30, .keep_draws = 3});
  }
}

TEST_CASE("searches that swap values or fill empty clusters resume") {
  const Case pachinko{"pachinko",
                      "pachinko",
                      {{"S", "3"}, {"K", "4"}},
                      {{"tokens", random_rows("doc,word", 120, 10, 12)}}};
  const Case sbm{"sbm", "sbm", {}, {{"edges", random_rows("source,target", 120, 30, 30)}}};
  for (const Case& written : {pachinko, sbm}) {
    check_resumes(written, make_plan, {.warmup = warmup, .sweeps = 5});
  }
}

TEST_CASE("kernels that keep limits, lists or shares do not remember earlier sweeps") {
  const Case lda{"lda", "lda", {{"K", "5"}}, {{"tokens", random_rows("doc,word", 900, 20, 12)}}};
  const Case sbt{"sbt",
                 "sbt",
                 {{"K", "3"}},
                 {{"links", random_rows("source,target", 600, 25, 25)},
                  {"words", random_rows("node,word", 400, 25, 12)}}};
  const Schedule schedule{.warmup = 10, .sweeps = 30, .chains = 2, .threads = 2};
  check_resumes(sbt, planner_with(64, {.overlap = true, .delay = 3}), schedule);
  check_resumes(lda, planner_with(64, {.overlap = true}, Usage::ParallelSweeps), schedule);
  check_resumes(lda, planner_with(64, {.sparse = true}), schedule);
}

TEST_CASE("an open plate of real numbers resumes with the room that it had, and no drift") {
  Case written = tiny_case("gaussians");
  Random random(1);
  for (int i = 0; i < 150; ++i) {
    written.tables["points"] += fmt::format("{}\n", i % 3 * 7 + random.uniform());
  }
  check_resumes(written, make_plan, {.warmup = 0, .sweeps = 200, .start_sizes = {{0, 40}}});
}

TEST_CASE("every rewrite resumes on the tiny cases and on random models", "[.long]") {
  std::vector<Case> cases = tiny_cases();
  for (std::uint64_t seed = 0; seed < 60; ++seed) cases.push_back(random_case(seed));
  for (const Case& written : cases) {
    for (const Programs::Planner& planner :
         {make_lenient_planner(64, {.overlap = true, .slack = 1}),
          make_lenient_planner(32, {.fold_pairs = true, .sparse = true, .summarise = true},
                               Usage::ParallelSweeps)}) {
      check_resumes(written, planner, {.warmup = 130, .sweeps = 30});
    }
  }
}

}  // namespace
}  // namespace gtm::test
