#include "tests/support/checks.hpp"

#include <algorithm>

#include "runtime/sample/advance.hpp"
#include "tests/support/catch.hpp"

namespace gtm::test {

void check_kernels(Fixture& fixture, int sweeps) {
  INFO(fixture.model.source->name << "\n" << fixture.model.source->text);
  Chain chain = fixture.chain(1);
  INFO(describe_plan(chain.plan()));
  Random random(2);
  CHECK(joint_error(chain) < 1e-11);
  CHECK(weight_error(chain, random) < weight_tolerance);
  const bool hashes = std::ranges::any_of(chain.plan().kernels, [](const Kernel& kernel) {
    return kernel.sparse || (kernel.overlap && kernel.overlap->slack + kernel.overlap->delay > 0);
  });
  const double error = draw_error(chain, random, hashes ? hashed_grid_size : grid_size);
  if (!hashes && error >= draw_tolerance &&
      std::ranges::any_of(chain.plan().kernels,
                          [](const Kernel& kernel) { return kernel.overlap.has_value(); })) {
    // Tight bounds still reject, and so hash, where one variable's rows share a cell.
    CHECK(draw_error(chain, random, 64 * hashed_grid_size) < hashed_draw_tolerance / 8);
  } else {
    CHECK(error < (hashes ? hashed_draw_tolerance : draw_tolerance));
  }
  const bool has_ordered_block = std::ranges::any_of(
      chain.plan().kernels, [](const Kernel& kernel) { return !kernel.overlap; });
  for (int i = 0; i < 20 && has_ordered_block; ++i) CHECK(batch_error(chain, random) == 0);
  CHECK(recount_error(chain, random, sweeps) < 1e-8);
  CHECK(joint_error(chain) < 1e-11);
  CHECK(weight_error(chain, random) < weight_tolerance);
}

std::set<std::string> check_kernels(const Case& written, const Programs::Planner& planner,
                                    int sweeps) {
  INFO(written.name);
  Fixture fixture(written, planner);
  check_kernels(fixture, sweeps);
  return get_applied_rewrites(fixture.chain(1).plan());
}

void check_exact(Fixture& fixture, int sweeps, int apart) {
  check_kernels(fixture, sweeps);
  Chain chain = fixture.chain(1);
  CHECK(sweep_error(chain, 100'000, apart) < frequency_tolerance);
}

double sweep_error(Chain& chain, int states, int apart) {
  return frequency_error(chain, states, [&](Random& random) {
    for (int step = 0; step < apart; ++step) advance(chain, random);
  });
}

}  // namespace gtm::test
