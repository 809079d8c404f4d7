// How a model's statements use its tables.
#pragma once

#include "compiler/model/model.hpp"

namespace gtm {

/// The distinct Has nodes of some expressions, about one table or, for -1, about any.
Exprs has_nodes(const Exprs& exprs, int table = -1);

bool loops_over(const Scope& scope, Type type);

/// Whether some latent variable or observation is drawn for each row of a table.
bool draws_for_rows(const Model& model, int table);
/// Whether `given` reads its rows.
bool gives_values(const Model& model, int table);

/// The Has nodes that a statement observes for all members of its loops, as over pairs of nodes.
Exprs observed_has(const Draw& draw, int table = -1);

/// Whether some statement observes a table in that way, so that a row that is absent is data too.
bool is_observed_through_has(const Model& model, int table);
/// Whether it observes both orders of a pair at once, as for edges that have no direction.
bool is_undirected(const Model& model, int table);
/// Whether something is observed of a table, in that way or row by row.
bool observes_rows(const Model& model, int table);

/// Whether a statement loops over the rows, or a `has` that is not itself observed asks about them.
bool rows_shape_model(const Model& model, int table);
/// Whether `has` matches a number in a table. That makes no Has node, but a sum over its rows.
bool is_searched_by_row(const Model& model, int table);

}  // namespace gtm
