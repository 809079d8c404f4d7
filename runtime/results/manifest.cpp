#include "runtime/results/manifest.hpp"

#include <fstream>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/files.hpp"
#include "runtime/data/reading.hpp"

namespace gtm {
namespace fs = std::filesystem;

namespace {

/// Copying and printing JSON recurse, so its depth must have a limit.
constexpr int max_depth = 32;

}  // namespace

Json parse_manifest_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) ? parse_manifest(std::ifstream(path)) : Json::object();
}

Json parse_manifest(std::istream&& text) {
  const auto is_shallow = [](int depth, Json::parse_event_t, Json&) { return depth < max_depth; };
  Json manifest = Json::parse(text, is_shallow, false);
  return manifest.is_object() && manifest.contains("format") ? manifest : Json::object();
}

bool is_unfinished(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / work_name / checkpoint_name, ignored);
}

std::string resume_command(const fs::path& folder) {
  const std::string path = (folder.string().starts_with('-') ? "./" : "") + folder.string();
  return "gtm resume " + printable(shell_word(path));
}

bool has_format(const fs::path& folder, const std::string& format) {
  if (is_unfinished(folder)) return format == run_format;
  return parse_manifest_file(folder / manifest_name)["format"] == format ||
         parse_manifest_file(folder / work_name / journal_name)["format"] == format;
}

Json read_manifest(const fs::path& folder) {
  Json manifest = parse_manifest_file(folder / manifest_name);
  if (manifest.empty() && is_unfinished(folder)) {
    fail_in_file(folder.string(), 0, "this run is unfinished, so it has no results yet",
                 "unless its fit is still running, go on with `" + resume_command(folder) + "`");
  }
  if (manifest["format"] != run_format) {
    fail_in_file(folder.string(), 0, "this is not a gtm run",
                 "name the folder that `gtm fit` wrote, which holds run.json");
  }
  if (manifest["format_version"] != manifest_version) {
    fail_in_file(folder.string(), 0, "this run was written by a later version of gtm",
                 "upgrade gtm to open it");
  }
  return manifest;
}

void fail_damaged_manifest(const fs::path& folder, const Json::exception& error) {
  fail_in_file((folder / manifest_name).string(), 0,
               std::string("this is not as `gtm fit` wrote it: ") + error.what());
}

std::string to_string(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string setup_digest(const Json& manifest) {
  return sha256(to_string({manifest.at("model").at("text"), manifest.at("model").at("uses"),
                           manifest.at("options").at("set")}));
}

std::set<std::string> list_result_files(const Json& manifest) {
  std::set<std::string> files;
  for (const Json& entry : manifest.value("files", Json::array())) {
    // A manifest that was edited must not lead outside its folder.
    const fs::path name =
        entry.is_string() ? fs::path(entry.get<std::string>()).lexically_normal() : "";
    if (!name.empty() && name.is_relative() && *name.begin() != "..") files.insert(name.string());
  }
  return files;
}

bool is_archive_name(std::string_view name) {
  return name == data_name || name == state_name || name == checkpoint_name;
}

void to_json(Json& json, const FileChecksum& checksum) {
  json = {{"size", checksum.size}, {"crc32", checksum.prefix_crcs}};
}

void from_json(const Json& json, FileChecksum& checksum) {
  json.at("size").get_to(checksum.size);
  json.at("crc32").get_to(checksum.prefix_crcs);
}

}  // namespace gtm
