// Loops over all pairs of members, at the cost of the rows that `has` finds. Every pair is counted
// as if it had no row, and the few that have one are then corrected. Without `has`, a loop reads
// each member only through its class, such as its block. So the members of each class are kept
// count of, in a census, and the loop over members becomes a loop over classes.
#pragma once

#include "compiler/derive/condition.hpp"
#include "compiler/plan/options.hpp"

namespace gtm {

/// Rewrites the loops of the conditionals, and adds to `joint` the censuses that they read. Gives
/// the steps that count a whole state in the same way.
Steps count_by_census(const Database& database, const PlanOptions& options, Joint& joint,
                      std::vector<Conditional>& conditionals);

/// Whether these steps read one.
bool reads_census(const Steps& steps, const Tallies& tallies);

}  // namespace gtm
