// Draws from a statement's predictive distribution, given the draws so far. A family gives only its
// marginal, so a value's weight is the marginal with that value over the marginal without it.
#pragma once

#include "compiler/model/evaluate.hpp"
#include "runtime/sample/random.hpp"

namespace gtm {

class Urn {
 public:
  /// `evaluate` holds the loop variables of whichever statement is drawn, and reads statistics
  /// through this urn.
  Urn(const Database& database, Evaluator& evaluate);

  /// Draws and records a value for each of the left sides; for `count`, the cell that it names.
  std::vector<double> draw(const Draw& statement, Random& random);

  using Point = std::vector<double>;
  /// Of the statement's next value. Nothing normalises it, so it shows a marginal that is wrong.
  double log_probability(const Draw& statement, const Point& value);
  /// Records a value as if it had been drawn.
  void add(const Draw& statement, const Point& value) {
    record(statement, cell_of(statement), value);
  }
  /// The values that a statement of finite type can give next.
  [[nodiscard]] std::vector<Point> candidates(const Draw& statement) const;

 private:
  /// One instance of a parameter.
  struct Cell {
    Point totals;
    std::map<Point, Point> by_value;
    /// For each statement whose weights depend on nothing else, the weight of each value.
    std::map<const Draw*, Point> weights;
  };
  /// A statement's formulas, with Candidate variables for its values and its parameter at its keys.
  struct Prepared {
    Exprs candidates;
    Exprs amounts;
    Expr log_base;
    Expr cell_term;
    Expr value_term;
    Expr violation;
    Expr is_valid;
    /// A value's weight follows from its own statistics alone, up to a factor that all share.
    bool is_separable = false;
  };

  const Prepared& prepare(const Draw& statement);
  Cell& cell_of(const Draw& statement);
  double log_weight(const Draw& statement, const Cell& cell, const Point& value,
                    bool keeps_shared_factor = false);
  double term(const Expr& formula, const Point& fields, bool skips_empty);
  Point grown(const Draw& statement, Point fields);
  Point draw_finite(const Draw& statement, Cell& cell, Random& random);
  double draw_whole(const Draw& statement, const Cell& cell, Random& random);
  double draw_real(const Draw& statement, const Cell& cell, Random& random);
  void record(const Draw& statement, Cell& cell, const Point& value);

  const Database& database_;
  const Model& model_;
  Evaluator& evaluate_;
  std::map<const Draw*, Prepared> prepared_;
  std::map<const Draw*, std::vector<Point>> candidates_;
  std::map<std::pair<int, Point>, Cell> cells_;
  std::map<int, int> open_sizes_;
  Point fields_;
};

}  // namespace gtm
