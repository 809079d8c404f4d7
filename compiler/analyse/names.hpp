// What each name stands for at a point in a file.
#pragma once

#include <variant>

#include "compiler/model/expr.hpp"
#include "compiler/syntax/ast.hpp"

namespace gtm {

/// A plate, or a product of plates.
struct PlatesSymbol {
  std::vector<int> plates;
};
struct TableSymbol {
  int id;
};
struct ParamSymbol {
  int id;
  /// One for each plate that it was declared over.
  Exprs indices;
};
struct LatentSymbol {
  int id;
};
/// A parameter or count table; with `keys`, one instance of it.
struct ParameterSymbol {
  int id;
  std::optional<Exprs> keys;
};
/// In a family: a member of a product of plates.
struct TupleSymbol {
  Exprs parts;
};
/// In a family: something with a value for each member of a plate, such as a concentration.
struct PerValueSymbol {
  Exprs variables;
  Expr body;
};

using Symbol = std::variant<Expr, PlatesSymbol, TableSymbol, ParamSymbol, LatentSymbol,
                            ParameterSymbol, TupleSymbol, PerValueSymbol>;

/// "a plate", "a table", ...
std::string describe(const Symbol& symbol);

/// Names are found by a linear search.
constexpr int max_names = 5000;

class Names {
 public:
  /// Tells of declarations anywhere in the file, so that a use out of their reach can be explained.
  void foresee(const std::vector<ast::Name>& names);
  /// A global name outlives the body that declares it. Taken and reserved names are refused.
  void declare(const ast::Name& name, Symbol symbol, bool global = true);
  [[nodiscard]] const Symbol* find(std::string_view name) const;
  /// Refuses an unknown name, with a suggestion.
  [[nodiscard]] const Symbol& at(const ast::Name& name) const;
  [[noreturn]] void fail_taken(const ast::Name& name) const;

  /// `forget_locals(mark())` closes a body.
  [[nodiscard]] std::size_t mark() const { return entries_.size(); }
  void forget_locals(std::size_t mark);

 private:
  struct Entry {
    ast::Name name;
    Symbol symbol;
    bool global;
  };
  std::vector<Entry> entries_;
  std::vector<ast::Name> foreseen_;
};

}  // namespace gtm
