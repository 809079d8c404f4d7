// The memory that this process uses, and the limits on it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gtm {

/// The memory of this machine, in bytes.
double physical_memory();

/// "1.5 GB".
std::string format_bytes(double bytes);

/// A limit in bytes, and how much already counts against it.
struct MemoryBudget {
  std::string source;
  double limit = 0;
  double used = 0;

  [[nodiscard]] double get_available() const { return limit - used; }
};

/// The budget with least left, of --max-memory or else the machine's memory, the control groups,
/// and `ulimit`. Threads that are yet to start will reserve address space, which `ulimit` counts.
MemoryBudget get_memory_budget(int new_thread_count = 0);

/// One for each control group of this process, or ancestor of one, that has a memory limit.
std::vector<MemoryBudget> read_control_group_budgets(const std::filesystem::path& root = "/");

/// Throws UserError unless `bytes` more fit in the budget, or are at most 1 MiB. `purpose`
/// completes "... needs".
void require_memory(double bytes, const std::string& purpose);

/// Applies --max-memory to the whole process, for as long as this lives.
class ScopedMemoryLimit {
 public:
  explicit ScopedMemoryLimit(std::optional<double> bytes);
  ~ScopedMemoryLimit();
  ScopedMemoryLimit(const ScopedMemoryLimit&) = delete;
  ScopedMemoryLimit& operator=(const ScopedMemoryLimit&) = delete;

 private:
  std::optional<double> bytes_;
};

}  // namespace gtm
