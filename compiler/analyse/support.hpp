// Concentrations of 0, and the draws that they rule out.
#pragma once

#include "compiler/analyse/arguments.hpp"

namespace gtm {

/// Throws UserError unless each `support` line is `ARGUMENT > 0`, for an argument of type
/// `real[P]`.
void check_support_lines(const ast::Family& family);

/// Leaves out of a parameter's support the cells where an argument is 0, if the model names its
/// cells and one of `support_lines` names the argument.
void restrict_support(const Model& model, Parameter& parameter,
                      const std::vector<ast::Expr>& support_lines, const Arguments& arguments);

/// Says where a draw is possible, and requires of the data that it can be.
void restrict_draw(Model& model, Draw& draw);

/// Puts latents in one block where zeros tie them together, since neither could move alone.
void join_tied_blocks(Model& model);

}  // namespace gtm
