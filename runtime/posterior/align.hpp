// Gives the clusters of a state the numbers that they have in another.
#pragma once

#include "runtime/posterior/relabel.hpp"

namespace gtm {

/// Renumbers the state so that as many variables as possible agree with the reference, a symmetry
/// at a time. The result depends on the state's partitions, and not on how it numbered them.
/// Members of an open plate that have no match are numbered on from the reference's.
void align(const Database& database, const std::vector<Symmetry>& symmetries,
           const State& reference, State& state);

}  // namespace gtm
