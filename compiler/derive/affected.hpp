// Finds the rows whose keys, guard or amounts mention the variables being resampled.
#pragma once

#include "compiler/derive/collapse.hpp"

namespace gtm {

/// One instance of a block: its latents at their own indices, and a candidate value for each.
struct Unit {
  Exprs latents;
  Exprs candidates;
  /// What holds of its indices, as that two rows are a pair.
  Exprs known;
};

struct Affected {
  /// Adds the rows, with the candidates in place of the unit's variables.
  Step step;
  /// False when some mention could not be replaced, and reads the candidate from the state.
  bool is_explicit = true;
};

/// Every contribution to the joint that depends on the unit, as disjoint sets of rows.
std::vector<Affected> affected_rows(const Joint& joint, const Unit& unit);
/// The same for one step.
std::vector<Affected> affected_rows(const Step& step, const Unit& unit);

}  // namespace gtm
