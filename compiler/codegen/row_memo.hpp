// The memo for pairs. A row's scores are remembered by its group and class until a row of that
// group moves, so a variable that stays put is never taken out.
#pragma once

#include "compiler/codegen/emitter.hpp"

namespace gtm {

class RowMemo {
 public:
  /// Emits code that outdates the entries of each group whose cells are not what they were: other
  /// routines change the tallies without telling it.
  RowMemo(Emitter& emit, const Kernel& kernel, const Workspace& workspace);

  /// Sums the scores of the unit's rows, which are in at the value `old`.
  void sum_scores(ir::Value old);
  [[nodiscard]] ir::Value scores(ir::Value first) const {
    return totals_.load(first, kernel_.lanes);
  }
  void move(ir::Value old, ir::Value chosen);

 private:
  void for_each_vector(const std::function<void(ir::Value first)>& visit);
  void compute(ir::Value entry, ir::Value old);
  void outdate(ir::Value group) const;
  /// Brings the shadows of a group up to date, and gives whether they already were.
  ir::Value update_shadows(const Expr& group);

  Emitter& emit_;
  ir::Builder& builder_;
  const Kernel& kernel_;
  const Expr& candidate_;
  const Memo& memo_;
  const Step& step_;
  ir::Array scores_;
  ir::Array totals_;
  /// An entry holds while its stamp equals its group's version.
  ir::Array stamps_;
  ir::Array versions_;
  /// Whether the shadows hold what all of a group's entries were computed from.
  ir::Array unmoved_;
};

}  // namespace gtm
