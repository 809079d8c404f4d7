// The memo for pairs: finds a step whose rows score alike whenever they share a group and a class.
#pragma once

#include "compiler/plan/options.hpp"

namespace gtm {

struct Kernel;

/// A step over the unit's rows in groups of pairs, whose scores can be remembered.
struct Memo {
  /// Among the conditional's steps.
  std::size_t step = 0;
  /// A row's group, and then its class.
  Exprs key;
  std::int64_t entries = 0;
  /// What one row adds to each candidate's log weight, once that row is out.
  Expr row_score;
  /// The kernel's log weight, less those rows.
  Expr cold;
  Expr tempered;
  /// Each tally that the scores read, and a shadow for what it held when they were computed.
  std::map<int, int> shadows;
};

std::optional<Memo> find_memo(const Kernel& kernel, const Planning& planning);

/// Variables that read the same groups are best drawn together, while their scores are in cache.
/// Null if they already are.
std::shared_ptr<const Index> order_for(const Memo& memo, const Kernel& kernel,
                                       const Database& database);

}  // namespace gtm
