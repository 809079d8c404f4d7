// Takes `has` out of loops over members.
#pragma once

#include "compiler/derive/tally.hpp"

namespace gtm {

/// Steps that add the same. Where a loop over members asks `has` about each, one runs as if the
/// answer were always no, and another corrects it at the rows that are there.
Steps with_rows_corrected(const Step& step);

/// Likewise, but nothing is added that must be taken off again. So every member is still visited,
/// unless the step adds nothing where the answers are all no.
Steps with_rows_apart(const Step& step);

/// The variables of a step's loops over members.
Exprs member_loops(const Step& step);

/// The step with one value in place of one of its loops; nothing if it then adds nothing.
std::optional<Step> at_value(Step step, const Expr& loop, const Expr& value);

Step negated(Step step);

}  // namespace gtm
