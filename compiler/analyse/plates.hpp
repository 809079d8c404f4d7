#pragma once

#include "compiler/model/model.hpp"

namespace gtm {

/// Throws UserError unless the plate has a source of members: a size, a column of data, or, for
/// an open plate, one prior that all its variables trace back to.
void check_plate(const Model& model, int id);

}  // namespace gtm
