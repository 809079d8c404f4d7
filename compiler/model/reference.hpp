#pragma once

#include "compiler/model/database.hpp"

namespace gtm {

/// The log joint of a state, straight from the model: count everything afresh, then apply each
/// family's marginal. It shares no derivation with the samplers, and is there to judge them.
double reference_log_joint(const Database& database, const State& state);

/// Likewise, one estimate of a parameter given the state. The cells are in row-major order of its
/// indices and, if the estimate has them, its values; none of those may be of an open plate.
std::vector<double> compute_reference_estimate(const Database& database, const State& state,
                                               int parameter, const Estimate& estimate);

}  // namespace gtm
