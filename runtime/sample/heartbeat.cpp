#include "runtime/sample/heartbeat.hpp"

#include <chrono>
#include <condition_variable>
#include <system_error>

namespace gtm {

Heartbeat::Heartbeat(std::function<void()> tick) {
  static constexpr std::chrono::milliseconds period(200);
  try {
    thread_ = std::jthread([tick = std::move(tick)](const std::stop_token& stop) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any timer;
      while (!timer.wait_for(lock, stop, period, [&] { return stop.stop_requested(); })) tick();
    });
  } catch (const std::system_error&) {
    return;
  }
}

}  // namespace gtm
