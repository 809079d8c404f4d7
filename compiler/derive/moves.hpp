// The closed form of what a variable's rows add to one tally's term.
//
// Rows arrive move by move. A move is one row, or the rows of a loop grouped by the keys that do
// not depend on the candidate. Each finds its cell as the earlier moves left it, which is where
// corrections such as `+ [k = l]` come from.
#pragma once

#include "compiler/derive/delta.hpp"

namespace gtm {

/// Whether the rows of a flat step, which adds to `tally`, can be grouped once for all candidates.
bool can_group(const Step& step, const Tally& tally);

/// Whether the candidate decides which of its rows count, as in `if z[i] == z[j]`. They are then
/// grouped by what it is compared with.
bool compares_rows(const Step& step);

/// Whether fixing `known` leaves at most one pass through the scope.
bool determines(const Model& model, const Scope& scope, const Exprs& known);

struct ClosedForm {
  /// Steps that fill scratch tallies, to be run before the factors are read.
  Steps groupings;
  /// One for each move, less the terms that are the same for every candidate.
  std::vector<Delta> factors;
  /// The steps again, with grouped rows added a group at a time.
  Steps moves;
};

/// Whether a move is one row or a set of groups, so that `added_at` can tell what it adds.
bool is_summarised(const Step& move);

/// What such a move adds to each field of the cell `keys`.
Exprs added_at(const Step& move, const Exprs& keys);

/// `steps` are flat, can be grouped, and add to one tally. Scratch tallies are added to `tallies`.
ClosedForm closed_form(const Model& model, const Steps& steps, Tallies& tallies);

/// The Field nodes to which any of these flat steps, all on one tally, adds.
Exprs moving_fields(const Tally& tally, const Steps& steps);

}  // namespace gtm
