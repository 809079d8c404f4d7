// Pairs as histograms. When a statement reads each row of a pair only through a few discrete
// values, its class, and treats the two rows alike, its statistics are a quadratic form in the
// number of rows of each class. The pairs are then never visited.
#pragma once

#include "compiler/derive/tally.hpp"

namespace gtm {

/// A statement over pairs of rows, restated over pairs of classes.
struct PairClasses {
  const Draw* draw = nullptr;
  int grouping = 0;
  Expr row;
  /// The variable for the `by` column's value, if there is one.
  Exprs group;
  /// The class of `row`, and variables for the classes of the two rows of a pair.
  Exprs classes;
  Exprs first;
  Exprs second;
  /// What one pair adds, in terms of `group`, `first` and `second`.
  Steps steps;
};

/// Two ways to keep the same histogram and statistics.
struct FoldedPairs {
  PairClasses classes;
  int histogram = 0;
  /// A row arrives, and pairs with the rows that are there.
  Step by_row;
  /// A whole group arrives.
  Step by_group;
  /// The latents that are read through the class of a row, and in no other way.
  std::vector<int> row_latents;
};

/// Nothing, unless the statement stands in one loop, over pairs, and has the form described above.
std::optional<PairClasses> classify_pairs(const Model& model, const Draw& draw,
                                          const std::vector<Increment>& increments);

/// Adds the histogram to `tallies`.
FoldedPairs fold_pairs(const Model& model, const PairClasses& pairs, Tallies& tallies);

}  // namespace gtm
