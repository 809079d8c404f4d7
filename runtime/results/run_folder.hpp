// A folder of results is whole, or plainly unfinished, whenever the process that writes it dies.
#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "runtime/results/file_lock.hpp"
#include "runtime/results/file_system.hpp"
#include "runtime/results/output_file.hpp"

namespace gtm {

/// Everything is written to a folder of work inside the destination, and moved out at `publish`.
/// Until then, earlier results there stay as they are.
class RunFolder {
 public:
  /// Throws UserError if `destination` cannot be written, or holds something that must not be
  /// replaced. It changes nothing.
  RunFolder(const std::filesystem::path& destination, bool force, std::string format);
  /// Leaves nothing of its own behind, unless there is a checkpoint to go on from.
  ~RunFolder();
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;

  /// Makes the folder, and keeps other processes out of it. The first `create` does so too.
  void claim();
  /// Likewise, but at the first `free_path` from `wanted`, whatever other processes are taking.
  void claim_free(const std::filesystem::path& wanted);

  OutputFile create(const std::string& name);
  [[nodiscard]] const std::vector<std::string>& created() const { return created_; }
  /// Writes the manifest, with the format and the files' names and checksums added, moves all into
  /// place, and releases the lock. What gtm did not write is renamed if it conflicts.
  void publish(const nlohmann::ordered_json& description);
  /// A line for the user about each file or directory that `publish` renamed.
  [[nodiscard]] const std::string& get_rename_log() const { return rename_log_; }

  /// For a run's data and checkpoint, which outlast the process. A draft takes the place of the
  /// file before it, in one step, at `commit`.
  OutputFile draft(const std::string& name);
  void commit(const std::string& name);
  void discard_checkpoint();
  /// Where the newest of those two files is: with the work, or else with the results.
  [[nodiscard]] std::filesystem::path newest(const std::string& name) const;
  [[nodiscard]] const std::filesystem::path& path() const { return destination_; }

 private:
  void check_destination() const;
  void make_parents();
  void tidy() const;
  void release();
  OutputFile open_staged_file(const std::string& name, FileChecksum* checksum);
  void clear_destination(const std::vector<std::string>& new_names);
  [[nodiscard]] std::filesystem::path work() const;

  std::filesystem::path destination_;
  std::vector<std::string> created_;
  std::map<std::string, FileChecksum> checksums_;
  std::string rename_log_;
  /// The folders that were not there before, the innermost first.
  std::vector<std::filesystem::path> made_;
  FileLock lock_;
  bool force_;
  std::string format_;
};

}  // namespace gtm
