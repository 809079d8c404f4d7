// How a conditional is written by hand: as in a family, with counts, powers, products and brackets.
#pragma once

#include "compiler/analyse/checker.hpp"
#include "compiler/derive/collapse.hpp"

namespace gtm {

struct Local {
  ast::Name name;
  Expr value;
};

/// Counts become Stat nodes. A local hides whatever else has its name.
Expr read_weight(const Model& model, const Joint& joint, const std::vector<Local>& locals,
                 const ast::Expr& syntax);

}  // namespace gtm
