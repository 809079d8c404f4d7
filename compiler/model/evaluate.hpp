// The meaning of expressions, by walking them.
// It checks data and judges samplers; it never samples.
#pragma once

#include <span>

#include "compiler/model/loops.hpp"

namespace gtm {

/// The value of an operator or function at numbers.
double compute(Op op, std::span<const double> operands);

/// The value of an expression of numbers, params and fixed sizes. Any other size is `unknown_size`.
double evaluate_constant(const Expr& expr, const Model& model, double unknown_size);

/// Every value is a double; members and rows are counted from 0.
class Evaluator {
 public:
  /// Without a state, params have their starting values and latents cannot be read.
  explicit Evaluator(const Database& database, const State* state = nullptr);

  double operator()(const Expr& expr);
  void bind(const Expr& variable, double value);
  /// Binds the variables of `indices` to those of instance number `instance`.
  void bind_instance(const Exprs& indices, std::int64_t instance);

  /// Calls `visit` with the scope's variables bound, for each combination that passes its guard.
  void for_each(const Scope& scope, const std::function<void()>& visit);
  /// The row-major position of `indices` among all values of their types.
  std::int64_t position(const Exprs& indices);
  /// For an open plate, one more than the highest member in use.
  [[nodiscard]] std::int64_t extent(Type type) const;
  /// Whether a variable of `type` can take `value` now: an open plate has only members in use.
  [[nodiscard]] bool exists(Type type, std::int64_t value) const;

  /// Counts a member of an open plate as in use from now on.
  void admit(Type type, std::int32_t member);

  /// Reports a fault at the data row that one of `variables` is bound to, or else at `span`.
  [[noreturn]] void fail_here(const Exprs& variables, const Span& span, const std::string& message);

  /// Gives the value of the nodes that the evaluator cannot read for itself:
  /// Field, Stat, Touched, Vacancy and Point.
  std::function<double(const Expr&)> read_statistic;

 private:
  double read_data(const Expr& expr);
  double read_pair(const Expr& pair);
  void run_nest(const Nest& nest, const std::function<void()>& visit);
  void run_loops(std::span<const Loop> loops, const std::function<void()>& visit);

  const Database& database_;
  const State* state_;
  std::array<std::vector<double>, role_count> bindings_;
  std::map<int, std::vector<bool>> members_in_use_;
  std::vector<const Codes*> rows_by_key_;
  std::map<Expr, Nest> nests_of_sums_;
};

}  // namespace gtm
