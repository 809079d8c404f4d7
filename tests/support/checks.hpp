// The judge's measures, as Catch2 checks.
#pragma once

#include "tests/support/judge.hpp"

namespace gtm::test {

/// Successive states are not independent, so a right sampler scores somewhat over 1.
constexpr double frequency_tolerance = 2.5;

/// Weights, draws and tallies against the reference, before and after `sweeps` sweeps.
void check_kernels(Fixture& fixture, int sweeps);
/// Returns the rewrites that were applied.
std::set<std::string> check_kernels(const Case& written, const Programs::Planner& planner,
                                    int sweeps);

/// The same, and then the states of a chain against the enumerated posterior.
void check_exact(Fixture& fixture, int sweeps, int apart);

/// The frequency error of `states` states, each `apart` whole steps of the sampler after the last.
double sweep_error(Chain& chain, int states, int apart = 1);

}  // namespace gtm::test
