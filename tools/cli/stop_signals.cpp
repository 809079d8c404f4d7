#include "tools/cli/stop_signals.hpp"

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <ctime>

namespace gtm {
namespace {

/// Wrappers such as `timeout` pass one signal on twice. A hand cannot press that quickly.
constexpr std::int64_t echo_milliseconds = 100;
constexpr int first_signal_status = 128;

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): a handler can reach no others.
std::atomic<int> caught = 0;
std::atomic<std::int64_t> caught_at = 0;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

void end_by(int number) {
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void handle(int number) {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  const std::int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
  if (std::int64_t first = 0; caught_at.compare_exchange_strong(first, now)) {
    caught = number;
  } else if (number == SIGINT && now - first > echo_milliseconds) {
    end_by(number);
  }
}

}  // namespace

void StopSignals::catch_them() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ}) {
    struct sigaction& before = before_[number];
    sigaction(number, nullptr, &before);
    // That is what nohup asks for.
    if (number == SIGHUP && before.sa_handler == SIG_IGN) continue;
    struct sigaction action{};
    // A file past `ulimit -f` is then an error like a full disk.
    action.sa_handler = number == SIGXFSZ ? SIG_IGN : handle;
    action.sa_flags = SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

void StopSignals::release() {
  for (const auto& [number, before] : before_) sigaction(number, &before, nullptr);
  before_.clear();
}

bool StopSignals::has_come() { return caught != 0; }

void StopSignals::end_process() {
  end_by(caught);
  std::_Exit(first_signal_status + caught);
}

}  // namespace gtm
