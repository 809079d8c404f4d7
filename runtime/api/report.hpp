// A run's report: one page of HTML that needs no network and no other file.
#pragma once

#include <filesystem>
#include <string>

namespace gtm {

constexpr const char* report_name = "report.html";

/// The whole page. It has its own styles and script, so a notebook should put it in an iframe.
std::string report_html(const std::filesystem::path& run);

/// Writes the page into the run, whole or not at all, and gives its path. A different file
/// at that path is renamed as a backup.
std::filesystem::path write_report(const std::filesystem::path& run);

}  // namespace gtm
