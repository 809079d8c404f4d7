#include <fmt/format.h>

#include "compiler/syntax/errors.hpp"
#include "runtime/api/report.hpp"
#include "tools/cli/commands.hpp"

namespace gtm {

void add_report_command(CLI::App& app) {
  const auto run = std::make_shared<std::string>();
  CLI::App& command = *app.add_subcommand(
      "report", "Write a run's results as one page, RUN/report.html, and print its path");
  command.add_option("RUN", *run, "The folder that `gtm fit` wrote")->required();
  command.callback([run] { fmt::print("{}\n", printable(write_report(*run).string())); });
}

}  // namespace gtm
