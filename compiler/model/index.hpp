// Entries filed by key.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace gtm {

using Codes = std::vector<std::int32_t>;

/// The values of a variable, listed by the value of an expression of it.
struct Index {
  /// The entries whose key is k are entries[starts[k]] up to entries[starts[k + 1]].
  Codes starts;
  Codes entries;

  [[nodiscard]] std::span<const std::int32_t> at(std::int64_t key) const {
    return {entries.data() + starts[key], entries.data() + starts[key + 1]};
  }
};

/// A counting sort. `filed(i)` gives a pair: a key below `keys`, and the i-th entry. Entries with
/// one key keep their order.
Index file_by_key(std::int64_t count, std::int64_t keys, const auto& filed) {
  Index index{Codes(keys + 1), Codes(count)};
  for (std::int32_t i = 0; i < count; ++i) ++index.starts[filed(i).first + 1];
  std::partial_sum(index.starts.begin(), index.starts.end(), index.starts.begin());
  Codes next = index.starts;
  for (std::int32_t i = 0; i < count; ++i) {
    const auto [key, entry] = filed(i);
    index.entries[next[key]++] = entry;
  }
  return index;
}

/// The positions in `keys`, listed by the key at each.
inline Index index_by(std::span<const std::int32_t> keys, std::int64_t key_count) {
  return file_by_key(std::ssize(keys), key_count,
                     [&](std::int32_t i) { return std::pair(keys[i], i); });
}

}  // namespace gtm
