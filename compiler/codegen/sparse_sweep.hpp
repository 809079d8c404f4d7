#pragma once

#include "compiler/codegen/visit.hpp"

namespace gtm {

/// The sweep of a kernel that has the sparse rewrite.
void emit_sparse_sweep(Emitter& emit, const Kernel& kernel, Purpose purpose,
                       const ir::Arguments& arguments);

}  // namespace gtm
