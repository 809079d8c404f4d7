#include <fmt/format.h>

#include <algorithm>

#include "compiler/plan/census.hpp"
#include "compiler/teach/handout.hpp"
#include "runtime/api/problem.hpp"
#include "runtime/sample/start.hpp"

namespace gtm {
namespace {

/// Enough for the counts of a worked example to have some structure.
constexpr int sweeps_before_example = 10;

int block_of(const Model& model, const std::string& name) {
  if (name.empty()) return -1;
  const int latent = find_named(model.latents, name);
  for (int block = 0; block < std::ssize(model.blocks); ++block) {
    if (std::ranges::count(model.blocks[block], latent) > 0) return block;
  }
  fail_usage(fmt::format("--var {}: the model has no such latent variable", printable(name)),
             suggest(name, names_of(model.latents), "its latent variables are"));
}

teach::Example example_of(const Database& database, int block, const ExplainOptions& options) {
  const Latent& latent = database.model().latents[database.model().blocks[block][0]];
  const std::int64_t instances = database.instances(latent);
  if (options.instance > instances) {
    fail_usage(fmt::format("--at {}: with these data, `{}` has {}", options.instance, latent.name,
                           counted(instances, "instance")));
  }
  Random random(options.seed);
  Programs programs(database, {Usage::Sweeps});
  Chain chain(programs, random_state(database, {}, random));
  enter_support(chain, random);
  for (int sweep = 0; sweep < sweeps_before_example; ++sweep) chain.sweep(random);
  const auto by_census =
      [&database, planned = PlanOptions{.assumptions = {chain.capacities()}}](Joint& joint) {
        std::vector<Conditional> none;
        return count_by_census(database, planned, joint, none);
      };
  return {&database, renumbered(database.model(), chain.state()), options.instance - 1,
          fmt::format("the one after {} sweeps from a random start, with seed {}",
                      sweeps_before_example, options.seed),
          by_census};
}

std::string write_handout(const Model& model, const Database* database,
                          const ExplainOptions& options) {
  const std::vector<std::string> formats = {"text", "markdown", "latex", "html"};
  const auto format = std::ranges::find(formats, options.format);
  if (format == formats.end()) {
    fail_usage(fmt::format("--format {}: there is no such format", printable(options.format)),
               suggest(options.format, formats, "the formats are"));
  }
  teach::Request request{"Collapsed Gibbs sampling for " +
                             printable(std::filesystem::path(model.source->name).stem().string()),
                         block_of(model, options.variable), options.is_brief};
  if (database != nullptr && !model.blocks.empty()) {
    request.example = example_of(*database, std::max(request.block, 0), options);
  }
  return typeset::write(teach::handout(model, request),
                        static_cast<typeset::Format>(format - formats.begin()));
}

}  // namespace

std::string explain(const Inputs& inputs, const ExplainOptions& options) {
  if (inputs.files.empty()) return write_handout(read_model(inputs), nullptr, options);
  const Problem problem(inputs, OriginSource::Declared);
  return write_handout(problem.model, problem.database.get(), options);
}

std::string diagram(const Inputs& inputs) {
  return typeset::write_svg(teach::plate_diagram(read_model(inputs)));
}

}  // namespace gtm
