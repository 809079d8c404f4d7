#include "runtime/sample/probabilities.hpp"

#include <algorithm>
#include <cmath>

namespace gtm {
namespace {

float odds(double log_weight, double against) {
  return std::exp(static_cast<float>(log_weight - against));
}

std::vector<float> probabilities_alone(Chain& chain, int block) {
  const Kernel& kernel = chain.plan().kernels[block];
  std::vector<float> probabilities(kernel.units);
  std::vector<double> batch;
  for (std::int64_t first = 0; first < kernel.units; first += kernel.batch) {
    // What `given` holds is certain, and the routine skips it.
    batch.assign(std::min(kernel.batch, kernel.units - first), 1);
    chain.routine(Task::Probabilities, block)(first, first + std::ssize(batch), batch.data());
    for (std::int64_t i = 0; i < std::ssize(batch); ++i) {
      probabilities[kernel.unit_at(first + i)] = std::min(static_cast<float>(batch[i]), 1.0F);
    }
  }
  return probabilities;
}

/// The values that one latent of a variable that is out could take. All unused members of an open
/// plate count as one, apart from those that the variable's other latents hold.
Codes values_for(const Chain& chain, int block, std::int64_t unit, std::size_t position) {
  const Exprs& latents = chain.plan().kernels[block].conditional.unit.latents;
  const Type type = latents[position].type();
  std::vector<char> is_in_use(chain.plan().kernels[block].extents[position], 1);
  for (const OpenPlate& open : chain.plan().joint.open_plates) {
    if (type != Type{Kind::Member, open.plate}) continue;
    std::ranges::transform(chain.holders(open).first(is_in_use.size()), is_in_use.begin(),
                           [](std::int32_t holders) { return holders > 0; });
    for (std::size_t other = 0; other < latents.size(); ++other) {
      if (other != position && latents[other].type() == type) {
        is_in_use[chain.latent(latents[other].id())[instance_of(chain, block, unit, other)]] = 1;
      }
    }
    *std::ranges::find(is_in_use, 0) = 1;
  }
  Codes values;
  for (std::int32_t value = 0; value < std::ssize(is_in_use); ++value) {
    if (is_in_use[value] != 0) values.push_back(value);
  }
  return values;
}

/// Weighs one row of the block's candidates, not all of them.
float probability_in_block(Chain& chain, int block, std::int64_t unit, std::size_t position) {
  const int id = chain.model().blocks[block][position];
  const std::int64_t instance = instance_of(chain, block, unit, position);
  if (!chain.model().givens.empty() && chain.database().given(id)[instance] >= 0) return 1;
  const Chain::Weighed own = chain.weigh(block, unit);
  std::int32_t& value = chain.latent(id)[instance];
  const std::int32_t kept = value;
  float total = 0;
  for (const std::int32_t other : values_for(chain, block, unit, position)) {
    value = other;
    const Chain::Weighed weighed = chain.weigh(block, unit);
    if (weighed.violations == own.violations) total += odds(weighed.log_weight, own.log_weight);
  }
  value = kept;
  return 1 / total;
}

}  // namespace

std::vector<std::vector<float>> conditional_probabilities(Chain& chain, int block) {
  const std::size_t latents = chain.model().blocks[block].size();
  const std::int64_t units = chain.plan().kernels[block].units;
  std::vector<std::vector<float>> probabilities(latents);
  if (latents == 1) {
    probabilities[0] = probabilities_alone(chain, block);
    return probabilities;
  }
  for (std::vector<float>& each : probabilities) each.resize(units);
  for (std::int64_t unit = 0; unit < units; ++unit) {
    chain.remove(block, unit);
    for (std::size_t i = 0; i < latents; ++i) {
      probabilities[i][instance_of(chain, block, unit, i)] =
          probability_in_block(chain, block, unit, i);
    }
    chain.add(block, unit);
  }
  return probabilities;
}

}  // namespace gtm
