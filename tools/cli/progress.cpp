#include "tools/cli/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace gtm {

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::update(std::int64_t done, std::int64_t total) {
  const Clock::time_point now = Clock::now();
  if (first_done_ == 0) {
    first_done_ = done;
    started_ = drawn_at_ = now;
  }
  if (done == total) return clear();
  if (done == first_done_ ||
      (on_terminal_ ? now - drawn_at_ < std::chrono::milliseconds(100) : !log_timer_.poll())) {
    return;
  }
  drawn_at_ = now;
  const double seconds_each = std::chrono::duration<double>(now - started_).count() /
                              static_cast<double>(done - first_done_);
  const std::string status =
      fmt::format("{}/{} sweeps, {} left", done, total,
                  format_duration(seconds_each * static_cast<double>(total - done)));
  if (!on_terminal_) return void(std::fputs((status + "\n").c_str(), stderr));
  const std::int64_t width =
      std::clamp<std::int64_t>(terminal_width(STDERR_FILENO, 80) - 50, 0, 30);
  const std::int64_t filled = width * done / total;
  // Unlike fmt::print, this does not throw when the terminal has gone.
  std::fputs(fmt::format("\r[{}{}] {}\x1b[K", std::string(filled, '#'),
                         std::string(width - filled, '.'), status)
                 .c_str(),
             stderr);
  is_drawn_ = true;
}

void ProgressBar::clear() {
  if (is_drawn_) std::fputs("\r\x1b[K", stderr);
  is_drawn_ = false;
}

int terminal_width(int descriptor, int otherwise) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : otherwise;
}

}  // namespace gtm
