// Holds whole sweeps to the enumerated posterior.
#pragma once

#include "runtime/sample/chain.hpp"
#include "runtime/verify/report.hpp"

namespace gtm {

/// Whether every state can be listed in a second or two.
bool can_enumerate(const Database& database);

/// Starts many short chains at draws from the exact posterior, and tests whether their ends follow
/// it too. The ends are independent, so slow mixing raises no false alarm, as in one long chain.
Findings check_invariance(Programs& programs, Random random);

}  // namespace gtm
