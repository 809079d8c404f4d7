// The conditional density of a sampled param, as sums over histograms. Most cells of a count table
// hold one of a few small counts, so after one pass over the table a density costs only as many
// terms as there are distinct counts.
#pragma once

#include <map>

#include "compiler/derive/tally.hpp"

namespace gtm {

struct Plan;

/// The sum of `body` over `scope`. A histogram row holds one distinct tuple of `inputs`.
struct ParamTerm {
  /// An axis of the param on which the term reads only the element that an input names.
  struct Axis {
    std::int64_t stride = 1;
    std::int64_t extent = 1;
  };

  Scope scope;
  /// All that `body` reads from `scope`. Input i is the coordinate on `axes[i]`, for each axis.
  Exprs inputs;
  std::vector<Axis> axes;
  /// The sums inside `body` read no input past these, so they are computed once for each group of
  /// rows that agree in them.
  std::size_t group_input_count = 0;
  /// It reads input i as `input_variables[i]`.
  Expr body;
  Exprs input_variables;

  /// A row holds its multiplicity, and then the inputs.
  [[nodiscard]] std::int64_t get_row_width() const { return 1 + std::ssize(inputs); }
};

struct ParamUpdate {
  /// The log density of one element, which is Value variable 0.
  Expr log_prior;
  /// Indices into the plan's `param_terms`.
  std::vector<int> terms;
  /// Some statistic reads the param, so the tables are recounted after its update.
  bool changes_statistics = false;
  /// That statistic enters the joint non-linearly, so each density is a recount and a log joint.
  bool recounts_for_each_density = false;
};

/// Fills the plan's `param_updates` and `param_terms`, from the addends of its log joint.
void plan_param_updates(Plan& plan, const Rewrite& with_numbers);

}  // namespace gtm
