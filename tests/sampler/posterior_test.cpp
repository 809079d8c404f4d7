// Whole chains against posteriors found by listing every state.
#include "runtime/verify/invariance.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/checks.hpp"

namespace gtm::test {
namespace {

TEST_CASE("chains visit states as often as the posterior says", "[slow]") {
  for (const Case& written : tiny_cases()) {
    INFO(written.name);
    Fixture fixture(written);
    Chain chain = fixture.chain(1);
    CHECK(sweep_error(chain, 100'000) < frequency_tolerance);
  }
}

Programs::Planner with_fault(const std::function<void(Kernel&)>& plant) {
  return [=](const Database& database, const PlanOptions& options) {
    Plan plan = make_plan(database, options);
    plant(plan.kernels[0]);
    return plan;
  };
}

bool fails(const Findings& findings) {
  return std::ranges::count(findings, Finding::Verdict::Failed, &Finding::verdict) > 0;
}

TEST_CASE("a dropped + [k = l] is caught", "[slow]") {
  Fixture fixture(tiny_case("sb"), with_fault([](Kernel& kernel) {
                    const Exprs& candidates = kernel.conditional.unit.candidates;
                    for (Expr& factor : kernel.ratio.below) {
                      factor = substitute(factor,
                                          {{equal(candidates[0], candidates[1]), boolean(false)}});
                    }
                  }));
  Chain chain = fixture.chain(1);
  Random random(1);
  CHECK(weight_error(chain, random) > 100 * weight_tolerance);
  CHECK(draw_error(chain, random) > draw_tolerance);
  CHECK(sweep_error(chain, 100'000) > 2 * frequency_tolerance);
  CHECK(fails(check_conditionals(fixture.programs, random)));
  CHECK(fails(check_invariance(fixture.programs, random)));
}

TEST_CASE("a skipped decrement is caught", "[slow]") {
  Fixture fixture(tiny_case("lda"), with_fault([](Kernel& kernel) {
                    kernel.conditional.steps.pop_back();
                    kernel.updates.left_in.pop_back();
                  }));
  Chain chain = fixture.chain(1);
  Random random(1);
  CHECK(weight_error(chain, random) > 100 * weight_tolerance);
  CHECK(recount_error(chain, random, 20) >= 1);
  CHECK(sweep_error(chain, 100'000) > 2 * frequency_tolerance);
  CHECK(fails(check_conditionals(fixture.programs, random)));
  CHECK(fails(check_invariance(fixture.programs, random)));
}

}  // namespace
}  // namespace gtm::test
