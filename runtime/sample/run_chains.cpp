#include "runtime/sample/run_chains.hpp"

#include <sched.h>
#include <algorithm>
#include <atomic>
#include <barrier>
#include <chrono>
#include <cmath>
#include <thread>
#include <utility>

#include "compiler/syntax/errors.hpp"
#include "runtime/sample/advance.hpp"
#include "runtime/sample/heartbeat.hpp"
#include "runtime/sample/precision_check.hpp"
#include "runtime/sample/start.hpp"

namespace gtm {
namespace {

enum Stream : std::uint8_t { Start, Warmup, Sampling };

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds long_sweep_duration(1);
/// After a sweep this slow, a copy of the state costs little, and lets the next be abandoned.
constexpr std::chrono::milliseconds min_duration_for_snapshot(100);

int count_usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0
             ? CPU_COUNT(&cores)
             : static_cast<int>(std::thread::hardware_concurrency());
}

void add_row(Chain& chain, std::int64_t sweep, Trace& trace) {
  const bool is_constant = chain.plan().kernels.empty() && chain.plan().param_updates.empty();
  const double log_joint =
      is_constant && !trace.values.empty() ? trace.values.back() : chain.log_joint();
  if (!std::isfinite(log_joint)) {
    fail_in_file(chain.model().source->name, 0,
                 "the log joint is not a finite number at sweep " + std::to_string(sweep),
                 "look for a formula in a family that takes the log of 0 or less");
  }
  trace.sweeps.push_back(sweep);
  trace.values.push_back(log_joint);
  for (const OpenPlate& open : chain.plan().joint.open_plates) {
    trace.values.push_back(chain.size(open));
  }
  for (const auto& [id, update] : chain.plan().param_updates) {
    std::ranges::copy(chain.param(id), std::back_inserter(trace.values));
  }
}

void append(Trace& trace, const Trace& more) {
  trace.sweeps.insert(trace.sweeps.end(), more.sweeps.begin(), more.sweeps.end());
  trace.values.insert(trace.values.end(), more.values.begin(), more.values.end());
}

void take_state(const Chain& chain, ChainRecord& record) {
  record.state = chain.state();
  record.capacities = chain.capacities();
}

class Runner {
 public:
  Runner(Programs& programs, const Schedule& schedule, std::vector<ChainRecord>& records,
         const Watcher& watcher)
      : programs_(programs),
        schedule_(schedule),
        records_(records),
        watcher_(watcher),
        sweeps_done_(sweeps_done(records)),
        pause_(chains_at_once(schedule), Rest{this}),
        last_rows_(schedule.chains),
        has_snapshot_(schedule.chains, true) {
    result_.mean_log_joints.resize(schedule.chains);
  }

  Sampled run() && {
    {
      std::optional<Heartbeat> heartbeat;
      if (watcher_.during_long_sweep) heartbeat.emplace([this] { watch_long_sweep(); });
      std::vector<std::jthread> helpers;
      for (int i = 1; i < chains_at_once(schedule_); ++i) {
        try {
          helpers.emplace_back([this] { work(); });
        } catch (const std::system_error&) {
          // The threads that did start share the chains.
          pause_.arrive_and_drop();
        }
      }
      work();
    }
    if (failure_) std::rethrow_exception(failure_);
    watcher_.at_rest();

    if (!result_.chain) {
      const ChainRecord& best = records_[result_.best];
      result_.chain = std::make_unique<Chain>(programs_, best.state, best.capacities, nullptr);
    }
    for (int index = 0; index < schedule_.chains; ++index) {
      ChainRecord record = std::move(records_[index]);
      append(record.trace, last_rows_[index]);
      result_.traces.push_back(std::move(record.trace));
      result_.draws.push_back(std::move(record.draws));
    }
    Chain& chain = *result_.chain;
    chain.set_draw_counter(nullptr);
    if (!chain.plan().joint.open_plates.empty()) {
      chain.set_state(renumbered(chain.model(), chain.state()));
    }
    return std::move(result_);
  }

 private:
  /// Runs once every thread has paused or left.
  struct Rest {
    Runner* runner;
    void operator()() const noexcept { runner->rest(); }
  };

  void rest() noexcept {
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(is_pausing_, false) || failure_) return;
    try {
      watcher_.at_rest();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  void work() {
    try {
      Team team(thread_count(schedule_) / chains_at_once(schedule_));
      for (int index = 0; (index = next_chain_++) < schedule_.chains;) run_chain(index, team);
    } catch (const RoutineInterrupted&) {
      // The chain's record holds its last whole sweep, which the pause saves.
      next_chain_ = schedule_.chains;
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
    pause_.arrive_and_drop();
  }

  void watch_long_sweep() noexcept {
    const std::scoped_lock lock(mutex_);
    if (failure_ || Clock::now() - last_report_time_ < long_sweep_duration) return;
    double variable_count = 0;
    for (const std::vector<int>& block : programs_.model().blocks) {
      variable_count +=
          static_cast<double>(programs_.database().instances(programs_.model().latents[block[0]]));
    }
    const double share = static_cast<double>(drawn_count_) / std::max(variable_count, 1.0) /
                         chains_at_once(schedule_);
    try {
      if (!watcher_.during_long_sweep(std::min(share, 1.0))) return;
      is_pausing_ = true;
      if (std::ranges::count(has_snapshot_, false) == 0) programs_.interrupt();
    } catch (...) {
      failure_ = std::current_exception();
      programs_.interrupt();
    }
  }

  void report_sweep(int index, const Chain& chain, Clock::time_point& sweep_start_time) {
    ChainRecord& record = records_[index];
    std::unique_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    if (watcher_.after_sweep(++sweeps_done_)) is_pausing_ = true;
    last_report_time_ = Clock::now();
    drawn_count_ = 0;
    const bool is_pausing = is_pausing_;
    const bool takes_snapshot =
        is_pausing || last_report_time_ - sweep_start_time > min_duration_for_snapshot;
    has_snapshot_[index] = takes_snapshot;
    lock.unlock();
    record.state = {};
    if (takes_snapshot) take_state(chain, record);
    if (is_pausing) {
      pause_.arrive_and_wait();
      lock.lock();
      if (failure_) std::rethrow_exception(failure_);
    }
    sweep_start_time = Clock::now();
  }

  std::unique_ptr<Chain> start(const ChainRecord& record, Random random, Team& team) {
    auto chain =
        record.sweeps > 0
            ? std::make_unique<Chain>(programs_, record.state, record.capacities, &team)
            : std::make_unique<Chain>(
                  programs_, random_state(programs_.database(), schedule_.start_sizes, random),
                  &team);
    chain->set_draw_counter(&drawn_count_);
    enter_support(*chain, random);
    return chain;
  }

  /// The trace's row comes first, so that an interruption leaves the record at the sweep before.
  void record_sweep(Chain& chain, ChainRecord& record) const {
    const std::int64_t sweep = record.sweeps + 1;
    if (sweep % schedule_.trace_every == 0) add_row(chain, sweep, record.trace);
    record.sweeps = sweep;
  }

  void run_warmup(int index, Chain& chain, const Random& stream,
                  Clock::time_point& sweep_start_time) {
    ChainRecord& record = records_[index];
    std::uint64_t recorded_random = record.search.random;
    try {
      warm_up(chain, schedule_.warmup, schedule_.start_sizes, stream, record.search, [&] {
        record_sweep(chain, record);
        recorded_random = record.search.random;
        report_sweep(index, chain, sweep_start_time);
      });
    } catch (const RoutineInterrupted&) {
      record.search.sweeps = record.sweeps;
      record.search.random = recorded_random;
      throw;
    }
  }

  void run_chain(int index, Team& team) {
    ChainRecord& record = records_[index];
    const Random streams = Random(schedule_.seed).keyed(index);
    Clock::time_point sweep_start_time = Clock::now();
    std::unique_ptr<Chain> chain = start(record, streams.keyed(Start), team);
    if (record.sweeps < schedule_.warmup) {
      run_warmup(index, *chain, streams.keyed(Warmup), sweep_start_time);
    }
    record.search = {};
    while (record.sweeps < schedule_.warmup + schedule_.sweeps) {
      Random random = streams.keyed(Sampling).keyed(record.sweeps);
      advance(*chain, random);
      if (record.sweeps == schedule_.warmup) check_precision(*chain);
      record_sweep(*chain, record);
      record.draws.offer(*chain, record.sweeps - schedule_.warmup, schedule_);
      report_sweep(index, *chain, sweep_start_time);
    }
    take_state(*chain, record);
    check_precision(*chain);
    if (record.sweeps % schedule_.trace_every != 0) {
      add_row(*chain, record.sweeps, last_rows_[index]);
    }

    const double mean = mean_log_joint(index, *chain);
    std::vector<double>& means = result_.mean_log_joints;
    const std::scoped_lock lock(mutex_);
    has_snapshot_[index] = true;
    means[index] = mean;
    if (result_.best < 0 ||
        std::pair(mean, -index) > std::pair(means[result_.best], -result_.best)) {
      result_.best = index;
    }
    // The best of several is rebuilt at the end, so that its tables do not stay beside the others.
    if (schedule_.chains == 1) result_.chain = std::move(chain);
  }

  /// Over the rows of the sampling phase.
  double mean_log_joint(int index, Chain& chain) {
    double total = 0;
    double rows = 0;
    for (const Trace* trace : {&records_[index].trace, &last_rows_[index]}) {
      for (std::size_t row = 0; row < trace->sweeps.size(); ++row) {
        if (trace->sweeps[row] <= schedule_.warmup) continue;
        total += trace->values[row * (trace->values.size() / trace->sweeps.size())];
        ++rows;
      }
    }
    return rows > 0 ? total / rows : chain.log_joint();
  }

  Programs& programs_;
  const Schedule& schedule_;
  std::vector<ChainRecord>& records_;
  const Watcher& watcher_;
  std::atomic<int> next_chain_ = 0;
  std::mutex mutex_;
  std::int64_t sweeps_done_;
  bool is_pausing_ = false;
  std::barrier<Rest> pause_;
  std::exception_ptr failure_;
  /// For each chain, its last sweep if that is off the trace's grid. A longer run has no such row.
  std::vector<Trace> last_rows_;
  /// For each chain, whether its record holds the state of its last whole sweep.
  std::vector<bool> has_snapshot_;
  Clock::time_point last_report_time_ = Clock::now();
  /// The variables that all chains have drawn since then.
  std::atomic<std::int64_t> drawn_count_ = 0;
  Sampled result_;
};

}  // namespace

bool is_countable(const Schedule& schedule) {
  const double each = static_cast<double>(schedule.warmup) + static_cast<double>(schedule.sweeps);
  return each * schedule.chains <= 1e15;
}

PlanOptions plan_options(const Schedule& schedule) {
  return {schedule.is_parallel ? Usage::ParallelSweeps : Usage::Sweeps, schedule.vector_bits / 8};
}

int thread_count(const Schedule& schedule) {
  const int requested = schedule.threads > 0 ? schedule.threads : count_usable_cores();
  const std::int64_t useful =
      std::int64_t{schedule.chains} * (schedule.is_parallel ? max_shards : 1);
  return static_cast<int>(std::clamp<std::int64_t>(requested, 1, useful));
}

int chains_at_once(const Schedule& schedule) {
  return std::min(thread_count(schedule), schedule.chains);
}

Sampled run_chains(Programs& programs, const Schedule& schedule, std::vector<ChainRecord>& records,
                   const Watcher& watcher) {
  return Runner(programs, schedule, records, watcher).run();
}

}  // namespace gtm
