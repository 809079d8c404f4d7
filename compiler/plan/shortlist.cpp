#include "compiler/plan/shortlist.hpp"

#include "compiler/model/loops.hpp"
#include "compiler/plan/kernel.hpp"

namespace gtm {

std::optional<Shortlist> find_shortlist(const Kernel& kernel, const Planning& planning) {
  // The weights of a list are kept on the stack.
  constexpr std::int64_t max_length = 1 << 14;
  if (!kernel.is_simple_product()) return std::nullopt;
  Shortlist shortlist{{kernel.conditional.unit.candidates, kernel.allowed_if_free()}};
  const Index* index = nest_loops(shortlist.scope, planning.database).loops[0].index;
  if (index == nullptr) return std::nullopt;
  double lists = 0;
  for (std::int64_t key = 0; key + 1 < std::ssize(index->starts); ++key) {
    shortlist.longest = std::max(shortlist.longest, std::ssize(index->at(key)));
    lists += index->at(key).empty() ? 0 : 1;
  }
  shortlist.mean_length = static_cast<double>(index->entries.size()) / std::max(lists, 1.0);
  return shortlist.longest <= max_length ? std::optional(shortlist) : std::nullopt;
}

}  // namespace gtm
