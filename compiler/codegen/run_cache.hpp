// The factors that a run of variables shares in a sparse sweep, by member. Their sums are kept for
// a few blocks of members, so that one can be drawn without a pass over all.
#pragma once

#include "compiler/codegen/members.hpp"

namespace gtm {

class RunCache {
 public:
  using Value = ir::Value;

  RunCache(Emitter& emit, const Kernel& kernel);

  [[nodiscard]] const ir::Array& factors() const { return factors_; }
  [[nodiscard]] Value total() const { return (*total_).to(sparse_.precision); }

  /// With the candidate bound to a member whose counts have changed.
  void follow();
  /// Fills the cache afresh, if the variable that is bound starts a new run.
  void enter_run();
  ir::Drawn draw(Value uniform);

 private:
  void fill(Value block);

  Emitter& emit_;
  ir::Builder& builder_;
  const Sparse& sparse_;
  const Expr& candidate_;
  int lanes_;
  Members members_;
  /// The members in a block. There are no more blocks than lanes.
  std::int64_t block_;
  ir::Array factors_;
  ir::Array block_sums_;
  ir::Variable total_;
  ir::Variable run_;
};

}  // namespace gtm
