#pragma once

#include "compiler/model/model.hpp"

namespace gtm {

/// In `for {i, j} in Node`, `has(edges, i, j)` sees only the rows that name the earlier member
/// first. Unless the model asks for the other order too, requires that no row is there only in it.
void require_no_row_is_missed(Model& model);

}  // namespace gtm
