#pragma once

#include <chrono>
#include <cstdint>

#include "runtime/api/long_sweep_reporter.hpp"

namespace gtm {

/// A bar with the time left, on standard error. Where that is no terminal, it writes
/// occasional lines.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar() { clear(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void update(std::int64_t done, std::int64_t total);
  void clear();

 private:
  using Clock = std::chrono::steady_clock;
  bool on_terminal_;
  bool is_drawn_ = false;
  /// The count at the first update, and its time.
  std::int64_t first_done_ = 0;
  Clock::time_point started_;
  Clock::time_point drawn_at_;
  LogTimer log_timer_;
};

/// The width of the terminal on a file descriptor, or `otherwise` if it is none.
int terminal_width(int descriptor, int otherwise);

}  // namespace gtm
