#pragma once

#include <functional>
#include <thread>

namespace gtm {

/// Calls a function five times a second on a thread of its own, for as long as this lives. If the
/// system has no thread to give, the function is never called.
class Heartbeat {
 public:
  /// `tick` must not throw.
  explicit Heartbeat(std::function<void()> tick);

 private:
  std::jthread thread_;
};

}  // namespace gtm
