// run.json: what made a folder of results, and what its other files hold.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "runtime/results/file_checksum.hpp"

namespace gtm {

using Json = nlohmann::ordered_json;

constexpr const char* manifest_name = "run.json";
constexpr int manifest_version = 1;
constexpr const char* run_format = "gtm run";
constexpr const char* predictions_format = "gtm prediction";
constexpr const char* simulation_format = "gtm simulation";

constexpr const char* data_name = "data.cbor";
constexpr const char* state_name = "state.cbor";
constexpr const char* checkpoint_name = "checkpoint.cbor";
/// The directory of work in progress, and the manifest there of files that are being moved.
constexpr const char* work_name = "gtm-unfinished";
constexpr const char* journal_name = "replacing.json";

/// Whether a fit there has begun and not ended. The folder may hold earlier results too.
bool is_unfinished(const std::filesystem::path& folder);
/// Ready to paste into a shell.
std::string resume_command(const std::filesystem::path& folder);

/// It need not be finished.
bool has_format(const std::filesystem::path& folder, const std::string& format);

/// Throws UserError unless `folder` holds the results of a run that this version can read.
Json read_manifest(const std::filesystem::path& folder);
[[noreturn]] void fail_damaged_manifest(const std::filesystem::path& folder,
                                        const Json::exception& error);

/// The relative paths of the files that gtm wrote beside the manifest.
std::set<std::string> list_result_files(const Json& manifest);
/// An archive contains its own checksum. Every other file has an entry in the key `checksums`.
bool is_archive_name(std::string_view name);
void to_json(Json& json, const FileChecksum& checksum);
void from_json(const Json& json, FileChecksum& checksum);

/// Of the model and its settings, which the saved state only makes sense with.
std::string setup_digest(const Json& manifest);

std::string to_string(const Json& json);
/// An empty object, unless the text is a manifest.
Json parse_manifest(std::istream&& text);
Json parse_manifest_file(const std::filesystem::path& path);

}  // namespace gtm
