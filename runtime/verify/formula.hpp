// Reads a conditional that someone derived by hand, as in `z: (theta.n[n.doc, k] + alpha) * ...`.
#pragma once

#include "compiler/derive/condition.hpp"

namespace gtm {

struct Formula {
  /// The tallies that `weight` reads.
  Joint joint;
  /// Takes the formula's variables out, and lists their candidates.
  Conditional conditional;
  /// A candidate's weight, with the totals that the sampler keeps: a draw that every candidate
  /// leaves in the same total stays in it.
  Expr weight;
  /// The same with totals as textbooks have them: without any draw that involves the variables.
  Expr textbook_weight;
};

/// Throws UserError, with the names that are available, if the text is no formula of this model.
Formula read_formula(const Model& model, const std::string& text);

}  // namespace gtm
