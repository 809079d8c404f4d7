#pragma once

#include "runtime/sample/chain.hpp"

namespace gtm {

/// Throws UserError if the log joint depends on the rounding errors of a sum of reals, which it
/// does when sums cancel in a family's formula. The chain is left as it was.
void check_precision(Chain& chain);

}  // namespace gtm
