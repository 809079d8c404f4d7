// What several stages ask of a model's statements, and of the expressions in them.
#pragma once

#include <vector>

#include "compiler/model/model.hpp"

namespace gtm {

/// The distinct Latent nodes, outermost first.
Exprs latents_in(const Expr& expr);
bool same_types(const Exprs& a, const Exprs& b);
/// Gives the variables of one role another.
Expr with_role(const Expr& expr, Role from, Role to);
/// Keeps the loop variables of a statement apart from those of a parameter or a unit.
Expr with_other_variables(const Expr& expr);
/// Minus infinity wherever a log in it is undefined, even one that a power of 0 switches off.
Expr on_its_support(const Expr& log_density);
/// The passes that the data allow, whatever the latents are.
Scope data_part(const Scope& scope);

/// What decides whether a statement draws, and from what: its keys, arguments and guard.
Exprs choosers_of(const Draw& draw);
/// Whether some of its values have probability 0.
bool has_zeros(const Draw& draw);
/// The `count` statements that fill a count table.
std::vector<const Draw*> counts_into(const Model& model, int table);
/// A statement's passes, over Other variables, whose keys and then values start with `cell`.
Scope passes_at(const Draw& draw, const Exprs& cell);

}  // namespace gtm
