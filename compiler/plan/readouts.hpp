// What is read from a chain's tallies between sweeps. Loops run in the order of the layout.
#pragma once

#include "compiler/plan/plan.hpp"

namespace gtm {

/// The log joint, as a sum with one addend for each table.
void plan_totals(Plan& plan, const Rewrite& with_numbers);

void plan_estimates(Plan& plan, const Rewrite& with_numbers);

}  // namespace gtm
