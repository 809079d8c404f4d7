#pragma once

#include <CLI/CLI.hpp>

namespace gtm {

/// models, check, compile and simulate.
void add_model_commands(CLI::App& app);
void add_fit_commands(CLI::App& app);
void add_explain_command(CLI::App& app);
/// show, score, predict and compare.
void add_run_commands(CLI::App& app);
void add_report_command(CLI::App& app);
void add_verify_command(CLI::App& app);

}  // namespace gtm
