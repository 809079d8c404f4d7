#include <unistd.h>

#include "tools/cli/commands.hpp"
#include "tools/cli/options.hpp"
#include "tools/cli/progress.hpp"
#include "tools/cli/stop_signals.hpp"

namespace gtm {
namespace {

/// Follows a fit on the terminal, and prints the summary of the run that it gives.
void follow(const std::function<std::optional<std::filesystem::path>(const Observer&)>& work) {
  ShowOptions showing;
  showing.width = terminal_width(STDOUT_FILENO, showing.width);
  ProgressBar bar;
  const auto say = [&](const std::string& text) {
    bar.clear();
    std::fputs(text.c_str(), stderr);
  };
  StopSignals signals;
  std::optional<std::filesystem::path> run;
  try {
    run = work({say, [&](std::int64_t done, std::int64_t total) { bar.update(done, total); },
                StopSignals::has_come, [&] { signals.catch_them(); }});
  } catch (const Interrupted& stop) {
    say(std::string(stop.what()) + "\n");
    StopSignals::end_process();
  }
  signals.release();
  if (!run) return;
  say(fmt::format("Wrote {}\n\n", printable(run->string())));
  fmt::print("{}", show(*run, showing));
}

void add_fit(CLI::App& app) {
  const auto inputs = std::make_shared<Inputs>();
  const auto options = std::make_shared<FitOptions>();
  CLI::App& command = *app.add_subcommand("fit", "Sample a model's posterior, and write a run");
  command.callback(
      [=] { follow([&](const Observer& observer) { return fit(*inputs, *options, observer); }); });
  add_inputs(command, *inputs);
  add_options(command, options_of(*options));
}

void add_resume(CLI::App& app) {
  const auto run = std::make_shared<std::string>();
  const auto options = std::make_shared<ResumeOptions>();
  CLI::App& command =
      *app.add_subcommand("resume", "Finish a fit that was interrupted, or make a run longer");
  command.callback([=] {
    follow([&](const Observer& observer) -> std::optional<std::filesystem::path> {
      if (resume(*run, *options, observer)) return *run;
      observer.message("This run is finished. --sweeps N makes it N sweeps longer.\n");
      return std::nullopt;
    });
  });
  command.add_option("RUN", *run, "A folder that `gtm fit` wrote")->required();
  add_options(command, options_of(*options));
}

/// Whichever command is to read a run's results, the user hears first if they are being replaced.
void note_unfinished(const CLI::App& app) {
  for (const CLI::App* command : app.get_subcommands()) {
    const CLI::Option* run = command->get_option_no_throw("RUN");
    if (run == nullptr || command->get_name() == "resume") continue;
    for (const std::string& path : run->results()) {
      std::fputs(unfinished_note(path).c_str(), stderr);
    }
  }
}

}  // namespace

void add_fit_commands(CLI::App& app) {
  add_fit(app);
  add_resume(app);
  app.parse_complete_callback([&app] { note_unfinished(app); });
}

}  // namespace gtm
