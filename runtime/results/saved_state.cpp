#include "runtime/results/saved_state.hpp"

#include "compiler/syntax/errors.hpp"
#include "runtime/results/archive.hpp"
#include "runtime/results/check_saved.hpp"
#include "runtime/sample/averager.hpp"

namespace gtm {

template <class Value, class Type>
concept Any = std::same_as<std::remove_const_t<Value>, Type>;

/// The sums of estimates in a chain's record. They may blend switched labels, so they are dropped
/// when read, and written empty.
struct UnalignedSums {
  std::int64_t states = 0;
  std::int64_t sweeps_to_skip = 0;
  std::vector<Means> sums;
};

// These are the format. Any change to them needs a new `archive_version`.
auto fields(Any<DataNotes> auto& it) { return std::tie(it.setup_sha256, it.stop_words); }
auto fields(Any<Cells> auto& it) { return std::tie(it.codes, it.numbers); }
auto fields(Any<Rows> auto& it) { return std::tie(it.count, it.columns); }
auto fields(Any<Attribute> auto& it) { return std::tie(it.plate, it.name, it.values); }
auto fields(Any<Dataset> auto& it) { return std::tie(it.labels, it.tables, it.attributes); }
auto fields(Any<State> auto& it) { return std::tie(it.latents, it.params); }
auto fields(Any<Schedule> auto& it) {
  return std::tie(it.warmup, it.sweeps, it.chains, it.is_parallel, it.vector_bits, it.seed,
                  it.trace_every, it.keep_draws, it.start_sizes);
}
auto fields(Any<SearchPosition> auto& it) {
  return std::tie(it.sweeps, it.random, it.melting, it.warmest, it.best, it.best_log_joint);
}
auto fields(Any<Trace> auto& it) { return std::tie(it.sweeps, it.values); }
auto fields(Any<Means> auto& it) { return std::tie(it.cells, it.used); }
auto fields(Any<UnalignedSums> auto& it) { return std::tie(it.states, it.sweeps_to_skip, it.sums); }
auto fields(Any<KeptDraws::Draw> auto& it) { return std::tie(it.sweep, it.packed); }
auto fields(Any<KeptDraws> auto& it) { return std::tie(it.stride, it.draws); }
auto fields(Any<ChainRecord> auto& it) {
  return std::tuple_cat(std::tie(it.sweeps, it.state, it.capacities, it.search, it.trace),
                        std::tuple(UnalignedSums()), std::tie(it.draws));
}
auto fields(Any<Checkpoint> auto& it) { return std::tie(it.setup, it.schedule, it.chains); }

namespace {

constexpr const char* data_kind = "gtm data";
constexpr const char* state_kind = "gtm state";
constexpr const char* checkpoint_kind = "gtm checkpoint";

std::string write_file(OutputFile file, const char* kind, const auto&... values) {
  ArchiveWriter write(std::move(file), kind);
  write(values...);
  return write.finish();
}

std::string read_file(const std::filesystem::path& path, const char* kind, auto&... values) {
  ArchiveReader read(path, kind);
  // The content, and the mapped pages of the array that is being copied.
  require_memory(1.5 * static_cast<double>(std::filesystem::file_size(path)),
                 "reading " + printable(path.string()));
  read(values...);
  return read.finish();
}

[[noreturn]] void fail_stranger(const std::filesystem::path& path) {
  fail_in_file(
      path.string(), 0,
      "the file belongs to another run: its checksum is not the one that this run recorded");
}

}  // namespace

std::string write_data(OutputFile file, const DataNotes& notes, const Dataset& data) {
  return write_file(std::move(file), data_kind, notes, data);
}

std::string write_state(OutputFile file, const State& state) {
  return write_file(std::move(file), state_kind, state);
}

void write_checkpoint(OutputFile file, const Checkpoint& checkpoint) {
  write_file(std::move(file), checkpoint_kind, checkpoint);
}

SavedData read_data(const std::filesystem::path& path, const std::string& sha256) {
  SavedData saved;
  if (read_file(path, data_kind, saved.notes, saved.data) != sha256) fail_stranger(path);
  for (Rows& rows : saved.data.tables) {
    rows.file = path.string();
    rows.lines = Lines(std::min(rows.count, max_extent));
  }
  return saved;
}

State read_state(const std::filesystem::path& path, const std::string& sha256,
                 const Database& database) {
  State state;
  if (read_file(path, state_kind, state) != sha256) fail_stranger(path);
  check_state(state, database, path.string());
  return state;
}

Checkpoint read_checkpoint(const std::filesystem::path& path) {
  Checkpoint checkpoint;
  read_file(path, checkpoint_kind, checkpoint);
  return checkpoint;
}

}  // namespace gtm
