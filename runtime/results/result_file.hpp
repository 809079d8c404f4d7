// Reads back the files that gtm wrote, and verifies them against their run.json.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

namespace gtm {

using Fields = std::span<const std::string_view>;

/// Visits the rows of a result file, after giving its header to `header`, until `visit` returns
/// false. Each has at least `least_width` fields. It throws UserError, possibly after the visits,
/// if the visited rows are not those that gtm wrote.
void read_result(const std::filesystem::path& file, std::size_t least_width,
                 std::vector<std::string>& header, const std::function<bool(Fields)>& visit);

/// Throws UserError unless all of `file` is as the run.json above it describes.
void verify_result_file(const std::filesystem::path& file);
/// Likewise for the file that `manifest` lists as `name`.
void verify_result_file(const std::filesystem::path& directory,
                        const nlohmann::ordered_json& manifest, const std::string& name);

/// The number that a field starts with, or 0.
double to_number(std::string_view field);

/// Throws UserError.
[[noreturn]] void fail_damaged_result(const std::filesystem::path& file, std::int64_t line = 0);

}  // namespace gtm
