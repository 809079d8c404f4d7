// Routines that build and read the histogram of a ParamTerm.
#pragma once

#include "compiler/codegen/emitter.hpp"

namespace gtm {

/// Fills `numbers`, a zeroed hash table of `end` rows, where `end` is a power of 2. Returns 1, or 0
/// if the table is too small.
ir::Value emit_param_histogram(Emitter& emit, const ParamTerm& term,
                               const ir::Arguments& arguments);

/// Returns the term's sum over rows `begin` to `end` of `numbers`, which are of one group.
ir::Value emit_param_density(Emitter& emit, const ParamTerm& term, const ir::Arguments& arguments);

}  // namespace gtm
