// Fits the derivation to one data set: sizes and params become numbers, and blocks get kernels.
#pragma once

#include "compiler/plan/layout.hpp"
#include "compiler/plan/param_updates.hpp"
#include "compiler/plan/shards.hpp"

namespace gtm {

/// An estimate with more cells than this keeps and lists only those that stand out from the rest.
constexpr std::int64_t max_cells_listed = 100'000;

/// For a large estimate that is the same in all the unused cells of an instance.
struct UsedCells {
  /// The parameter's indices, and the estimate in their unused cells.
  Exprs instance;
  Expr rest;
  /// The used cells: `cells` for each value of `outer`, in the order of memory.
  Expr outer;
  Scope cells;
};

/// A formula that is averaged over a chain, for each instance and value of a parameter.
struct PlannedEstimate {
  int parameter = 0;
  std::string name;
  Exprs indices;
  Expr formula;
  std::int64_t cells = 0;
  /// Members of an open plate do not last from state to state, so there is nothing to average.
  bool last_state_only = false;
  std::optional<UsedCells> used;
};

struct Plan {
  const Database* database;
  int vector_bytes;
  Joint joint;
  Ranges ranges;
  std::vector<Kernel> kernels;
  /// For each block, if parallel sweeps were asked for.
  std::vector<Parallelism> parallel;
  Layout layout;

  Steps counting;
  /// The log joint less the priors of sampled params; it is -inf when `violations` is positive.
  Expr log_joint;
  Expr violations;
  /// For each sampled param.
  std::map<int, ParamUpdate> param_updates;
  std::vector<ParamTerm> param_terms;
  std::vector<PlannedEstimate> estimates;
  /// Sums of reals move during a sweep; counting afresh keeps rounding from building up.
  bool drifts = false;
};

Plan make_plan(const Database& database, const PlanOptions& options);

/// What was chosen, and why.
std::string describe_plan(const Plan& plan);

}  // namespace gtm
