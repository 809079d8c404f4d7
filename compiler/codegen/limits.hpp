// Keeps each shared count of an overlapped kernel between its two limits.
#pragma once

#include "compiler/codegen/emitter.hpp"

namespace gtm {

/// Sets the limits of every cell about its count.
void centre_limits(Emitter& emit, const Limited& limited, int slack);
/// The same for one cell.
void centre_limits(Emitter& emit, const Limited& limited, const Exprs& keys, int slack);

/// Whether an increment that has just been added, or subtracted, has passed a limit.
ir::Value passes_limit(Emitter& emit, const Limited& limited, const Increment& increment,
                       bool subtracted);

}  // namespace gtm
