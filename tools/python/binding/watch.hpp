// Where a call leaves its news for Python to collect, so that no sweep waits for the GIL.
#pragma once

#include <atomic>
#include <mutex>
#include <utility>

#include "runtime/api/fit.hpp"

namespace gtm::python {

class Watch {
 public:
  Observer observer() {
    return {[this](const std::string& text) {
              const std::scoped_lock lock(mutex_);
              messages_ += text;
            },
            [this](std::int64_t done, std::int64_t total) {
              const std::scoped_lock lock(mutex_);
              progress_ = {done, total};
            },
            [this] { return is_stopping_.load(); },
            [this] {
              if (is_stopping_) throw Interrupted("Stopped before the first sweep.", {});
            }};
  }

  std::string take_messages() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(messages_, {});
  }
  /// The sweeps done, and all of them; both are 0 until one is done.
  std::pair<std::int64_t, std::int64_t> progress() {
    const std::scoped_lock lock(mutex_);
    return progress_;
  }
  void stop() { is_stopping_ = true; }

 private:
  std::mutex mutex_;
  std::string messages_;
  std::pair<std::int64_t, std::int64_t> progress_;
  std::atomic<bool> is_stopping_ = false;
};

}  // namespace gtm::python
