// Averages a model's estimates over the states of a chain.
#pragma once

#include "runtime/sample/chain.hpp"

namespace gtm {

struct Means {
  struct Used {
    std::int32_t value;
    /// Over the instance's rest.
    float excess;
  };

  /// For each cell; or, where the plan lists used cells, each instance's rest.
  std::vector<double> cells;
  /// Then, for each instance, the cells that some state used, in order.
  std::vector<std::vector<Used>> used;
};

class Averager {
 public:
  /// Adds the chain's state, whose labels must agree with those of the states before it.
  void add_state(Chain& chain);

  /// For each of the plan's estimates. Those over an open plate are of the chain's current state.
  std::vector<Means> finish(Chain& chain) &&;

  [[nodiscard]] std::int64_t get_state_count() const { return state_count_; }

 private:
  std::vector<Means> sums_;
  std::int64_t state_count_ = 0;
};

/// How many states can be averaged in a small part of the time that `sweep_count` sweeps take.
std::int64_t get_affordable_state_count(const Plan& plan, std::int64_t sweep_count);

/// The memory of the sums of one state, and the most that each further state adds.
struct AveragerBytes {
  double first_state = 0;
  double further_state = 0;
};

AveragerBytes estimate_averager_bytes(const Plan& plan);

}  // namespace gtm
