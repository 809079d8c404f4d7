#include "runtime/sample/anneal.hpp"

#include <algorithm>
#include <cmath>

namespace gtm {
namespace {

constexpr int units_to_probe = 200;

/// How far a variable's candidates lie below its best one, on average, in nats.
double firmness(Chain& chain, int block, std::int64_t unit) {
  chain.remove(block, unit);
  const std::span<const double> log_weights = chain.log_weights(block, unit);
  const double best = std::ranges::max(log_weights);
  double total = 0;
  int others = -1;
  for (const double log_weight : log_weights) {
    if (!std::isfinite(log_weight)) continue;
    total += best - log_weight;
    ++others;
  }
  chain.add(block, unit);
  return total / std::max(others, 1);
}

}  // namespace

bool anneals(const Plan& plan) { return std::ranges::any_of(plan.kernels, &Kernel::anneals); }

double melting_point(Chain& chain, Random& random) {
  double firmest = 1;
  for (int block = 0; block < std::ssize(chain.plan().kernels); ++block) {
    const Kernel& kernel = chain.plan().kernels[block];
    if (!kernel.anneals || kernel.units == 0) continue;
    std::vector<double> probes(std::min<std::int64_t>(units_to_probe, kernel.units));
    for (double& probe : probes) probe = firmness(chain, block, random.below(kernel.units));
    std::ranges::sort(probes);
    firmest = std::max(firmest, probes[probes.size() / 2]);
  }
  return 1 / firmest;
}

}  // namespace gtm
