#include "runtime/api/verify.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/options.hpp"

namespace gtm {

void add_verify_command(CLI::App& app) {
  const auto inputs = std::make_shared<Inputs>();
  const auto options = std::make_shared<VerifyOptions>();
  CLI::App& command = *app.add_subcommand(
      "verify", "Test a model's families and sampler, or a conditional derived by hand");
  add_inputs(command, *inputs);
  add_options(command, options_of(*options));
  command.callback([inputs, options] {
    const auto [report, failures] = verify(*inputs, *options);
    fmt::print("{}{}", report, report.ends_with("\n\n") ? "" : "\n");
    if (failures == 0) return fmt::print("No check failed.\n");
    std::fflush(stdout);
    throw UserError(fmt::format("error: {} failed", counted(failures, "check")));
  });
}

}  // namespace gtm
