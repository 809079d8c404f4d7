// The commands that stop before sampling: `check`, and `compile` up to each stage.
#include <fmt/format.h>

#include "compiler/explain/stages.hpp"
#include "compiler/syntax/errors.hpp"
#include "runtime/api/problem.hpp"
#include "runtime/sample/run_chains.hpp"
#include "runtime/sample/start.hpp"

namespace gtm {
namespace {

std::string compile_with(const Database& database, Stage stage, const Schedule& schedule) {
  Random random(0);
  Programs programs(database, plan_options(schedule));
  Program& program = programs.suited_to(random_state(database, {}, random));
  if (stage == Stage::Plan) return describe_plan(program.plan());
  return program.list(stage == Stage::Llvm ? Jit::Listing::Llvm : Jit::Listing::Assembly);
}

}  // namespace

std::string version() { return GTM_VERSION; }

std::string check(const Inputs& inputs) {
  const Model model = read_model(inputs);
  Joint joint = collapse(model);
  condition(model, joint);
  std::string text = fmt::format("{} is a valid model.\n", printable(model.source->name));
  for (const Table& table : model.tables) {
    text += fmt::format("  reads           {}\n", describe_table(model, table));
  }
  for (const Latent& latent : model.latents) {
    text +=
        fmt::format("  samples         {} in {}\n",
                    describe_shape(model, latent.name, latent.indices), model.name_of(latent.type));
  }
  for (const Param& param : model.params) {
    text += param.log_prior ? fmt::format("  samples         {}\n", param.name) : "";
  }
  for (const Parameter& parameter : model.parameters) {
    if (parameter.is_count_table()) continue;
    text += fmt::format("  integrates out  {} ~ {}\n",
                        describe_shape(model, parameter.name, parameter.indices), parameter.prior);
  }
  return inputs.files.empty() ? text : text + Problem(inputs).summary();
}

std::string compile(const Inputs& inputs, Stage stage, const Schedule& schedule) {
  if (stage >= Stage::Plan && !inputs.files.empty()) {
    return compile_with(*Problem(inputs).database, stage, schedule);
  }
  const Model model = read_model(inputs);
  if (stage == Stage::Model) return describe_model(model);
  if (stage >= Stage::Plan) {
    const char* comment = stage == Stage::Llvm ? ";" : "#";
    return fmt::format("{} No data were given, so sizes are made up.\n{}", comment,
                       compile_with(Database(model, placeholder_data(model)), stage, schedule));
  }
  Joint joint = collapse(model);
  if (stage == Stage::Joint) return describe_joint(model, joint);
  const std::vector<Conditional> conditionals = condition(model, joint);
  return describe_conditionals(model, joint, conditionals);
}

}  // namespace gtm
