// Parallel sweeps. The variables of a block are dealt to pieces by one or two keys, such as their
// document and their word, and pieces that share no value of either run side by side.
//
// What they still share is a few small tallies, which an auxiliary variable takes apart for one
// sweep. With n split among the shards g, and any a(g) that sum to a:
//
//   rising(a, n)     = E[x^n]                                        x ~ Gamma(a)
//   1 / rising(a, n) = E[prod p(g)^n(g)] / prod rising(a(g), n(g))   p ~ Dirichlet(a(g))
//
// So x or p is drawn from its posterior, and given that the shards are independent. Everything else
// stays integrated out, and the chain stays exact.
#pragma once

#include "compiler/plan/kernel.hpp"
#include "compiler/plan/pieces.hpp"

namespace gtm {

/// One term's auxiliary variable, for each cell of a shared tally.
struct Auxiliary {
  /// The local tally that holds the draws.
  int tally = 0;
  bool is_dirichlet = false;
  /// A shard's part of the posterior's shape.
  Expr shape;
  /// Draws are raised to this. It is so far below a typical draw that no float could tell.
  double floor = 0;
  std::int64_t cells = 0;
};

struct Sharding {
  Kernel kernel;
  Exprs keys;
  int shards = 1;
  /// The pieces of one round can run side by side.
  std::vector<std::vector<Piece>> rounds;
  /// Each shard's pieces together.
  std::vector<Piece> whole_shards;
  std::vector<Auxiliary> auxiliaries;
  /// The local tallies that stand in for shared ones.
  std::vector<int> shares;
  /// Puts one variable in those.
  Steps counting;
  /// Adds those to the tallies that they stand in for.
  Steps returning;
  /// Only this block's draws change what the shards hold.
  bool shares_last = false;
};

/// A block's parallel sweep, or why it has none.
struct Parallelism {
  std::optional<Sharding> sharding;
  std::string obstacle;
};

/// `with_numbers` folds params and sizes in.
Parallelism plan_parallel(const Kernel& serial, const Rewrite& with_numbers,
                          const Planning& planning);

}  // namespace gtm
