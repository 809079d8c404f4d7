// Totals as a reader expects them. The compiler leaves a row in a total when every candidate would
// put it back there; on paper, a total without a variable is the sum of the counts without it.
#pragma once

#include "compiler/teach/working.hpp"

namespace gtm::teach {

/// The statistic of each value that this one sums over the values, or -1.
int summed_statistic(const Model& model, int parameter, int statistic);

/// Takes such rows out too, and adds them back within the formulas.
void complete_totals(const Model& model, Working& working);

}  // namespace gtm::teach
