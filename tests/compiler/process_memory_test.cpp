#include "compiler/plan/process_memory.hpp"

#include <unistd.h>

#include <fstream>

#include "compiler/syntax/errors.hpp"
#include "tests/support/catch.hpp"

namespace gtm::test {
namespace {

/// The limit and the use of each group, in a mock of /proc and /sys that has these files.
std::vector<std::pair<double, double>> read_mock_budgets(
    const std::map<std::string, std::string>& files) {
  const auto root =
      std::filesystem::temp_directory_path() / ("gtm-groups-" + std::to_string(getpid()));
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }
  std::vector<std::pair<double, double>> budgets;
  for (const MemoryBudget& budget : read_control_group_budgets(root)) {
    budgets.emplace_back(budget.limit, budget.used);
  }
  std::filesystem::remove_all(root);
  return budgets;
}

TEST_CASE("a control group's budget counts its ancestors and other processes, and no cache") {
  using Budgets = std::vector<std::pair<double, double>>;
  CHECK(read_mock_budgets({{"proc/self/cgroup", "0::/job/step\n"},
                           {"sys/fs/cgroup/job/step/memory.max", "max\n"},
                           {"sys/fs/cgroup/job/memory.max", "9000\n"},
                           {"sys/fs/cgroup/job/memory.stat", "anon 700\nfile 5000\nshmem 30\n"}}) ==
        Budgets{{9000, 730}});
  CHECK(read_mock_budgets({{"proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n"},
                           {"sys/fs/cgroup/memory/job/memory.limit_in_bytes", "8000\n"},
                           {"sys/fs/cgroup/memory/job/memory.stat", "rss 1\ntotal_rss 600\n"}}) ==
        Budgets{{8000, 600}});
}

TEST_CASE("a memory limit counts what the process uses, and ends with its scope") {
  constexpr double spare_bytes = 50e6;
  {
    const ScopedMemoryLimit tiny_limit(1e6);
    CHECK_THROWS_AS(require_memory(2e6, "a test"), UserError);
  }
  CHECK_NOTHROW(require_memory(spare_bytes, "a test"));
}

}  // namespace
}  // namespace gtm::test
