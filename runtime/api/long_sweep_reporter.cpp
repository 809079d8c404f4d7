#include "runtime/api/long_sweep_reporter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gtm {

std::string format_duration(double seconds) {
  const auto whole = static_cast<std::int64_t>(std::ceil(std::min(seconds, 1e15)));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

bool LogTimer::poll() {
  constexpr std::chrono::minutes max_interval(10);
  if (Clock::now() < due_time_) return false;
  interval_ = std::min<Clock::duration>(2 * interval_, max_interval);
  due_time_ = Clock::now() + interval_;
  return true;
}

void LongSweepReporter::finish_sweep(std::int64_t sweeps_done) {
  sweeps_done_ = sweeps_done;
  sweep_start_time_ = Clock::now();
}

std::optional<std::string> LongSweepReporter::describe_progress(double share_drawn) {
  constexpr double min_seconds = 4;
  const double seconds = std::chrono::duration<double>(Clock::now() - sweep_start_time_).count();
  if (seconds < min_seconds || !timer_.poll()) return std::nullopt;
  const std::string stage =
      share_drawn > 0 ? fmt::format("{:.1f}% of its variables are drawn", 100 * share_drawn)
                      : "the tables are being counted";
  return fmt::format("Sweep {} of {} has run for {}: {}.\n",
                     std::min(sweeps_done_ + 1, sweep_count_), sweep_count_,
                     format_duration(std::floor(seconds)), stage);
}

}  // namespace gtm
