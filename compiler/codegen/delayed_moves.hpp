// A queue of moves whose effect on the shared tallies is put off. A variable that stays where it is
// then costs those tallies nothing, and no branch has to guess whether it will.
#pragma once

#include "compiler/codegen/emitter.hpp"

namespace gtm {

class DelayedMoves {
 public:
  using Value = ir::Value;
  /// Called with the candidate bound, after the steps were taken back, or run.
  using Follow = std::function<void(bool taken_back)>;

  DelayedMoves(Emitter& emit, const Kernel& kernel, Follow follow);

  /// For the variable that is bound. It is dropped if the two values are the same.
  void push(Value old, Value chosen);
  [[nodiscard]] Value is_full() const { return equal(*size_, delay_); }
  void flush();

 private:
  Emitter& emit_;
  const Steps& steps_;
  const Expr& candidate_;
  int delay_;
  Follow follow_;
  /// What the steps read of a variable, which may have changed by the time that they run.
  std::map<Expr, ir::Array> inputs_;
  std::array<ir::Array, 2> values_;
  ir::Variable size_;
};

}  // namespace gtm
