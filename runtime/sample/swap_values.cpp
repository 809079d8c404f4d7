#include "runtime/sample/swap_values.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/model/evaluate.hpp"

namespace gtm {
namespace {

bool is_told_apart_by_list_alone(const Plan& plan, const Kernel& kernel) {
  const Model& model = plan.database->model();
  const Conditional& conditional = kernel.conditional;
  const auto is_sampled_list = [&](const Expr& e) {
    return model.is_sampled(e) && !e.operands().empty();
  };
  const auto is_observed = [&](const Step& leaf) {
    return plan.joint.tallies[leaf.increment.value().tally].observed;
  };
  return conditional.unit.latents.size() == 1 && conditional.allowed.is_true() &&
         kernel.violations.is_false() && kernel.candidates() > 1 &&
         mentions(kernel.cold, is_sampled_list) &&
         std::ranges::none_of(flatten(conditional.steps), is_observed);
}

}  // namespace

std::vector<Siblings> find_siblings(const Plan& plan) {
  const Model& model = plan.database->model();
  std::vector<Siblings> found;
  Evaluator evaluate(*plan.database);
  for (int block = 0; block < std::ssize(plan.kernels); ++block) {
    const Exprs& latents = plan.kernels[block].conditional.unit.latents;
    const auto draw = std::ranges::find(model.draws, latents, &Draw::values);
    if (!is_told_apart_by_list_alone(plan, plan.kernels[block]) || draw == model.draws.end() ||
        draw->keys.empty() || !std::ranges::all_of(draw->keys, is_data_only)) {
      continue;
    }
    std::map<std::int64_t, std::size_t> places;
    for (std::int64_t unit = 0; unit < plan.kernels[block].units; ++unit) {
      evaluate.bind_instance(latents[0].operands(), unit);
      const auto [place, is_new] = places.try_emplace(evaluate.position(draw->keys), found.size());
      if (is_new) found.push_back({block, {}});
      found[place->second].units.push_back(unit);
    }
  }
  return found;
}

void try_swap(Chain& chain, const Siblings& siblings, Random& random) {
  const auto& [block, units] = siblings;
  const std::span<std::int32_t> values = chain.latent(chain.model().blocks[block][0]);
  const std::int64_t candidates = chain.plan().kernels[block].candidates();
  const std::int32_t one = values[units[random.below(std::ssize(units))]];
  const auto other =
      static_cast<std::int32_t>((one + 1 + random.below(candidates - 1)) % candidates);
  const auto swap = [&](bool weighs) {
    double gain = 0;
    for (const std::int64_t unit : siblings.units) {
      if (values[unit] != one && values[unit] != other) continue;
      chain.remove(siblings.block, unit);
      gain -= weighs ? chain.weigh(siblings.block, unit).log_weight : 0;
      values[unit] = one + other - values[unit];
      gain += weighs ? chain.weigh(siblings.block, unit).log_weight : 0;
      chain.add(siblings.block, unit);
    }
    return gain;
  };
  if (swap(true) < std::log(random.uniform())) swap(false);
}

}  // namespace gtm
