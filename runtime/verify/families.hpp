// Tests that the formulas of a model's families and distributions define probabilities.
#pragma once

#include "runtime/sample/random.hpp"
#include "runtime/verify/report.hpp"

namespace gtm {

/// The marginal of no data must be 1. Walking through the draws of random states, the probabilities
/// that it gives to the next value must add up to 1, and so must the prior of a sampled param.
Findings check_families(const Database& database, Random random);

}  // namespace gtm
