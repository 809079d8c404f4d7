// The posterior states that predictions are averaged over.
#pragma once

#include "runtime/sample/programs.hpp"
#include "runtime/sample/random.hpp"

namespace gtm {

/// The run's last state and later states of its chain. They are regenerated from the seed for each
/// traversal, so memory does not grow with `count`.
class PosteriorStates {
 public:
  /// `fitted` and `last_state` must outlive this.
  PosteriorStates(const Database& fitted, const State& last_state, int count, Random random)
      : programs_(fitted), last_state_(last_state), count_(count), random_(random) {}

  [[nodiscard]] const Database& get_database() const { return programs_.database(); }
  [[nodiscard]] const State& get_last_state() const { return last_state_; }
  [[nodiscard]] int get_count() const { return count_; }

  /// Calls `visit(index, state)` until it returns false. Open plates have no gaps.
  void visit_states(const std::function<bool(int, const State&)>& visit);

 private:
  Programs programs_;
  const State& last_state_;
  int count_;
  Random random_;
};

}  // namespace gtm
