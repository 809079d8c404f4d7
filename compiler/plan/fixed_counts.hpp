// A table that counts rows of data, such as each document's authors, never changes, and `has` says
// which cells an unsmoothed draw can take. So it needs no cells, of which there could be billions.
#pragma once

#include "compiler/derive/collapse.hpp"
#include "compiler/plan/options.hpp"

namespace gtm {

/// Takes the cells of such tables out of the joint. Each draw then adds its own term.
void drop_fixed_counts(const Database& database, const PlanOptions& options, Joint& joint);

}  // namespace gtm
