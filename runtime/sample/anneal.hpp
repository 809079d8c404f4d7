// Whether warm-up anneals, and how hot it starts.
#pragma once

#include "runtime/sample/chain.hpp"

namespace gtm {

bool anneals(const Plan& plan);

/// The inverse temperature at which a frozen chain melts, from how firmly its variables are held.
double melting_point(Chain& chain, Random& random);

}  // namespace gtm
