// The `gtm` command: options in, calls to runtime/api, text out.
#include <fmt/format.h>
#include <malloc.h>

#include "runtime/api/failure.hpp"
#include "runtime/api/gtm.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/complete.hpp"

namespace gtm {
namespace {

int run(int argc, char** argv) {
  CLI::App app("Bayesian models of text and networks, compiled to collapsed Gibbs samplers.",
               "gtm");
  app.set_version_flag("--version", "gtm " + version());
  app.require_subcommand(1);
  add_model_commands(app);
  add_explain_command(app);
  add_fit_commands(app);
  add_run_commands(app);
  add_report_command(app);
  add_verify_command(app);
  if (const std::vector<std::string> words(argv + 1, argv + argc);
      argc > 1 && words[0] == "--complete") {
    fmt::print("{}", complete(app, std::span(words).subspan(1)));
    return 0;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    if (!app.get_subcommands().empty()) {
      fail_usage(error.what(),
                 fmt::format("see `gtm {} --help`", app.get_subcommands()[0]->get_name()));
    }
    if (argc == 1) throw UsageError(app.help());
    std::vector<std::string> commands;
    for (const CLI::App* command : app.get_subcommands({})) commands.push_back(command->get_name());
    fail_usage(fmt::format("`{}` is not a command", argv[1]),
               suggest(argv[1], commands, "the commands are"));
  }
  if (std::fflush(stdout) != 0) throw UserError("error: cannot write to standard output");
  return 0;
}

}  // namespace
}  // namespace gtm

int main(int argc, char** argv) {
  // Left to itself, glibc keeps freed blocks of up to 32 MB, such as copies of a chain's state.
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  try {
    return gtm::run(argc, argv);
  } catch (...) {
    const auto [kind, message] = gtm::describe_failure(std::current_exception());
    std::fputs((message + "\n").c_str(), stderr);
    return static_cast<int>(kind);
  }
}
