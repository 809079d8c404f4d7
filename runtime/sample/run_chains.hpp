// Runs chains on threads, and keeps the best.
#pragma once

#include "runtime/sample/averager.hpp"
#include "runtime/sample/chain_record.hpp"
#include "runtime/sample/schedule.hpp"

namespace gtm {

struct Sampled {
  std::vector<Trace> traces;
  /// For each chain.
  std::vector<KeptDraws> draws;
  /// While sampling; the chain where it is highest is the best.
  std::vector<double> mean_log_joints;
  int best = -1;
  /// The best chain, in its last state, with the members of open plates numbered by use.
  std::unique_ptr<Chain> chain;
  /// For each of the plan's estimates, its mean over the best chain. See average_estimates.
  std::vector<Means> estimates;
  /// How many states those are means over.
  std::int64_t states_averaged = 0;
};

/// Its functions are called from any thread, but never two at once. They may throw to stop the run.
struct Watcher {
  /// Called after each sweep of any chain, with the sweeps done in all. It gives whether to pause.
  std::function<bool(std::int64_t done)> after_sweep;
  /// Called while the records are whole and no chain moves: in each pause, and
  /// after the last sweep.
  std::function<void()> at_rest;
  /// Called several times a second while no chain has ended a sweep for a second, with the share of
  /// the variables that have been drawn. If it returns true, the sweeps in progress are abandoned,
  /// and `at_rest` must then throw.
  std::function<bool(double share_drawn)> during_long_sweep;
};

/// Takes each chain from its record to the end of the schedule, and uses the records up. There is
/// one for each chain; those of a new run are empty. Pauses change no result.
Sampled run_chains(Programs& programs, const Schedule& schedule, std::vector<ChainRecord>& records,
                   const Watcher& watcher);

/// Whether the sweeps of all chains are few enough to be counted, with room for arithmetic.
bool is_countable(const Schedule& schedule);
PlanOptions plan_options(const Schedule& schedule);
int thread_count(const Schedule& schedule);
int chains_at_once(const Schedule& schedule);

}  // namespace gtm
