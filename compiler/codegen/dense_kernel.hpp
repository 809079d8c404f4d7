// The dense kernel: weighs every candidate of a variable, a vector at a time.
#pragma once

#include "compiler/codegen/draw.hpp"
#include "compiler/codegen/emitter.hpp"

namespace gtm {

/// The open plate that a candidate ranges over, if any.
const OpenPlate* open_plate_of(const Plan& plan, const Expr& candidate);

class DenseKernel {
 public:
  using Value = ir::Value;

  DenseKernel(Emitter& emit, const Kernel& kernel, const ir::Arguments& arguments);
  virtual ~DenseKernel() = default;
  DenseKernel(const DenseKernel&) = delete;
  DenseKernel& operator=(const DenseKernel&) = delete;

  /// Takes the variable `begin` out of the tallies, or puts it in, at its present value.
  void remove();
  void add();
  /// Writes the log weight of each candidate of the variable `begin`, which is out, to `numbers`.
  void log_weights();
  /// Gives the log weight of its present value, and writes the violations to `numbers`.
  Value weigh_current();

 protected:
  void bind_candidates(const std::vector<Value>& values);
  std::vector<Value> current_values();
  void find_ends();
  /// Moves the ends past the unused members that are candidates.
  void offer_vacancies();
  /// Sets `chosen`, unless no candidate has weight.
  void draw_densely(Value uniform, const std::vector<ir::Variable>& chosen);
  /// The share of the total weight that the last candidate has at `value`.
  Value share_of(Value value);
  void clear_groups();
  virtual Value log_weight(Value first);

  Emitter& emit_;
  ir::Builder& builder_;
  const Kernel& kernel_;
  const Conditional& conditional_;
  const ir::Arguments& arguments_;
  const Workspace& workspace_;
  /// The unused members of open plates that are candidates.
  Exprs vacancies_;
  /// For each candidate, one more than its highest value that can have weight.
  std::vector<Value> ends_;

 private:
  using Visit = std::function<void(Value vector, Value first)>;

  [[nodiscard]] Value vectors_in_row() const;
  [[nodiscard]] Value vector_count() const;
  /// Visits each row of candidates, with all but the last bound.
  void for_each_row(const std::function<void(Value row)>& visit);
  /// Visits each vector of candidates, with all of them bound.
  void for_each_vector(const Visit& visit);
  Value is_offered(Value first);
  void try_candidate(const ir::Variable& gain, const ir::Variable& violations);
  void run_trials();
  /// Leaves the log weights in the workspace, and gives the highest in every lane.
  Value score();
  /// `visit` sees each vector of weights, and its number.
  ir::RunningSums weigh(const std::function<void(Value, Value)>& visit = nullptr);
  void bind_unit(Value unit);

  bool counts_violations_;
  int unroll_;
  ir::Array weights_;
  ir::Array violations_;
  std::vector<ir::Variable> open_ends_;
};

}  // namespace gtm
