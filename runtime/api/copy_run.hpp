#pragma once

#include <filesystem>
#include <string>

namespace gtm {

/// Copies the results of a run, with its data and checkpoint. `out` and `force` are as for `fit`,
/// and the copy appears whole or not at all. Returns a line for each file in `out` that it renamed.
std::string copy_run(const std::filesystem::path& run, const std::filesystem::path& out,
                     bool force);

}  // namespace gtm
