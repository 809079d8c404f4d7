#include "runtime/api/report.hpp"

#include <unistd.h>

#include "runtime/api/saved_run.hpp"
#include "runtime/data/files.hpp"
#include "runtime/report/page.hpp"
#include "runtime/results/run_folder.hpp"

namespace gtm {
namespace {

bool has_contents(const std::filesystem::path& path, const std::string& contents) {
  return std::filesystem::is_regular_file(std::filesystem::symlink_status(path)) &&
         std::filesystem::file_size(path) == contents.size() &&
         read_bytes(path.string()) == contents;
}

}  // namespace

std::string report_html(const std::filesystem::path& run) {
  const SavedRun saved(run);
  try {
    return report::page(run, saved.manifest, *saved.database, saved.state);
  } catch (const Json::exception& error) {
    fail_damaged_manifest(run, error);
  }
}

std::filesystem::path write_report(const std::filesystem::path& run) {
  const std::string html = report_html(run);
  const std::filesystem::path draft = free_path(run / fmt::format("{}.{}", report_name, getpid()));
  try {
    OutputFile file(draft);
    file.write_unbuffered(html);
    file.close();
    // A run always gives the same page, so any other page may be the user's work.
    if (is_path_taken(run / report_name) && !has_contents(run / report_name, html)) {
      move_to_backup(run / report_name);
    }
    std::filesystem::rename(draft, run / report_name);
  } catch (...) {
    std::error_code ignored;
    std::filesystem::remove(draft, ignored);
    throw;
  }
  return run / report_name;
}

}  // namespace gtm
