// One process's part in a run: it samples, saves checkpoints on the way, and writes the results.
#pragma once

#include <chrono>

#include "runtime/api/fit.hpp"
#include "runtime/results/manifest.hpp"
#include "runtime/results/run_folder.hpp"
#include "runtime/results/saved_state.hpp"

namespace gtm {

struct Sampled;

class Fitting {
 public:
  /// The clock starts here, and so does the memory limit.
  Fitting(const Safeguards& safeguards, const Observer& observer);

  /// Refuses a fit that would not fit in memory, and compiles what every sweep needs.
  void prepare(Programs& programs, Json setup, Checkpoint start);
  /// The folder's unfinished work, if it has any, gives way once a sweep has succeeded.
  void run_new(RunFolder& folder, const DataNotes& notes);
  /// `is_extended` says that the schedule is longer than the one in the folder.
  void go_on(RunFolder& folder, bool is_extended);

  void say(const std::string& text) const;

 private:
  using Clock = std::chrono::steady_clock;

  /// Adds the time since the last lap to a stage.
  void lap(const char* stage);
  /// Calls `begin` once, after the first sweep.
  void sample_and_write(RunFolder& folder, std::function<void()> begin);
  void keeping_progress(RunFolder& folder, const std::function<void()>& work) const;
  void save(RunFolder& folder, Checkpoint& checkpoint);
  [[noreturn]] void throw_interrupted(const RunFolder& folder, std::int64_t sweeps_saved) const;
  void write_results(RunFolder& folder, Sampled& sampled);

  const Safeguards& safeguards_;
  const Observer& observer_;
  ScopedMemoryLimit memory_limit_;
  Programs* programs_ = nullptr;
  Json manifest_;
  Checkpoint checkpoint_;
  Clock::time_point lap_began_ = Clock::now();
  /// Whether the folder's unfinished work holds any sweeps that would otherwise be lost.
  bool has_saved_progress_ = false;
};

}  // namespace gtm
