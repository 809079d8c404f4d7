#include "compiler/codegen/members.hpp"

#include <algorithm>

namespace gtm {

using ir::Value;

Members::Members(Emitter& emit, Expr candidate, int lanes)
    : emit_(emit),
      builder_(emit.builder()),
      candidate_(std::move(candidate)),
      lanes_(lanes),
      count_(std::max<std::int64_t>(emit.plan().ranges.extent(candidate_.type()), 1)),
      vectors_(builder_.integer(room() / lanes_)) {}

ir::Array Members::new_array(Scalar element) const { return builder_.stack_array(element, room()); }

Value Members::numbers(Value first) const { return count_from(first, lanes_); }

Value Members::padded(Value first, Value value, double padding) const {
  return count_ == room() ? value.broadcast(lanes_)
                          : select(numbers(first) < count_, value, padding);
}

Value Members::at(Value first, const Weight& weight) const {
  const Emitter::Frame frame(emit_);
  emit_.bind_lanes(candidate_, first, lanes_);
  return weight(first);
}

void Members::for_each(const Visit& visit, int unroll) const {
  builder_.repeat(vectors_, std::max(unroll, 1), [&](Value vector) {
    std::ignore = at(vector * lanes_, [&](Value first) { return visit(first), first; });
  });
}

ir::RunningSums Members::sum(Scalar precision, const Weight& weight) const {
  return running_sums(new_array(precision), vectors_, lanes_, ir::max_unrolled_vectors,
                      [&](Value vector) { return at(vector * lanes_, weight).broadcast(lanes_); });
}

void Members::for_each_where(const Weight& test, const std::function<void(Value)>& visit) const {
  for_each_true(builder_, count_, lanes_, [&](Value first) { return at(first, test); }, visit);
}

}  // namespace gtm
