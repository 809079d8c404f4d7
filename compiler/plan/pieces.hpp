// Deals a block's variables to pieces, and the pieces to rounds.
#pragma once

#include "compiler/plan/keys.hpp"

namespace gtm {

/// The most threads that can share a chain. It is fixed, so that their number changes no result.
constexpr int max_shards = 8;

/// Places `begin` to `end` of a sweep's order, which work on one shard's local tallies.
struct Piece {
  int shard = 0;
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

struct Pieces {
  Index order;
  /// No two pieces of a round have a value of any key in common. The largest come first.
  std::vector<std::vector<Piece>> rounds;
  std::vector<Piece> whole_shards;
};

/// A shard is a range of one key. Within a piece, variables keep the order `within`, if given.
Pieces deal_pieces(const Database& database, const Unit& unit, const Exprs& keys,
                   const Index* within);

}  // namespace gtm
