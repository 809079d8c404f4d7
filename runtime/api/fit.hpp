#pragma once

#include <filesystem>
#include <optional>

#include "runtime/api/inputs.hpp"
#include "runtime/sample/schedule.hpp"

namespace gtm {

struct Safeguards {
  /// Between checkpoints. By default 30, or more where they would take over 1% of the time.
  std::optional<double> checkpoint_seconds;
  /// In bytes. By default, what the machine lets this process use.
  std::optional<double> max_memory;
};

struct FitOptions {
  Schedule schedule;
  /// The number of members that open plates start with, by name.
  std::map<std::string, int> start_sizes;
  /// Empty for a new folder under runs/.
  std::filesystem::path out;
  bool force = false;
  Safeguards safeguards;
};

struct ResumeOptions {
  /// Sampling sweeps for each chain, beyond those that the run was to have.
  std::int64_t more_sweeps = 0;
  /// 0 for one a core.
  int threads = 0;
  Safeguards safeguards;
};

/// How a front follows a fit. Any may be empty. They are called from any of the fit's threads, but
/// never two at once.
struct Observer {
  std::function<void(const std::string& text)> message;
  std::function<void(std::int64_t sweeps_done, std::int64_t sweeps)> progress;
  /// Asked after each sweep, and during long ones. If it gives true, the fit saves a checkpoint and
  /// throws Interrupted. It must not throw.
  std::function<bool()> should_stop;
  /// Until this is called, the process can end at any moment with nothing lost.
  std::function<void()> before_sampling;
};

/// A fit has stopped as asked. The message says how to resume it.
struct Interrupted : std::runtime_error {
  Interrupted(const std::string& message, std::filesystem::path folder)
      : std::runtime_error(message), run(std::move(folder)) {}
  std::filesystem::path run;
};

/// Samples, and gives the folder that holds the results.
std::filesystem::path fit(const Inputs& inputs, const FitOptions& options,
                          const Observer& observer = {});

/// Finishes or extends a run, with the results that one unbroken fit would have had. Gives false if
/// there was nothing to do.
bool resume(const std::filesystem::path& run, const ResumeOptions& options,
            const Observer& observer = {});

/// A line for the user when a folder's results are older than an unfinished fit there; else empty.
std::string unfinished_note(const std::filesystem::path& run);

}  // namespace gtm
