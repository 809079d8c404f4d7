#pragma once

#include "compiler/model/database.hpp"
#include "runtime/api/gtm.hpp"
#include "runtime/results/manifest.hpp"
#include "runtime/results/run_folder.hpp"

namespace gtm {

/// A run, read back from its folder.
class SavedRun {
 public:
  explicit SavedRun(const std::filesystem::path& folder);
  /// The model and data of a run that need not be finished. `state` stays empty.
  SavedRun(const std::filesystem::path& folder, Json setup, const std::filesystem::path& data_file);
  SavedRun(const SavedRun&) = delete;
  SavedRun& operator=(const SavedRun&) = delete;

  /// Reads files as the run's were read. Columns are named as they were then, unless given.
  [[nodiscard]] Loaded load_more(std::vector<TableFile> files, Reading reading = {}) const;

  Json manifest;
  Model model;
  State state;
  std::vector<std::string> stop_words;
  std::unique_ptr<Database> database;
};

}  // namespace gtm
