#include "compiler/plan/process_memory.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <mutex>
#include <set>

#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

namespace fs = std::filesystem;

constexpr double thread_stack_bytes = 8 << 20;
/// What glibc reserves for a thread's allocations.
constexpr double thread_arena_bytes = 64 << 20;

/// The limits of the calls that are running. A process can run several on its threads.
struct UserLimits {
  std::mutex mutex;
  std::multiset<double> bytes;
};

UserLimits& get_user_limits() {
  static UserLimits limits;
  return limits;
}

std::optional<double> get_lowest_user_limit() {
  UserLimits& limits = get_user_limits();
  const std::scoped_lock lock(limits.mutex);
  return limits.bytes.empty() ? std::nullopt : std::optional(*limits.bytes.begin());
}

struct ProcessSize {
  double address_space = 0;
  double resident = 0;
  double data_segments = 0;
};

ProcessSize read_process_size() {
  ProcessSize pages;
  double skipped = 0;
  std::ifstream("/proc/self/statm") >> pages.address_space >> pages.resident >> skipped >>
      skipped >> skipped >> pages.data_segments;
  const auto page_bytes = static_cast<double>(sysconf(_SC_PAGESIZE));
  return {pages.address_space * page_bytes, pages.resident * page_bytes,
          pages.data_segments * page_bytes};
}

double get_resource_limit(int resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &limit);
  return static_cast<double>(limit.rlim_cur);
}

/// What the processes of a group hold that the kernel cannot reclaim, as it can cached files.
double read_unreclaimable_bytes(const fs::path& directory, bool is_version_2) {
  std::ifstream statistics(directory / "memory.stat");
  double total = 0;
  std::string name;
  for (double bytes = 0; statistics >> name >> bytes;) {
    if (is_version_2 ? name == "anon" || name == "shmem"
                     : name == "total_rss" || name == "total_shmem") {
      total += bytes;
    }
  }
  return total;
}

}  // namespace

double physical_memory() {
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

std::string format_bytes(double bytes) {
  for (const char* unit : {"B", "kB", "MB", "GB"}) {
    if (bytes < 999.5) return fmt::format("{:.3g} {}", bytes, unit);
    bytes /= 1000;
  }
  return fmt::format("{:.3g} TB", bytes);
}

std::vector<MemoryBudget> read_control_group_budgets(const fs::path& root) {
  std::vector<MemoryBudget> budgets;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controller, name; std::getline(groups, id, ':') &&
                                         std::getline(groups, controller, ':') &&
                                         std::getline(groups, name);) {
    const bool is_version_2 = controller.empty();
    if (!is_version_2 && controller != "memory") continue;
    for (fs::path group = fs::path(name).relative_path();; group = group.parent_path()) {
      const fs::path directory = root / "sys/fs/cgroup" / controller / group;
      std::ifstream limit_file(directory / (is_version_2 ? "memory.max" : "memory.limit_in_bytes"));
      if (double limit = 0; limit_file >> limit) {
        budgets.push_back(
            {"the control group", limit, read_unreclaimable_bytes(directory, is_version_2)});
      }
      if (group.empty()) break;
    }
  }
  return budgets;
}

MemoryBudget get_memory_budget(int new_thread_count) {
  const ProcessSize size = read_process_size();
  std::vector<MemoryBudget> budgets = read_control_group_budgets();
  for (MemoryBudget& group : budgets) group.used = std::max(group.used, size.resident);
  const std::optional<double> user_limit = get_lowest_user_limit();
  budgets.push_back({user_limit ? "--max-memory" : "this machine",
                     user_limit.value_or(physical_memory()), size.resident});
  budgets.push_back(
      {"`ulimit -v`", get_resource_limit(RLIMIT_AS),
       size.address_space + new_thread_count * (thread_stack_bytes + thread_arena_bytes)});
  budgets.push_back({"`ulimit -d`", get_resource_limit(RLIMIT_DATA),
                     size.data_segments + new_thread_count * thread_stack_bytes});
  return std::ranges::min(budgets, {}, &MemoryBudget::get_available);
}

void require_memory(double bytes, const std::string& purpose) {
  // Reading the limits takes longer than the work on so little.
  constexpr double unchecked_bytes = 1 << 20;
  if (bytes <= unchecked_bytes) return;
  const MemoryBudget budget = get_memory_budget();
  // For the small allocations that follow, which nothing checks.
  constexpr double reserve_bytes = 6e6;
  bytes += reserve_bytes;
  if (bytes <= budget.get_available()) return;
  throw UserError(fmt::format(
      "error: {} needs {} of memory beside the {} in use, and the limit is {}, set by {}", purpose,
      format_bytes(bytes), format_bytes(budget.used), format_bytes(budget.limit), budget.source));
}

ScopedMemoryLimit::ScopedMemoryLimit(std::optional<double> bytes) : bytes_(bytes) {
  UserLimits& limits = get_user_limits();
  const std::scoped_lock lock(limits.mutex);
  if (bytes_) limits.bytes.insert(*bytes_);
}

ScopedMemoryLimit::~ScopedMemoryLimit() {
  UserLimits& limits = get_user_limits();
  const std::scoped_lock lock(limits.mutex);
  if (bytes_) limits.bytes.erase(limits.bytes.find(*bytes_));
}

}  // namespace gtm
