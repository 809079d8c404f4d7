// Draws one of many weights, a vector at a time.
#pragma once

#include "compiler/codegen/ir.hpp"

namespace gtm::ir {

/// Loops over up to this many vectors are written out, so that their sums stay in registers.
constexpr int max_unrolled_vectors = 8;

/// Weights kept as running sums, lane by lane: vector c holds the sum of weight vectors 0 to c.
/// Only the last vector then needs a sum across lanes.
struct RunningSums {
  RunningSums(Array sums, Value vectors, Value last, int unroll);

  Array sums;
  Value vectors;
  Value last;
  /// Up to this many vectors are handled without a loop.
  int unroll;
  /// The sum of each lane and those before it.
  Value up_to_lanes;
  /// In every lane.
  Value total;
};

/// Leaves the running sums of `weight` in `sums`.
RunningSums running_sums(const Array& sums, Value vectors, int lanes, int unroll,
                         const std::function<Value(Value vector)>& weight);

struct Drawn {
  /// Of the weight among all of them. It is in range even when none is found.
  Value place;
  /// False when no weight is positive.
  Value found;
};

/// The weight that `target`, which is below their total, falls in. Whatever the rounding, it is
/// never a weight of 0.
Drawn pick(const RunningSums& weights, Value target);
/// Picks a weight in proportion to its size, given a number in [0, 1).
Drawn draw(const RunningSums& weights, Value uniform);

/// Visits the numbers below `count` for which `test` holds. It is given the first of `lanes`.
void for_each_true(Builder& builder, std::int64_t count, int lanes,
                   const std::function<Value(Value first)>& test,
                   const std::function<void(Value)>& visit);

}  // namespace gtm::ir
