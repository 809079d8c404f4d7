// The sparse rewrite: (n[k] + b) c[k] is n[k] c[k], summed over the few members that have a count,
// plus b c[k], whose sum is cached. It pays when successive variables share c, as the tokens of a
// document do, and a draw changes c only at the two members that it moves between.
#pragma once

#include <set>

#include "compiler/plan/options.hpp"
#include "compiler/plan/ratio.hpp"

namespace gtm {

struct Kernel;

/// A tally kept as rows of its non-zero cells. An entry holds a member above its count, and a row
/// is in falling order and padded with 0, so that it depends on the state and not on its history.
struct Listing {
  int tally = 0;
  int member_axis = 0;
  int count_bits = 0;
  Scalar entry = Scalar::I32;
  int lanes = 1;
  /// Where each row begins, by the row-major position of the other keys; and where the last ends.
  Codes starts;
};

struct Sparse {
  SmoothedCount listed;
  std::shared_ptr<const Listing> listing;
  Ratio cached;
  /// The cache is filled afresh whenever one of these changes.
  Exprs run_keys;
  /// Set when the variables must be sorted for that to be rare.
  std::shared_ptr<const Index> order;
  Scalar precision = Scalar::F32;

  /// What the prior expects for the average variable: the entries in its row, the share of draws
  /// that go to the smoothing, and the variables that share its cache.
  double entries = 0;
  double smoothed_share = 0;
  double run_length = 1;
};

/// One for each factor of the weight that could be listed. No other kernel may read its tally.
std::vector<Sparse> find_sparse(const Kernel& kernel, const std::set<int>& read_elsewhere,
                                const Planning& planning);

/// The keys of a listed cell that name its row.
Exprs row_keys(const Listing& listing, Exprs keys);

}  // namespace gtm
