// A libFuzzer target, which scripts/fuzz builds. An input's first byte picks one of the runs of
// tests/runs, and the rest is its checkpoint or data, less the checksum, which is put right here.
// It must give a UserError, or else chains that run.
#include <sys/mman.h>
#include <unistd.h>

#include <fstream>

#include "compiler/model/validate.hpp"
#include "runtime/api/saved_run.hpp"
#include "runtime/data/files.hpp"
#include "runtime/results/check_saved.hpp"
#include "runtime/results/saved_state.hpp"
#include "runtime/sample/memory.hpp"
#include "runtime/sample/run_chains.hpp"

namespace gtm {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t checksum_size = 64;
constexpr int sweeps_to_try = 4;
constexpr double memory = 50e6;

struct KeptRun {
  explicit KeptRun(const fs::path& path)
      : files(is_unfinished(path) ? path / work_name : path),
        saved(path,
              parse_manifest(std::istringstream(read_checkpoint(files / checkpoint_name).setup)),
              files / data_name),
        programs(*saved.database, plan_options({.vector_bits = 128})) {}

  fs::path files;
  SavedRun saved;
  Programs programs;
};

const std::vector<std::unique_ptr<KeptRun>>& kept_runs() {
  static const auto runs = [] {
    std::vector<std::unique_ptr<KeptRun>> found;
    const fs::directory_iterator folder("tests/runs/version-1");
    for (const fs::path& path : std::set<fs::path>(folder, {})) {
      found.push_back(std::make_unique<KeptRun>(path));
    }
    return found;
  }();
  return runs;
}

const std::string& file_in_memory() {
  static const std::string path = "/proc/self/fd/" + std::to_string(memfd_create("input", 0));
  return path;
}

void try_data(const KeptRun& run, const std::string& checksum) {
  SavedData saved = read_data(file_in_memory(), checksum);
  check_data(saved.data, run.saved.model, "data");
  const Database database(run.saved.model, std::move(saved.data));
  validate(database);
  check_state(read_checkpoint(run.files / checkpoint_name).chains[0].state, database, "state");
}

void try_checkpoint(KeptRun& run) {
  auto [setup, schedule, chains] = read_checkpoint(file_in_memory());
  parse_manifest(std::istringstream(setup));
  check_schedule(schedule, run.saved.model, "checkpoint");
  check_chains(chains, schedule, *run.saved.database, "checkpoint");
  schedule.sweeps += sweeps_to_try;
  schedule.threads = 1;
  const ScopedMemoryLimit limit(get_memory_budget().used + memory);
  compile_within_memory(run.programs, schedule, chains);
  chains.resize(schedule.chains);
  int sweeps = 0;
  const auto after_sweep = [&](std::int64_t) {
    return ++sweeps > 2 * sweeps_to_try ? throw UserError("enough") : false;
  };
  run_chains(run.programs, schedule, chains, {after_sweep, [] {}});
}

/// The description of the run is left out, since it would take most of the mutations.
void write_seeds(const fs::path& corpus) {
  char choice = 0;
  for (const auto& run : kept_runs()) {
    Checkpoint checkpoint = read_checkpoint(run->files / checkpoint_name);
    checkpoint.setup = R"({"format":[]})";
    write_checkpoint(OutputFile(file_in_memory()), checkpoint);
    for (const std::string& path : {file_in_memory(), (run->files / data_name).string()}) {
      const std::string bytes = read_bytes(path);
      std::ofstream(corpus / ("seed-" + std::to_string(choice)))
          << choice << bytes.substr(0, bytes.size() - checksum_size);
      ++choice;
    }
  }
}

}  // namespace
}  // namespace gtm

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses the names.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  if (*argc > 1 && std::filesystem::is_directory((*argv)[1])) gtm::write_seeds((*argv)[1]);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  gtm::KeptRun& run = *gtm::kept_runs()[data[0] / 2 % gtm::kept_runs().size()];
  const std::string body(data + 1, data + size);
  const std::string checksum = gtm::sha256(body);
  std::ofstream(gtm::file_in_memory()) << body << checksum;
  try {
    data[0] % 2 == 0 ? gtm::try_checkpoint(run) : gtm::try_data(run, checksum);
  } catch (const gtm::UserError&) {
    return 0;
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
