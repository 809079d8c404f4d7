#pragma once

#include "compiler/syntax/ast.hpp"

namespace gtm {

/// Every stage recurses over brackets, bodies and chains of operators; these keep the stack small.
constexpr int max_nesting = 100;
constexpr int max_operator_depth = 200;

/// Some checks compare everything with everything; these keep them quick.
constexpr int max_file_bytes = 256 * 1024;
constexpr int max_statements = 2000;
constexpr int max_items = 500;
constexpr int max_name_bytes = 200;

[[noreturn]] void fail_too_deep(const Span& span);

/// Throws UserError with the syntax errors, at most one for each statement.
ast::File parse(Source source);

namespace ast {

/// `z: FORMULA`, or with names for the indices and candidates, `a[i] = g, b[i] = h: FORMULA`.
struct Conditional {
  struct Target {
    Expr variable;
    std::optional<Name> candidate;
  };
  std::vector<Target> targets;
  Expr weight;
};

}  // namespace ast

/// Unlike a model, the formula may have powers, and may break its line anywhere.
ast::Conditional parse_conditional(Source source);

}  // namespace gtm
