// Clears a directory for new results, and deletes only the files that are as gtm wrote them.
#pragma once

#include "runtime/results/manifest.hpp"

namespace gtm {

/// Each function that renames something appends a line for the user to `log`.
class Replacement {
 public:
  Replacement(std::filesystem::path directory, std::string& log)
      : directory_(std::move(directory)), log_(log) {}

  /// Of the files that `manifest` lists, those that exist and pass `verify_result_file`.
  [[nodiscard]] std::set<std::string> find_intact_files(const Json& manifest) const;
  /// Deletes the file if `is_intact`, and otherwise renames it as a backup.
  void remove_old_file(const std::string& name, bool is_intact);
  /// Renames as a backup whatever would prevent the creation of the file `name`.
  void back_up_conflicts(const std::string& name);
  /// Renames the report and the predictions, which describe the results that are being replaced.
  void rename_derived_results();

 private:
  void back_up(const std::filesystem::path& path);
  void rename_as_earlier(const std::filesystem::path& stem, std::string_view extension);
  void log_rename(const std::filesystem::path& from, const std::filesystem::path& to,
                  std::string_view reason);

  std::filesystem::path directory_;
  std::string& log_;
};

}  // namespace gtm
