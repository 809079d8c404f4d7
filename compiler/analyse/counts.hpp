// Count tables, and draws whose probability reads one.
#pragma once

#include "compiler/analyse/names.hpp"
#include "compiler/model/model.hpp"

namespace gtm {

/// A count table whose cells are named by keys of these types.
Parameter count_table(const Model& model, const Declared& declared, const Exprs& keys);

/// Each cell's share of its slice, for a table that nothing reads and so is counted to be reported.
/// An empty slice has equal shares, or over an open plate none.
Estimate make_share_estimate(const Model& model, const Parameter& table);

/// What `count` adds to the table's statistics.
Exprs count_amounts();

/// How a distribution's definition sees one slice of the table.
PerValueSymbol counts_as_argument(const Parameter& table);

/// Rewrites the part of a draw's log base that reads counts as terms of the table. The sum over
/// rows of f(count at the row's cell) is the sum over cells of (rows drawn there) f(count).
void group_by_cell(Model& model, Draw& draw);

/// Refuses an unsmoothed draw that could cut the state space in pieces, and requires the data to
/// leave it something to draw.
void check_unsmoothed(Model& model, Draw& draw);

}  // namespace gtm
