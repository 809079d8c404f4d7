#include <fmt/ranges.h>

#include "compiler/syntax/errors.hpp"
#include "runtime/api/catalogue.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/options.hpp"

namespace gtm {
namespace {

void run_simulate(const Inputs& inputs, const SimulateOptions& options) {
  const Simulated simulated = simulate(inputs, options);
  std::string command = "gtm fit " + inputs.model;
  for (const auto& [name, value] : inputs.settings) {
    command += fmt::format(" --set '{}={}'", name, value);
  }
  for (const std::string& table : simulated.tables) {
    command += fmt::format(" --data {}={}.csv", table, (simulated.folder / table).string());
  }
  fmt::print("{}Wrote {}, with the true latent values under truth/. To fit it:\n  {}\n",
             simulated.summary, printable(simulated.folder.string()), printable(command));
}

void list_models() {
  const std::vector<CatalogueEntry> entries = catalogue();
  std::size_t width = 0;
  for (const CatalogueEntry& entry : entries) width = std::max(width, entry.name.size());
  for (const CatalogueEntry& entry : entries) {
    fmt::print("{:{}}  {}\n", entry.name, width, entry.summary);
    for (const CatalogueEntry::Table& table : entry.tables) {
      fmt::print("{:{}}    {}({})\n", "", width, table.name, fmt::join(table.columns, ", "));
    }
  }
}

}  // namespace

void add_model_commands(CLI::App& app) {
  struct Options {
    Inputs inputs;
    std::string stage = "conditionals";
    Schedule schedule;
    SimulateOptions simulating;
  };
  const auto options = std::make_shared<Options>();
  const auto add = [&](const std::string& name, const std::string& help,
                       const std::function<void()>& run) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, help)->callback(run);
    add_inputs(command, options->inputs);
    return command;
  };

  const auto run_models = [options] {
    const std::string& name = options->inputs.model;
    name.empty() ? list_models() : fmt::print("{}", shipped_model_text(name));
  };
  app.add_subcommand("models", "List the shipped models and their tables, or print one")
      ->callback(run_models)
      ->add_option("NAME", options->inputs.model, "A model to print, as a start for your own");

  add("check", "Check a model, and its data if given",
      [options] { fmt::print("{}", check(options->inputs)); });

  const std::vector<std::string> stages = {"model", "joint", "conditionals", "plan", "llvm", "asm"};
  const auto run_compile = [=] {
    fmt::print("{}", compile(options->inputs,
                             static_cast<Stage>(std::ranges::find(stages, options->stage) -
                                                stages.begin()),
                             options->schedule));
  };
  CLI::App& compile_command = add("compile", "Print a stage of the compiler's work", run_compile);
  add_options(compile_command, target_options(options->schedule));
  compile_command.add_option("--emit", options->stage, "The stage")
      ->check(CLI::IsMember(stages))
      ->capture_default_str();

  CLI::App& simulate_command =
      add("simulate", "Draw data, and their true labels, from a model",
          [options] { run_simulate(options->inputs, options->simulating); });
  add_options(simulate_command, options_of(options->simulating));
}

}  // namespace gtm
