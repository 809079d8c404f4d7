// Threads that share the jobs of one chain.
#pragma once

#include <atomic>
#include <barrier>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace gtm {

class Team {
 public:
  using Job = std::function<void(std::size_t number)>;

  /// The caller is one of the threads.
  explicit Team(int threads);
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  /// Runs jobs 0 to `count` - 1, and waits for them all. Rethrows the first exception of any.
  void run(std::size_t count, const Job& job);

 private:
  void work();

  std::barrier<> barrier_;
  /// Null tells the helpers to leave.
  const Job* job_ = nullptr;
  std::size_t count_ = 0;
  std::atomic<std::size_t> next_ = 0;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  std::vector<std::jthread> helpers_;
};

}  // namespace gtm
