// Diagnostics, matching, alignment and quantiles, each against an independent answer.
#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/gamma.hpp>
#include <numeric>

#include "compiler/model/reference.hpp"
#include "runtime/assess/matching.hpp"
#include "runtime/assess/mixing.hpp"
#include "runtime/assess/mixture.hpp"
#include "runtime/posterior/align.hpp"
#include "runtime/posterior/symmetries.hpp"
#include "runtime/sample/kept_draws.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace gtm::test {
namespace {

bool is_near(double found, double expected, double share) {
  return std::abs(found - expected) <= share * std::abs(expected);
}

TEST_CASE("R-hat and effective sample sizes are those of ArviZ") {
  struct Autoregression {
    std::string name;
    int chains;
    int length;
    double correlation;
    double shift;
    double spread;
    double step;
    /// From ArviZ 0.23.4: rhat, and ess with the methods "bulk" and "tail".
    Mixing expected;
  };
  const std::vector<Autoregression> cases = {
      {"independent", 4, 200, 0, 0, 0, 0, {0.9989025005, 701.997004, 672.0116595}},
      {"correlated", 4, 500, 0.9, 0, 0, 0, {1.018610522, 124.8906546, 244.8320432}},
      {"alternating", 2, 101, -0.7, 0, 0, 0, {0.996667494, 460.2059991, 165.5904818}},
      {"apart", 4, 100, 0.3, 0.5, 0, 0, {2.003324733, 5.909454646, 37.36307159}},
      {"unequal spread", 3, 150, 0, 0, 2, 0, {1.294834768, 406.1458702, 80.61199239}},
      {"tied", 4, 80, 0.5, 0, 0, 0.5, {1.029296881, 152.7029329, 216.460326}},
      {"short", 2, 9, 0.2, 0, 0, 0, {1.029360002, 19.26591972, 19.26591972}},
      {"barely moving", 4, 60, 0.99, 0, 0, 0, {1.435042583, 8.995372366, 12.56226987}},
  };
  for (const auto& [name, chains, length, correlation, shift, spread, step, expected] : cases) {
    Random random(7);
    Series series(chains);
    for (int chain = 0; chain < chains; ++chain) {
      double x = 0;
      for (int i = 0; i < length; ++i) {
        x = correlation * x + (random.uniform() - 0.5);
        const double point = x * (1 + spread * chain) + shift * chain;
        series[chain].push_back(step > 0 ? std::floor(point / step) : point);
      }
    }
    const Mixing found = mixing_of(series);
    CAPTURE(name, found.rhat, found.ess_bulk, found.ess_tail);
    CHECK(is_near(found.rhat, expected.rhat, 1e-8));
    CHECK(is_near(found.ess_bulk, expected.ess_bulk, 1e-8));
    CHECK(is_near(found.ess_tail, expected.ess_tail, 1e-8));
  }
}

TEST_CASE("chains that never move give no comfort") {
  const std::vector<double> low(20, 1.0);
  CHECK(std::isinf(mixing_of({low, std::vector(20, 2.0)}).rhat));
  CHECK(std::isnan(mixing_of({low, low}).rhat));
  CHECK(std::isnan(mixing_of({low, low}).ess_bulk));
}

TEST_CASE("the matching is the best of all permutations") {
  constexpr int size = 6;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const auto columns = static_cast<std::int32_t>(1 + random.below(size));
    std::vector<std::vector<ColumnOverlap>> rows(1 + random.below(size));
    std::array<std::array<std::int64_t, size>, size> table{};
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::int32_t column = 0; column < columns; ++column) {
        table[row][column] = std::max<std::int64_t>(random.below(12) - 3, 0);
        if (table[row][column] > 0) rows[row].push_back({column, table[row][column]});
      }
    }
    const auto total_of = [&](const Codes& matching) {
      std::int64_t total = 0;
      for (std::size_t row = 0; row < matching.size(); ++row) {
        total += matching[row] < 0 ? 0 : table[row][matching[row]];
      }
      return total;
    };
    Codes order(size);
    std::iota(order.begin(), order.end(), 0);
    std::int64_t best = total_of(order);
    while (std::ranges::next_permutation(order).found) best = std::max(best, total_of(order));
    Codes matching = best_matching(rows, columns);
    CHECK(total_of(matching) == best);
    std::erase(matching, -1);
    CHECK(std::set(matching.begin(), matching.end()).size() == matching.size());
  }
}

TEST_CASE("a mixture's quantile has the right mass below it, whatever its shapes") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Law::Form form = seed % 2 == 0 ? Law::Form::Beta : Law::Form::Gamma;
    Mixture mixture;
    std::vector<Law> laws(1 + random.below(4));
    for (Law& law : laws) {
      law = {form, std::pow(10, 7 * random.uniform() - 2), std::pow(10, 5 * random.uniform())};
      mixture.add(law);
    }
    for (const double share : {0.025, 0.975}) {
      const double x = mixture.quantile(share);
      double below = 0;
      for (const Law& law : laws) {
        // Far in the lower tail of a large shape, Boost overflows on its way to 0.
        if (form == Law::Form::Gamma && law.a > 1000 && x * law.b < 1) {
          continue;
        }
        below += form == Law::Form::Beta
                     ? cdf(boost::math::beta_distribution(law.a, law.b), x)
                     : cdf(boost::math::gamma_distribution(law.a, 1 / law.b), x);
      }
      CAPTURE(seed, share, x);
      CHECK(std::abs(below / static_cast<double>(laws.size()) - share) < 1e-6);
    }
  }
}

TEST_CASE("aligning a state never changes its probability", "[slow]") {
  std::vector<Case> cases = tiny_cases();
  for (std::uint64_t seed = 0; seed < 12; ++seed) cases.push_back(random_case(seed));
  int changed = 0;
  for (const Case& written : cases) {
    Fixture fixture(written);
    Chain chain = fixture.chain(0);
    const State reference = chain.state();
    const std::vector<Symmetry> symmetries = find_symmetries(chain);
    for (std::uint64_t seed = 1; seed < 6; ++seed) {
      const State before = fixture.chain(seed).state();
      State after = before;
      align(fixture.database, symmetries, reference, after);
      changed += after == before ? 0 : 1;
      CAPTURE(written.name, written.model, seed);
      CHECK(is_near(reference_log_joint(fixture.database, after),
                    reference_log_joint(fixture.database, before), 1e-10));
    }
  }
  CHECK(changed > 20);
}

TEST_CASE("kept draws come back whole, and damaged ones not at all") {
  Fixture fixture(tiny_case("lda", {{"K", "3"}}));
  const Chain chain = fixture.chain(1);
  KeptDraws kept;
  for (int sweep = 1; sweep <= 1000; ++sweep) {
    kept.offer(chain, sweep, {.keep_draws = 30});
    const std::int64_t count = std::ssize(kept.select_indices(30));
    CHECK((count >= std::min(sweep, 30) && count < 60));
  }
  const std::string packed = kept.draws[0].packed;
  CHECK(unpack(fixture.database, packed) == chain.state());
  for (std::size_t size = 0; size < packed.size(); ++size) {
    CHECK_FALSE(unpack(fixture.database, packed.substr(0, size)));
  }
  CHECK_FALSE(unpack(fixture.database, packed + '\0'));
  CHECK_FALSE(unpack(fixture.database, "\x02" + std::string(packed.size() - 1, '\xFF')));
  for (int width = 0; width < 32; ++width) {
    Random random(width);
    Codes codes(67);
    for (std::int32_t& code : codes) code = static_cast<std::int32_t>(random.below(1LL << width));
    CHECK(PackedCodes(codes).first(67) == codes);
  }
}

}  // namespace
}  // namespace gtm::test
