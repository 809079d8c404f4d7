// Signs that follow from the form of an expression, whatever the data and the state are.
#pragma once

#include "compiler/model/model.hpp"

namespace gtm {

bool is_positive(const Model& model, const Expr& expr);
bool is_never_negative(const Model& model, const Expr& expr);

}  // namespace gtm
