// Progress within a sweep, for fits in which whole sweeps are too rare to show any.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace gtm {

/// "45 s", "3 min 20 s", "2 h 5 min".
std::string format_duration(double seconds);

/// Says when a line of progress is due in a log. The intervals double, so a long fit writes few.
class LogTimer {
 public:
  /// Returns true once for each interval.
  bool poll();

 private:
  using Clock = std::chrono::steady_clock;

  Clock::duration interval_ = std::chrono::seconds(5);
  Clock::time_point due_time_ = Clock::now() + interval_;
};

class LongSweepReporter {
 public:
  LongSweepReporter(std::int64_t sweeps_done, std::int64_t sweep_count)
      : sweeps_done_(sweeps_done), sweep_count_(sweep_count) {}

  void finish_sweep(std::int64_t sweeps_done);

  /// A line, if one is due.
  std::optional<std::string> describe_progress(double share_drawn);

 private:
  using Clock = std::chrono::steady_clock;

  std::int64_t sweeps_done_;
  std::int64_t sweep_count_;
  Clock::time_point sweep_start_time_ = Clock::now();
  LogTimer timer_;
};

}  // namespace gtm
