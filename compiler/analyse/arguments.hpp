// Binds the arguments of a call such as `Dirichlet(Word, beta)` to the names in its definition.
#pragma once

#include "compiler/analyse/checker.hpp"

namespace gtm {

struct Argument {
  ast::Name name;
  Symbol symbol;
  /// Where the model wrote it.
  Span span;
  /// For a plate written as `k in Topic`, and for a number for each of its members: the `k`.
  std::optional<ast::Name> cell;
};
using Arguments = std::vector<Argument>;

/// `earlier` holds what the definition can already name, such as its family's arguments.
Arguments bind_arguments(const ast::Name& callee, const std::vector<ast::TypedName>& signature,
                         const ast::Expr& call, Checker& checker, Arguments earlier = {});

/// The plates of a product such as `P * P`, where each name is a plate argument.
std::vector<int> plates_named(const std::vector<ast::Name>& product, const Arguments& arguments);

/// `bool`, `int` or `real`, if that is what `typed` declares.
std::optional<Type> number_type(const ast::TypedName& typed);

/// The type of an argument that is a number, or one for each member; refuses any other.
Type argument_type(const ast::TypedName& formal);

/// The `P` of `counts[P]`.
const ast::Name& plate_of_counts(const ast::TypedName& formal);

/// The number that an argument holds, if it holds one, for each member or for all.
Expr* number_in(Argument& argument);

Names names_for(const Arguments& arguments);

/// Adds a definition's `require` lines to the model, for every pass through `scope`. Gives them all
/// as one condition.
Expr add_requirements(Model& model, const ast::Name& callee,
                      const std::vector<ast::Expr>& conditions, Arguments arguments,
                      const Scope& scope, const std::vector<ast::Expr>& support_lines = {});

}  // namespace gtm
