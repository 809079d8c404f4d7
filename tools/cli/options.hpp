// Hands the interface's options to CLI11.
#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "runtime/api/options.hpp"

namespace gtm {

void add_options(CLI::App& command, const OptionList& options);
/// MODEL, and the options for its data and params.
void add_inputs(CLI::App& command, Inputs& inputs);

}  // namespace gtm
