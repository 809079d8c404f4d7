// Turns a scope into nested loops, as a query planner turns a join into index lookups.
#pragma once

#include "compiler/model/database.hpp"

namespace gtm {

struct Loop {
  Expr variable;
  /// When set, the loop visits only the entries of this index that are filed under the
  /// row-major position of `keys`.
  const Index* index = nullptr;
  Exprs keys;
  /// The part of the guard that can be tested once `variable` is bound.
  Expr condition;
};

struct Nest {
  /// The part of the guard that needs no loop.
  Expr condition;
  std::vector<Loop> loops;
};

Nest nest_loops(const Scope& scope, const Database& database);

}  // namespace gtm
