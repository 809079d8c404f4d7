#include "runtime/results/replacement.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "compiler/syntax/errors.hpp"
#include "runtime/results/file_system.hpp"
#include "runtime/results/result_file.hpp"

namespace gtm {
namespace fs = std::filesystem;

namespace {

constexpr std::string_view earlier_run_suffix = "-of-earlier-run";

}  // namespace

std::set<std::string> Replacement::find_intact_files(const Json& manifest) const {
  std::set<std::string> names = list_result_files(manifest);
  std::erase_if(names, [&](const std::string& name) {
    if (!fs::is_regular_file(fs::symlink_status(directory_ / name))) return true;
    try {
      verify_result_file(directory_, manifest, name);
      return false;
    } catch (const UserError&) {
      return true;
    }
  });
  return names;
}

void Replacement::remove_old_file(const std::string& name, bool is_intact) {
  if (is_intact) {
    fs::remove(directory_ / name);
  } else if (is_path_taken(directory_ / name)) {
    back_up(directory_ / name);
  }
  // rmdir fails unless the directory is empty.
  for (fs::path parent = fs::path(name).parent_path(); !parent.empty();
       parent = parent.parent_path()) {
    rmdir((directory_ / parent).c_str());
  }
}

void Replacement::back_up_conflicts(const std::string& name) {
  fs::path path = directory_;
  for (const fs::path& component : fs::path(name)) {
    path /= component;
    const bool is_usable_parent = path != directory_ / name && fs::is_directory(path);
    if (!is_usable_parent && is_path_taken(path)) back_up(path);
  }
}

void Replacement::rename_derived_results() {
  if (is_path_taken(directory_ / "report.html")) rename_as_earlier(directory_ / "report", ".html");
  std::set<fs::path> predictions;
  for (const fs::path& path : fs::directory_iterator(directory_)) {
    const bool is_renamed = path.filename().string().find(earlier_run_suffix) != std::string::npos;
    if (!is_renamed && has_format(path, predictions_format)) predictions.insert(path);
  }
  for (const fs::path& path : predictions) rename_as_earlier(path, "");
}

void Replacement::back_up(const fs::path& path) {
  log_rename(path, move_to_backup(path), "gtm did not write it, or it was modified");
}

void Replacement::rename_as_earlier(const fs::path& stem, std::string_view extension) {
  const fs::path from = fs::path(stem) += extension;
  const fs::path to = free_path(fs::path(stem) += earlier_run_suffix, extension);
  move_file(from, to);
  log_rename(from, to, "it describes the earlier results");
}

void Replacement::log_rename(const fs::path& from, const fs::path& to, std::string_view reason) {
  log_ += fmt::format("Renamed {} to {}: {}.\n", printable(from.string()),
                      printable(to.filename().string()), reason);
}

}  // namespace gtm
