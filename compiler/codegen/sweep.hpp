// The routine that resamples a block's variables.
#pragma once

#include "compiler/codegen/visit.hpp"

namespace gtm {

/// Sweeps places `begin` to `end` of a kernel's order, by whichever rewrite the plan chose. Gives
/// false if it stopped because an open plate needs more room. Such a sweep negates the uniforms
/// that it has used, and skips those, so that the same call can be made again.
ir::Value emit_sweep(Emitter& emit, const Kernel& kernel, Purpose purpose,
                     const ir::Arguments& arguments);

}  // namespace gtm
