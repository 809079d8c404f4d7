#include "runtime/sample/reseed.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace gtm {
namespace {

/// The instances that `given` leaves free. Where a latent is also indexed by clusters, as an
/// entity's group is by topics, each has labels of its own, so only those of one are taken.
std::vector<std::int64_t> fellow_instances(const Database& database, int id, Random& random) {
  const Latent& latent = database.model().latents[id];
  const std::int64_t count = database.instances(latent);
  const std::vector<std::int64_t> chosen = database.locate(latent.indices, random.below(count));
  std::vector<std::int64_t> fellows;
  for (std::int64_t instance = 0; instance < count; ++instance) {
    const std::vector<std::int64_t> own = database.locate(latent.indices, instance);
    bool is_fellow = database.given(id)[instance] < 0;
    for (std::size_t i = 0; i < own.size() && own.size() > 1; ++i) {
      const Type type = latent.indices[i].type();
      if (type.kind == Kind::Member && database.model().plates[type.of].is_fixed()) {
        is_fellow = is_fellow && own[i] == chosen[i];
      }
    }
    if (is_fellow) fellows.push_back(instance);
  }
  return fellows;
}

std::vector<int> annealed_latents(const Plan& plan) {
  std::vector<int> latents;
  for (const Kernel& kernel : plan.kernels) {
    if (!kernel.anneals || kernel.units == 0) continue;
    for (const Expr& latent : kernel.conditional.unit.latents) latents.push_back(latent.id());
  }
  return latents;
}

/// An empty cluster suggests that a large one holds two. The largest is halved half of the time,
/// the next a quarter of the time, and so on.
void fill_empty_cluster(const std::vector<std::int64_t>& fellows, Codes& values,
                        std::vector<std::int64_t>& sizes, Random& random) {
  std::vector<std::int32_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::int32_t k) { return sizes[k]; });
  std::size_t rank = 0;
  while (rank + 1 < order.size() && sizes[order[rank + 1]] > 1 && random.below(2) == 0) ++rank;
  for (const std::int64_t instance : fellows) {
    if (values[instance] != order[rank] || random.below(2) == 0) continue;
    --sizes[values[instance]];
    ++sizes[values[instance] = order.back()];
  }
}

}  // namespace

std::int64_t clusters_in_use(const Plan& plan, const State& state) {
  std::int64_t count = 0;
  for (const int id : annealed_latents(plan)) {
    count += std::ssize(std::set(state.latents[id].begin(), state.latents[id].end()));
  }
  return count;
}

State with_cluster_reseeded(const Plan& plan, State state, Random& random) {
  const Database& database = *plan.database;
  const std::vector<int> latents = annealed_latents(plan);
  if (latents.empty()) return state;
  const int id = latents[random.below(std::ssize(latents))];
  const std::vector<std::int64_t> fellows = fellow_instances(database, id, random);
  const std::int64_t clusters = database.extent(database.model().latents[id].type);
  if (fellows.empty() || clusters < 2) return state;

  Codes& values = state.latents[id];
  std::vector<std::int64_t> sizes(clusters);
  for (const std::int64_t instance : fellows) ++sizes[values[instance]];
  if (const std::int64_t empty = std::ranges::count(sizes, 0); empty > 0) {
    for (std::int64_t left = 1 + random.below(empty); left > 0; --left) {
      fill_empty_cluster(fellows, values, sizes, random);
    }
    return state;
  }
  const auto given_up = static_cast<std::int32_t>(
      random.below(2) == 0 ? std::ranges::min_element(sizes) - sizes.begin()
                           : random.below(clusters));
  const std::int32_t halved = values[fellows[random.below(std::ssize(fellows))]];
  for (const std::int64_t instance : fellows) {
    std::int32_t& value = values[instance];
    if (value == given_up) {
      value = static_cast<std::int32_t>((given_up + 1 + random.below(clusters - 1)) % clusters);
    } else if (value == halved && random.below(2) == 0) {
      value = given_up;
    }
  }
  return state;
}

}  // namespace gtm
