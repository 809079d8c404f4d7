// The names that a statement declares and reads, from its syntax alone. They tell which later
// statements are bound to fail once one has.
#pragma once

#include <set>

#include "compiler/syntax/ast.hpp"

namespace gtm {

/// What the statement itself declares, leaving its bodies aside.
std::vector<ast::Name> names_declared(const ast::Statement& statement);

/// What the statement and its bodies declare.
std::vector<ast::Name> names_declared_within(const ast::Statement& statement);

struct NamesRead {
  std::set<std::string> values;
  /// Of functions, distributions and families.
  std::set<std::string> calls;
};

/// What the statement itself reads, leaving its bodies aside.
NamesRead names_read(const ast::Statement& statement);

}  // namespace gtm
