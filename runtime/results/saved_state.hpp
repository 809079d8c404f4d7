// The binary files of a run, as docs/runs.md describes them. With them a run can be used again, and
// continued, when the input files have moved or changed.
//
// Reading throws UserError if a file is damaged, or is not the one with the checksum given, or has
// a value that does not suit the model.
#pragma once

#include "runtime/results/output_file.hpp"
#include "runtime/sample/chain_record.hpp"
#include "runtime/sample/schedule.hpp"

namespace gtm {

/// What the data were read for, and with.
struct DataNotes {
  std::string setup_sha256;
  std::vector<std::string> stop_words;
};

struct SavedData {
  DataNotes notes;
  Dataset data;
};

struct Checkpoint {
  /// The text of run.json, as far as it is known before the results.
  std::string setup;
  Schedule schedule;
  std::vector<ChainRecord> chains;
};

/// These two give the file's checksum.
std::string write_data(OutputFile file, const DataNotes& notes, const Dataset& data);
std::string write_state(OutputFile file, const State& state);
void write_checkpoint(OutputFile file, const Checkpoint& checkpoint);

/// The model is not known until the notes are checked, so `check_data` must follow.
SavedData read_data(const std::filesystem::path& path, const std::string& sha256);
State read_state(const std::filesystem::path& path, const std::string& sha256,
                 const Database& database);
/// Likewise, `check_schedule` and `check_chains` must follow.
Checkpoint read_checkpoint(const std::filesystem::path& path);

}  // namespace gtm
