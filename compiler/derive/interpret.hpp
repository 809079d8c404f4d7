// Walks the derivation's own steps and formulas over one state, with no compiled code. It is slow,
// and serves worked examples and checks.
#pragma once

#include "compiler/derive/condition.hpp"
#include "compiler/model/evaluate.hpp"

namespace gtm {

class Interpreter {
 public:
  /// Gives steps that count a whole state, and may add to the joint the tallies that they need.
  using Counting = std::function<Steps(Joint&)>;

  /// Counts the state. The database and the joint must outlive the interpreter.
  Interpreter(const Database& database, const Joint& joint, State state,
              const Counting& counting = counting_steps);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  [[nodiscard]] Evaluator& evaluator() { return evaluate_; }
  double operator()(const Expr& expr) { return evaluate_(expr); }
  [[nodiscard]] const State& state() const { return state_; }
  void run(const Steps& steps) { walk(steps, 1); }
  void take_back(const Steps& steps) { walk(steps, -1); }

  /// Binds a block's indices to those of variable number `unit`, and takes it out of the tallies.
  /// Gives the values that it had.
  Codes take_out(const Conditional& conditional, std::int64_t unit);
  /// The values allowed to the variable that is out. Each partition of an open plate comes once.
  std::vector<Codes> candidates(const Conditional& conditional);
  /// Gives those values to the candidates, and to the variable in the state.
  void offer(const Conditional& conditional, const Codes& values);

 private:
  using Cell = std::vector<std::int64_t>;

  Cell cell_of(int tally, int field, const Exprs& keys);
  double read(const Expr& expr);
  void walk(const Steps& steps, int sign);

  const Database& database_;
  const Joint& joint_;
  State state_;
  Evaluator evaluate_;
  std::map<Cell, double> cells_;
};

}  // namespace gtm
