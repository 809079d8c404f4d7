// Tallies of statistics, and the steps that add rows to them.
#pragma once

#include "compiler/model/model.hpp"

namespace gtm {

struct Field {
  std::string name;
  Type type;
};

/// A table of statistics, and the term that each of its cells adds to the log joint.
struct Tally {
  enum class Use : std::uint8_t {
    Statistics,  ///< Of a parameter or a count table.
    Base,        ///< One cell: the log probability that passes through no statistic.
    Histogram,   ///< The rows of each group by class, behind a loop over pairs.
    Members,     ///< How many variables hold each member of an open plate.
    Summary,     ///< The rows of each variable by their keys. They are kept up to date,
                 ///< so that a sweep need not visit the rows.
    Census,      ///< The members of a plate by class, kept so that no loop need visit them all.
    Scratch,     ///< The rows that one variable moves, grouped by the keys that stay put.
    Shadow,  ///< A number beside each count of another tally: a limit on it, or an earlier value.
    Share,   ///< What one shard of a parallel sweep holds of another tally, or draws for it.
  };
  Use use = Use::Statistics;
  std::string name;
  /// Variables, and Pairs of them, that run over the cells.
  Exprs indices;
  std::vector<Field> fields;
  /// Of Field nodes and `indices`; the parameter's weight is multiplied in.
  Expr term;
  /// Where this holds, the state has probability 0.
  Expr violation = boolean(false);
  /// The term counts only in cells that hold something, as for the members of an open plate.
  bool skips_empty = false;
  /// Data are drawn through it, so annealing tempers its term.
  bool observed = false;
  /// The tally whose rows it groups, shadows or shares; its fields are those of that tally.
  int source = -1;

  /// Each thread of a sweep has a copy of its own.
  [[nodiscard]] bool is_local() const { return use >= Use::Scratch; }
  [[nodiscard]] Expr field(int i) const {
    return named(Op::Field, i, fields[i].type, fields[i].name);
  }
};

using Tallies = std::vector<Tally>;

/// Every field of a cell.
Exprs read_cell(const Tallies& tallies, int tally, const Exprs& keys);
/// A formula of a tally's fields and indices, at the cell `keys` whose fields are `values`.
Expr at_cell(const Tally& tally, const Expr& formula, const Exprs& keys, const Exprs& values);
/// Whether a cell with these fields holds nothing.
Expr is_empty(const Exprs& values);

struct Increment {
  int tally = 0;
  Exprs keys;
  /// One for each field.
  Exprs amounts;
  /// In a trial: what the increment adds to the log joint, and to the number of violations.
  Expr gain;
  Expr violations;
  /// Its step adds everything that a histogram holds for one group.
  bool fills_group = false;
};

/// For each pass through a scope: an increment, or else further steps in order. To take a step
/// back, run its inner steps in reverse and subtract; an amount may therefore read what an
/// earlier step wrote, or what a later one will.
struct Step {
  Scope scope;
  std::optional<Increment> increment;
  std::vector<Step> inner;
};

using Steps = std::vector<Step>;

/// Rewrites every expression of a step, the variables of its scopes included.
Step map(const Step& step, const Rewrite& rewrite);
/// Every guard, key, amount and gain in a step.
Exprs expressions_of(const Step& step);
/// The same as one expression, which is only for searching.
Expr contents_of(const Step& step);
Expr contents_of(const Steps& steps);
/// Every increment in a step, with all the loops and conditions around it as its scope.
Steps flatten(const Step& step);
Steps flatten(const Steps& steps);
/// Those of them that add to `tally`.
Steps leaves_of(const Steps& steps, int tally);
/// The increments of these steps that add to `tally`.
std::vector<Increment> increments_to(const Steps& steps, int tally);
/// The distinct Stat nodes in an expression.
Exprs reads_of(const Expr& expr);
/// Simplifies a step and narrows its scopes; nothing is left of a step that can do nothing.
std::optional<Step> simplify(const Step& step);

}  // namespace gtm
