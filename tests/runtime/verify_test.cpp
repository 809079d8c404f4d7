// The parts of `gtm verify`, on models and densities that are known to be right.
#include <cmath>
#include <numbers>

#include "runtime/sample/start.hpp"
#include "runtime/verify/families.hpp"
#include "runtime/verify/integrate.hpp"
#include "runtime/verify/small_data.hpp"
#include "runtime/verify/states.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace gtm::test {
namespace {

void check_total(const std::function<double(double)>& log_density, bool is_whole, double hint,
                 double expected) {
  const Mass mass = total_mass(log_density, is_whole, hint);
  CHECK(std::abs(mass.total / expected - 1) < 1e-5);
  CHECK(mass.doubt < 0.01 * expected);
}

TEST_CASE("totals survive narrow peaks, poles, heavy tails and bounded supports") {
  const auto narrow = [](double x) { return -(x - 70'001) * (x - 70'001) / 50; };
  check_total(narrow, false, 0, std::sqrt(50 * std::numbers::pi));
  check_total(narrow, true, 0, std::sqrt(50 * std::numbers::pi));
  check_total([](double x) { return -std::log(x * (1 - x)) / 2; }, false, 0.5, std::numbers::pi);
  check_total([](double x) { return x < 1 ? -infinity : -1.5 * std::log(x); }, true, 1, 2.6123753);
  check_total([](double x) { return x >= 5 && x <= 7 ? 0 : -infinity; }, true, 6, 3);
  CHECK(std::isinf(total_mass([](double) { return 0; }, false, 0).doubt));
}

TEST_CASE("states are counted as they are enumerated") {
  for (const Case& written : tiny_cases()) {
    INFO(written.name);
    Fixture fixture(written);
    Random random(1);
    CHECK(count_states(fixture.database) ==
          exact_posterior(fixture.database, random_state(fixture.database, {}, random)).size());
  }
}

TEST_CASE("data can be made up for any model, and its families pass on them", "[slow]") {
  std::vector<Case> cases = tiny_cases();
  for (std::uint64_t seed = 0; seed < 80; ++seed) cases.push_back(random_case(seed));
  for (const Case& written : cases) {
    INFO(written.name << "\n" << written.model);
    const Fixture fixture(written);
    Random random(1);
    const std::unique_ptr<Database> database = make_up_data(fixture.model, 3, 5, random);
    REQUIRE(database);
    for (const Finding& finding : check_families(*database, random)) {
      INFO(finding.text);
      CHECK(finding.verdict != Finding::Verdict::Failed);
    }
  }
}

}  // namespace
}  // namespace gtm::test
