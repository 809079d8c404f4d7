#include "compiler/plan/pieces.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace gtm {
namespace {

/// Cuts a plate into ranges that hold about as many variables each; neighbours in memory then stay
/// with one thread. Gives each member's range.
Codes ranges_of(const std::vector<std::int64_t>& sizes) {
  std::int64_t left = std::reduce(sizes.begin(), sizes.end());
  Codes ranges;
  ranges.reserve(sizes.size());
  std::int32_t range = 0;
  std::int64_t held = 0;
  for (const std::int64_t size : sizes) {
    if (held > 0 && size > 0 && range + 1 < max_shards &&
        (2 * held + size) * (max_shards - range) > 2 * left) {
      left -= held;
      held = 0;
      ++range;
    }
    held += size;
    ranges.push_back(range);
  }
  return ranges;
}

}  // namespace

Pieces deal_pieces(const Database& database, const Unit& unit, const Exprs& keys,
                   const Index* within) {
  KeyValues first(database, unit, keys.front());
  KeyValues last(database, unit, keys.back());
  // A shard's share of each cluster changes slowly, so shards should be alike.
  if (first.run_length() < last.run_length()) std::swap(first, last);
  // Two keys over one plate may index one tally, so they are cut alike.
  const bool on_one_plate = keys.front().type() == keys.back().type();
  const auto cut = [&](const KeyValues& own, const KeyValues& other) {
    std::vector<std::int64_t> sizes(own.sizes().begin(), own.sizes().end());
    for (std::size_t i = 0; i < sizes.size() && on_one_plate; ++i) sizes[i] += other.sizes()[i];
    return ranges_of(sizes);
  };
  const Codes first_ranges = cut(first, last);
  const Codes last_ranges = cut(last, first);
  const auto in_piece = [&, firsts = first.of_units(), lasts = last.of_units()](std::int32_t at) {
    const std::int32_t unit = within != nullptr ? within->entries[at] : at;
    return std::pair(last_ranges[lasts[unit]] * max_shards + first_ranges[firsts[unit]], unit);
  };
  Pieces pieces{
      file_by_key(std::ssize(first.of_units()), std::int64_t{max_shards} * max_shards, in_piece)};
  const auto start = [&](int piece) { return pieces.order.starts[piece]; };

  const int shards = last_ranges.empty() ? 1 : last_ranges.back() + 1;
  std::vector<std::set<int>> busy;
  for (int shift = 0; shift < max_shards; ++shift) {
    for (int shard = 0; shard < shards; ++shard) {
      const int range = shard ^ shift;
      const int piece = shard * max_shards + range;
      if (start(piece) == start(piece + 1)) continue;
      const int other = on_one_plate ? range : max_shards + range;
      const auto is_free = [&](const std::set<int>& taken) {
        return !taken.contains(shard) && !taken.contains(other);
      };
      const auto round = std::ranges::find_if(busy, is_free) - busy.begin();
      busy.resize(std::max<std::size_t>(busy.size(), round + 1));
      busy[round].insert({shard, other});
      pieces.rounds.resize(busy.size());
      pieces.rounds[round].push_back({shard, start(piece), start(piece + 1)});
    }
  }
  for (std::vector<Piece>& round : pieces.rounds) {
    std::ranges::stable_sort(round, std::greater(),
                             [](const Piece& piece) { return piece.end - piece.begin; });
  }
  for (int shard = 0; shard < shards; ++shard) {
    pieces.whole_shards.push_back(
        {shard, start(shard * max_shards), start((shard + 1) * max_shards)});
  }
  return pieces;
}

}  // namespace gtm
