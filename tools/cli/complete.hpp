// What a shell's Tab key offers. The scripts in tools/completion ask, so they need no list of
// options.
#pragma once

#include <CLI/CLI.hpp>
#include <span>

namespace gtm {

/// A line for each way to finish the last of `words`, which follow `gtm`. A last line `:files` asks
/// the shell to add files.
std::string complete(const CLI::App& app, std::span<const std::string> words);

}  // namespace gtm
