#include "compiler/codegen/delayed_moves.hpp"

#include <algorithm>

namespace gtm {

using ir::Value;

DelayedMoves::DelayedMoves(Emitter& emit, const Kernel& kernel, Follow follow)
    : emit_(emit),
      steps_(kernel.updates.delayed),
      candidate_(kernel.conditional.unit.candidates[0]),
      delay_(kernel.overlap.value().delay),
      follow_(std::move(follow)),
      size_(emit.builder().integer(0)) {
  const auto new_array = [&](Scalar type) { return emit.builder().stack_array(type, delay_ + 1); };
  values_ = {new_array(Scalar::I32), new_array(Scalar::I32)};
  replace(contents_of(steps_), [&](const Expr& e) -> std::optional<Expr> {
    if (!reads_row(e) || mentions(e, Role::Candidate)) return std::nullopt;
    if (!inputs_.contains(e)) {
      inputs_[e] = new_array(e.type().is_finite() ? Scalar::I32 : Scalar::F64);
    }
    return e;
  });
}

void DelayedMoves::push(Value old, Value chosen) {
  for (const auto& [input, array] : inputs_) array.store(*size_, emit_(input));
  values_[0].store(*size_, old);
  values_[1].store(*size_, chosen);
  size_.add(!equal(old, chosen));
}

void DelayedMoves::flush() {
  // Binding `z[i]` forgets all that contains it, such as `z[z[i]]`, so the smaller comes first.
  Exprs inputs;
  for (const auto& [input, array] : inputs_) inputs.push_back(input);
  std::ranges::stable_sort(inputs, {}, &Expr::node_count);
  emit_.builder().for_range(0, *size_, [&](Value index) {
    const Emitter::Frame frame(emit_);
    for (const Expr& input : inputs) emit_.bind(input, inputs_.at(input).load(index));
    for (const bool taken_back : {true, false}) {
      emit_.with(candidate_, values_.at(taken_back ? 0 : 1).load(index), [&] {
        taken_back ? emit_.take_back(steps_) : emit_.run(steps_);
        follow_(taken_back);
      });
    }
  });
  size_.set(0);
}

}  // namespace gtm
