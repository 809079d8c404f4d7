// The values of one candidate, a vector at a time.
#pragma once

#include "compiler/codegen/draw.hpp"
#include "compiler/codegen/emitter.hpp"

namespace gtm {

class Members {
 public:
  using Value = ir::Value;
  /// Called with the candidate bound to the lanes from `first` on.
  using Visit = std::function<void(Value first)>;
  using Weight = std::function<Value(Value first)>;

  Members(Emitter& emit, Expr candidate, int lanes);

  /// Loops then stop after this many vectors.
  void stop_after(Value vectors) { vectors_ = vectors; }

  [[nodiscard]] std::int64_t count() const { return count_; }
  /// With the padding.
  [[nodiscard]] std::int64_t room() const { return round_up(count_, lanes_); }
  [[nodiscard]] ir::Array new_array(Scalar element) const;
  [[nodiscard]] Value numbers(Value first) const;
  /// `value`, with `padding` in the lanes past the last member.
  [[nodiscard]] Value padded(Value first, Value value, double padding = 0) const;

  /// With no `unroll`, code that seldom runs stays short.
  void for_each(const Visit& visit, int unroll = ir::max_unrolled_vectors) const;
  /// The weights must be 0 in the padding.
  [[nodiscard]] ir::RunningSums sum(Scalar precision, const Weight& weight) const;
  void for_each_where(const Weight& test, const std::function<void(Value member)>& visit) const;

 private:
  [[nodiscard]] Value at(Value first, const Weight& weight) const;

  Emitter& emit_;
  ir::Builder& builder_;
  Expr candidate_;
  int lanes_;
  std::int64_t count_;
  Value vectors_;
};

}  // namespace gtm
