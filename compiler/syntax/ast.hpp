// The untyped syntax tree: what the file says, before any name is resolved.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "compiler/syntax/source.hpp"

namespace gtm::ast {

struct Name {
  std::string text;
  Span span;
};

struct Expr {
  enum class Form : std::uint8_t {
    Number,  ///< 0.5
    Name,    ///< alpha
    Call,    ///< text(operands)
    Index,   ///< operands[0][other operands]
    Column,  ///< operands[0].text
    Unary,   ///< text operands[0]
    Binary,  ///< operands[0] text operands[1]
    Pair,    ///< {g, h}
    Tuple,   ///< (a, b)
    List,    ///< [0.4, 0.9]
    Binder,  ///< text in operands[0]
  };
  Form form;
  std::string text;
  Span span;
  std::vector<Expr> operands;
};

/// `name: type`, or `name: type[over]`. Either part may be a product, such as `P * P`.
struct TypedName {
  Name name;
  std::vector<Name> type;
  std::vector<Name> over;

  [[nodiscard]] bool is(std::string_view word) const {
    return type.size() == 1 && type[0].text == word;
  }
  [[nodiscard]] Span type_span() const { return type.front().span.through(type.back().span); }
};

struct Statement;
using Body = std::vector<Statement>;

struct Param {
  Name name;
  Expr value;
  std::optional<Expr> prior;
  /// For `param gamma[A, B]`, which has a value for each member.
  std::vector<Expr> plates;
};

struct Plate {
  std::vector<Name> names;
  std::optional<Expr> size;
  bool open = false;
};

struct Data {
  Name name;
  std::vector<TypedName> columns;
  std::vector<Name> key;
};

struct For {
  std::vector<Name> variables;
  bool unordered = false;  ///< The variables were written `{g, h}`.
  Expr range;
  std::optional<Name> by;
  Body body;
};

struct Draw {
  bool observed = false;
  Expr target;
  Expr distribution;
};

struct Let {
  Name name;
  Expr value;
};

struct If {
  Expr condition;
  Body then;
  Body otherwise;
};

struct Count {
  Expr cell;
};

struct Weight {
  Name parameter;
  Expr power;
};

struct Given {
  Expr target;
  Expr value;
};

struct Require {
  Expr condition;
};

struct Use {
  Name file;
};

/// A line of a family or distribution that holds a formula: `target = value` or `target += value`.
struct Formula {
  Expr target;
  Expr value;
};

struct Distribution {
  Name name;
  std::vector<TypedName> arguments;
  TypedName value;
  std::vector<Expr> requirements;
  std::vector<Formula> increments;
  std::optional<Expr> log_base;
};

struct Family {
  Name name;
  std::vector<TypedName> arguments;
  std::vector<Expr> requirements;
  std::vector<TypedName> statistics;
  std::vector<Distribution> distributions;
  std::optional<Expr> log_marginal;
  /// The target of each is a call, whose operands name the parts of the parameter.
  std::optional<Formula> log_density;
  std::optional<Formula> log_likelihood;
  std::vector<Formula> estimates;
  /// The `support` lines. Each is among `requirements` too.
  std::vector<Expr> supports;
  std::optional<Let> origin;
};

struct Statement {
  std::variant<Param, Plate, Data, For, Draw, Let, If, Count, Weight, Given, Require, Use, Family,
               Distribution>
      node;
  Span span;
  std::string doc;
};

struct File {
  std::shared_ptr<const Source> source;
  std::string doc;
  Body statements;
};

}  // namespace gtm::ast
