#include "runtime/results/members_in_use.hpp"

#include <algorithm>

namespace gtm {

std::map<int, int> open_sizes(const Chain& chain) {
  std::map<int, int> sizes;
  for (const OpenPlate& open : chain.plan().joint.open_plates) sizes[open.plate] = chain.size(open);
  return sizes;
}

std::int64_t extent_in_use(const Database& database, Type type, const std::map<int, int>& sizes) {
  if (!database.model().is_open(type)) return database.extent(type);
  return type.kind == Kind::Member ? sizes.at(type.of) : member_pair(0, sizes.at(type.of));
}

std::int32_t value_count(const Database& database, Type type, const State& state) {
  if (!database.model().is_open(type)) return static_cast<std::int32_t>(database.extent(type));
  std::int32_t count = 0;
  for (std::size_t id = 0; id < state.latents.size(); ++id) {
    if (database.model().latents[id].type != type) continue;
    for (const std::int32_t member : state.latents[id]) count = std::max(count, member + 1);
  }
  return count;
}

}  // namespace gtm
