#include "compiler/codegen/draw.hpp"

#include <algorithm>

namespace gtm::ir {
namespace {

/// Each lane's sum with those before it. Most shuffles stay within 16 bytes, which is quicker.
Value prefix_sums(Value value) {
  for (int half = 1; half < value.lanes; half *= 2) {
    std::vector<int> sources(value.lanes);
    for (int i = 0; i < value.lanes; ++i) sources[i] = (i & half) == 0 ? -1 : i / half * half - 1;
    value = value + value.shuffle(sources);
  }
  return value;
}

/// The next number down from a positive one. From 0 it is no number at all.
Value just_below(Value x) {
  return (x.bits_as(x.type == Scalar::F32 ? Scalar::I32 : Scalar::I64) - 1).bits_as(x.type);
}

}  // namespace

RunningSums::RunningSums(Array sums, Value vectors, Value last, int unroll)
    : sums(sums), vectors(vectors), last(last), unroll(unroll) {
  up_to_lanes = prefix_sums(last);
  total = up_to_lanes.lane(last.builder->integer(last.lanes - 1)).broadcast(last.lanes);
}

RunningSums running_sums(const Array& sums, Value vectors, int lanes, int unroll,
                         const std::function<Value(Value)>& weight) {
  // Adding -0 changes nothing, so the first addition folds away.
  const Variable total(sums.builder->constant(sums.element, -0.0).broadcast(lanes));
  sums.builder->repeat(vectors, unroll, [&](Value vector) {
    total.add(weight(vector));
    sums.store(vector * lanes, *total);
  });
  return {sums, vectors, *total, unroll};
}

Drawn pick(const RunningSums& weights, Value target) {
  const Value last = weights.last;
  Builder& builder = *last.builder;
  const Value has_weight = last > 0;
  const Variable bits(lane_bits(has_weight & (weights.up_to_lanes > target)));
  const Variable found(builder.constant(Scalar::Bool, 1));
  builder.if_rare(equal(*bits, 0), [&] {
    found.set(any(has_weight));
    bits.set(select(*found, lane_bits(has_weight), 1));
  });
  const Value lane = last.lanes == 1 ? (*bits).like(0) : lowest_bit(*bits);
  // What is left of the target on reaching each lane.
  const Value left = last.lanes == 1 ? target : max(target - (weights.up_to_lanes - last), 0);
  const auto sums_to = [&](Value vector) {
    return weights.sums.load(vector * last.lanes, last.lanes);
  };
  if (weights.vectors.known() == 1) return {lane, *found};
  // However `left` is rounded, it must not pass the last weight of a lane.
  if (weights.vectors.known() == 2) {
    const Value first = sums_to(lane.like(0));
    return {lane + ((lane_bits((first < last) & (first <= left)) >> lane) & 1) * last.lanes,
            *found};
  }
  const Value within = min(left, just_below(last));
  const Variable places(builder.lane_numbers(last.lanes));
  builder.repeat(weights.vectors - 1, weights.unroll, [&](Value vector) {
    places.set(select(sums_to(vector) <= within, *places + last.lanes, *places));
  });
  return {(*places).lane(lane), *found};
}

Drawn draw(const RunningSums& weights, Value uniform) {
  return pick(weights, weights.total * uniform.to(weights.total.type));
}

void for_each_true(Builder& builder, std::int64_t count, int lanes,
                   const std::function<Value(Value)>& test,
                   const std::function<void(Value)>& visit) {
  // The end of each loop over bits is mispredicted, so a word of them is gathered for each.
  const std::int64_t padded = round_up(count, lanes);
  const std::int64_t word = std::min<std::int64_t>(padded, 64);
  builder.repeat(builder.integer(round_up(count, word) / word), 1, [&](Value number) {
    const Value start = number * word;
    Value bits = builder.integer(0);
    for (std::int64_t i = 0; i < word; i += lanes) {
      const Value holds = test(min(start + i, padded - lanes)).to(Scalar::Bool).broadcast(lanes) &
                          (count_from(start + i, lanes) < count);
      bits = bits | (lane_bits(holds).to(Scalar::I64) << i);
    }
    builder.for_each_bit(bits, [&](Value bit) { visit(start + bit); });
  });
}

}  // namespace gtm::ir
