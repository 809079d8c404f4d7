#include "runtime/sample/team.hpp"

#include <system_error>
#include <utility>

namespace gtm {

Team::Team(int threads) : barrier_(threads) {
  helpers_.reserve(threads - 1);
  try {
    while (std::ssize(helpers_) < threads - 1) {
      helpers_.emplace_back([this] {
        for (barrier_.arrive_and_wait(); job_ != nullptr; barrier_.arrive_and_wait()) work();
      });
    }
  } catch (const std::system_error&) {
    // No result depends on the number of threads, so those that started do all the work.
    for (auto i = std::ssize(helpers_) + 1; i < threads; ++i) barrier_.arrive_and_drop();
  }
}

Team::~Team() {
  job_ = nullptr;
  barrier_.arrive_and_wait();
}

void Team::work() {
  try {
    for (std::size_t number = 0; (number = next_++) < count_;) (*job_)(number);
  } catch (...) {
    const std::scoped_lock lock(failure_mutex_);
    if (!failure_) failure_ = std::current_exception();
  }
  barrier_.arrive_and_wait();
}

void Team::run(std::size_t count, const Job& job) {
  job_ = &job;
  count_ = count;
  next_ = 0;
  barrier_.arrive_and_wait();
  work();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace gtm
