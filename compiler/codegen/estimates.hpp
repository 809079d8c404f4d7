// Routines that read a parameter's estimates from the tallies.
#pragma once

#include "compiler/codegen/emitter.hpp"

namespace gtm {

/// Adds the value of each cell to `numbers`; or, if it has used cells, each instance's rest.
void emit_estimate(Emitter& emit, const PlannedEstimate& estimate, const ir::Arguments& arguments);

/// For the values `begin` to `end` of the outer index, writes three numbers for each used cell: its
/// instance, its value's number, and the estimate's excess over the rest. Gives how many it wrote.
ir::Value emit_used_cells(Emitter& emit, const PlannedEstimate& estimate,
                          const ir::Arguments& arguments);

}  // namespace gtm
