// Checks a family or distribution where it is defined, whether or not anything uses it, by applying
// it to stand-ins for its arguments.
#pragma once

#include "compiler/syntax/ast.hpp"

namespace gtm {

void check_definition(const ast::Family& family);
void check_definition(const ast::Distribution& distribution);

}  // namespace gtm
