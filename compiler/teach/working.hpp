// One block's conditional, arranged as a derivation on paper would have it. The factors are the
// compiler's own; nothing here derives them a second time.
#pragma once

#include "compiler/derive/interpret.hpp"
#include "compiler/teach/product.hpp"

namespace gtm::teach {

/// Rows arriving at the cells of one tally.
struct Move {
  int tally = 0;
  Scope scope;
  Exprs keys;
  /// The cell's fields as earlier moves left them.
  Exprs before;
  Exprs amounts;
  /// It is the same for every candidate, and is kept so that its parameter's factor sums to 1.
  bool normalises = false;
  /// Nothing else adds to these cells, so they start empty.
  bool owns_cells = false;
  /// Which cells the rows reach depends on the candidate.
  bool regroups = false;
};

/// The part of a candidate's log weight that comes from one parameter, or from none (-1).
struct Piece {
  int parameter = -1;
  Expr log_weight;
};

/// The conditional wherever all of `conditions` hold.
struct Case {
  Exprs conditions;
  std::vector<Piece> pieces;
};

struct Working {
  std::vector<int> block;
  Joint joint;
  Conditional conditional;
  /// Fill the scratch tallies that the pieces read, once a candidate is offered.
  Steps groupings;
  std::vector<Move> moves;
  std::vector<Piece> pieces;
  std::vector<Case> cases;
  Expr violations;
};

Working work_out(const Model& model, const std::vector<int>& block);

/// The parameter whose statistics a tally holds, or -1.
int parameter_of(const Joint& joint, int tally);
Delta delta_of(const Working& working, const Move& move);
/// A field of a tally's cell as a sum over the rows that these flat steps add to it.
Expr total_of(const Steps& steps, int tally, int field, const Exprs& keys);
/// The same with the model's loop variables kept apart from any in `keys`.
Expr definition_of(const Joint& joint, int tally, int field, const Exprs& keys);

/// What the printed formula makes of one candidate.
struct Weight {
  Codes values;
  /// The log of each piece.
  std::vector<double> pieces;
  double probability = 0;
};

/// For a variable that is out. `visit` is called with each candidate offered and grouped.
std::vector<Weight> weigh(const Model& model, const Working& working, Interpreter& interpreter,
                          const std::vector<Codes>& candidates,
                          const std::function<void()>& visit = {});

}  // namespace gtm::teach
