// The typed model: names resolved, loops and conditions flattened into scopes, families applied.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/model/expr.hpp"
#include "compiler/syntax/source.hpp"

namespace gtm {

/// What every named thing has.
struct Declared {
  std::string name;
  std::string doc;
  Span span;
};

struct Param : Declared {
  Type type;
  std::vector<double> values;
  bool is_list = false;
  /// Set by the caller, in place of the model's default.
  bool overridden = false;
  /// For a sampled param: the log density of one element, which is Value variable 0.
  std::optional<Expr> log_prior;
};

struct Plate : Declared {
  enum class Members : std::uint8_t { Fixed, FromData, Open };
  Members members = Members::FromData;
  int fixed_size = 0;
  /// The param that its size is, or -1.
  int size_param = -1;

  [[nodiscard]] bool is_fixed() const { return members == Members::Fixed; }
  [[nodiscard]] bool is_open() const { return members == Members::Open; }
};

struct Column {
  std::string name;
  Type type;
};

struct Table : Declared {
  std::vector<Column> columns;
  std::vector<int> key;
  /// False when rows may repeat a key, so that nothing can rely on it.
  bool key_is_checked = true;
};

/// The rows of a table, split by the column `by` (or not at all, for -1) and in file order.
struct Grouping {
  int table = 0;
  int by = -1;
  bool operator==(const Grouping&) const = default;
};

/// Something with one instance for each pass through the loops around its declaration.
struct Indexed : Declared {
  Scope scope;
  /// The scope's variables, in the declared order; the two of a loop over pairs make one Pair.
  Exprs indices;
};

struct Statistic {
  std::string name;
  Type type;
  /// Kept for each value that the parameter can give, as a Dirichlet's counts are.
  bool per_value = false;
};

struct Estimate {
  std::string name;
  bool per_value = false;
  Expr formula;
};

/// A parameter that is integrated out, or a table that `count` fills: whatever has statistics.
/// Its formulas read statistic i as Field i. Its log marginal is the sum over its instances of
/// `cell_term`, plus the sum over its instances and `values` of `value_term`.
struct Parameter : Indexed {
  /// As written, such as "Dirichlet(Word, beta)"; empty for a count table.
  std::string prior;
  /// Its family's name, and the arguments that are numbers.
  std::string family;
  Exprs arguments;
  /// What the marginal is the integral of, where the family says. These read the parameter through
  /// Point nodes, and a statistic of each value as a Field with that value for its operands.
  std::optional<Expr> log_density;
  std::optional<Expr> log_likelihood;
  Exprs values;
  std::vector<Statistic> statistics;
  Expr cell_term;
  Expr value_term;
  /// Holds for the instances and values that can be drawn: not those whose concentration is 0.
  /// Only they have a `value_term`.
  Expr support = boolean(true);
  /// For the arguments that are 0 outside the support: something positive that equals them inside.
  Substitution within_support;
  /// Holds, for an instance and value, when the state has probability 0.
  Expr violation = boolean(false);
  Expr weight = 1;
  std::vector<Estimate> estimates;
  /// The open plate whose partition this parameter draws, or -1.
  int open_plate = -1;

  [[nodiscard]] bool is_count_table() const { return prior.empty(); }
};

/// The number that a parameter's sums of reals are taken about. Origin i is read as Tabulated i.
struct Origin {
  int parameter = 0;
  /// The parameter's indices that it varies with.
  std::vector<std::size_t> axes;

  [[nodiscard]] Exprs select_keys(const Exprs& parameter_keys) const {
    Exprs keys;
    for (const std::size_t axis : axes) keys.push_back(parameter_keys[axis]);
    return keys;
  }
};

struct Latent : Indexed {
  Type type;
};

/// A `~` or `count` statement, with the loops and conditions around it.
struct Draw {
  enum class Of : std::uint8_t { Latent, Observation, Count };
  Of of = Of::Latent;
  Span span;
  Scope scope;
  /// One for each loop around it: its variable, or the Pair of its two.
  Exprs axes;
  /// The left side: one expression, or several that are drawn together.
  Exprs values;
  /// The left side and the distribution's name, as written.
  std::string target;
  std::string distribution;
  /// The distribution's arguments that are numbers.
  Exprs arguments;
  /// The parameter drawn from and its instance; -1 for a distribution that has none.
  int parameter = -1;
  Exprs keys;
  /// What this adds to each of the parameter's statistics.
  Exprs amounts;
  /// The part of the log probability that does not pass through statistics.
  Expr log_base;
  /// What the distribution requires of its arguments and values.
  Expr support = boolean(true);
  /// Where this fails, the data alone give the draw probability 0.
  Expr possible = boolean(true);
  /// Drawn from counts that are not smoothed, so that some values have probability 0.
  bool unsmoothed = false;
};

struct Given {
  Span span;
  Scope scope;
  Expr latent;
  Expr value;
};

/// A condition on params and data, checked before sampling.
struct Requirement {
  struct Shown {
    std::string text;
    Expr value;
  };
  Span span;
  Scope scope;
  Expr condition;
  std::string message;
  std::vector<Shown> shown;
  /// Stands between the message and the values shown.
  std::string link = ", but";
};

struct Model {
  std::shared_ptr<const Source> source;
  /// The files that `use` brought in.
  std::vector<std::shared_ptr<const Source>> used;
  std::string doc;
  std::vector<Param> params;
  std::vector<Plate> plates;
  std::vector<Table> tables;
  std::vector<Grouping> groupings;
  std::vector<Parameter> parameters;
  std::vector<Origin> origins;
  std::vector<Latent> latents;
  /// The latents that are sampled together, in sweep order.
  std::vector<std::vector<int>> blocks;
  std::vector<Draw> draws;
  std::vector<Given> givens;
  std::vector<Requirement> requirements;

  [[nodiscard]] bool is_open(Type type) const {
    return (type.kind == Kind::Member || type.kind == Kind::MemberPair) &&
           plates[type.of].is_open();
  }
  [[nodiscard]] bool is_sampled(const Expr& expr) const {
    return expr.is(Op::Param) && params[expr.id()].log_prior;
  }
  [[nodiscard]] bool mentions_sampled(const Expr& expr) const {
    return mentions(expr, [&](const Expr& e) { return is_sampled(e); });
  }
  /// A latent at its own indices.
  [[nodiscard]] Expr own(int latent) const {
    const Latent& it = latents[latent];
    return named(Op::Latent, latent, it.type, it.name, it.indices);
  }
  /// Levels are typed by a column's number among the columns of all tables.
  [[nodiscard]] Type level_type(int table, int column) const;
  [[nodiscard]] std::pair<int, int> table_and_column(Type level) const;
  /// "Topic", "bool", "row of tokens".
  [[nodiscard]] std::string name_of(Type type) const;
};

/// What makes the two variables of a Pair a pair: their order, and for rows their shared group.
Expr pair_guard(const Model& model, const Expr& pair);

/// The loops that run over every instance of `indices`.
Scope loops_of(const Model& model, const Exprs& indices);

/// How many `count` rows fall in the cells whose first keys are `keys`.
Expr rows_counted(const Model& model, int table, const Exprs& keys);

/// The names of declared things, in order.
template <class Things>
std::vector<std::string> names_of(const Things& things) {
  std::vector<std::string> names;
  names.reserve(things.size());
  for (const auto& thing : things) names.push_back(thing.name);
  return names;
}

/// The position of the thing called `name`, or -1.
template <class Things>
int find_named(const Things& things, std::string_view name) {
  for (int i = 0; i < std::ssize(things); ++i) {
    if (things[i].name == name) return i;
  }
  return -1;
}

}  // namespace gtm
