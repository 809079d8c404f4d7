#include "tests/support/fixture.hpp"

#include <unistd.h>

#include <fstream>

#include "compiler/model/validate.hpp"
#include "compiler/syntax/parse.hpp"
#include "runtime/api/problem.hpp"
#include "runtime/sample/start.hpp"

namespace gtm::test {
namespace {

Model model_of(const Case& written) {
  if (written.model.find('\n') == std::string::npos) {
    return read_model({written.model, written.settings}, written.origin_source);
  }
  return analyse(parse({written.name + ".gtm", written.model}), written.settings, read_source,
                 {written.origin_source});
}

Dataset data_of(const Model& model, const Case& written) {
  const auto folder =
      std::filesystem::temp_directory_path() / ("gtm-test-" + std::to_string(getpid()));
  std::filesystem::create_directories(folder);
  std::vector<TableFile> files;
  for (const auto& [table, text] : written.tables) {
    files.push_back({table, (folder / table).string()});
    std::ofstream(files.back().path) << text;
  }
  Dataset data = load(model, files, {}).data;
  std::filesystem::remove_all(folder);
  return data;
}

}  // namespace

Fixture::Fixture(const Case& written, const Programs::Planner& planner)
    : model(model_of(written)),
      database(model, data_of(model, written)),
      programs(database, {Usage::Sweeps}, planner) {
  validate(database);
}

Chain Fixture::chain(std::uint64_t seed, int start_size) {
  std::map<int, int> sizes;
  for (int plate = 0; plate < std::ssize(model.plates); ++plate) sizes[plate] = start_size;
  Random random(seed);
  Chain started(programs, random_state(database, sizes, random));
  enter_support(started, random);
  return started;
}

std::set<std::string> get_applied_rewrites(const Plan& plan) {
  std::set<std::string> names;
  const auto add_if = [&](bool is_applied, const char* name) {
    if (is_applied) names.insert(name);
  };
  for (std::size_t block = 0; block < plan.kernels.size(); ++block) {
    const bool is_sharded = !plan.parallel.empty() && plan.parallel[block].sharding;
    const Kernel& kernel = is_sharded ? plan.parallel[block].sharding->kernel : plan.kernels[block];
    add_if(is_sharded, "shard");
    add_if(kernel.product.has_value(), "product");
    add_if(kernel.overlap.has_value(), "overlap");
    add_if(kernel.sparse.has_value(), "sparse");
    add_if(kernel.shortlist.has_value(), "shortlist");
    add_if(!kernel.updates.delayed.empty(), "delay");
  }
  add_if(!plan.joint.pairs.empty(), "fold_pairs");
  for (std::size_t id = 0; id < plan.joint.tallies.size(); ++id) {
    const Tally::Use use = plan.joint.tallies[id].use;
    add_if(use == Tally::Use::Summary || use == Tally::Use::Census, "summarise");
    add_if(plan.layout.tallies[id].ranks.has_value(), "list_rows");
  }
  for (const Collapsed& tables : plan.joint.parameters) {
    add_if(tables.per_value >= 0 && plan.joint.tallies[tables.per_value].use == Tally::Use::Base,
           "drop_counts");
  }
  return names;
}

Programs::Planner planner_with(int vector_bytes, const ForcedChoices& forced, Usage usage) {
  const std::map<std::string, bool> is_forced = {
      {"shard", usage == Usage::ParallelSweeps}, {"product", forced.product == true},
      {"overlap", forced.overlap == true},       {"sparse", forced.sparse == true},
      {"shortlist", forced.shortlist == true},   {"delay", forced.delay > 0},
      {"fold_pairs", forced.fold_pairs == true}, {"summarise", forced.summarise == true},
      {"list_rows", forced.list_rows == true},   {"drop_counts", forced.drop_counts == true}};
  return [=](const Database& database, const PlanOptions& options) {
    Plan plan = make_lenient_planner(vector_bytes, forced, usage)(database, options);
    const std::set<std::string> applied = get_applied_rewrites(plan);
    for (const auto& [name, is_expected] : is_forced) {
      if (!is_expected || applied.contains(name)) continue;
      throw std::logic_error(fmt::format("the forced rewrite `{}` was not applied to {}:\n{}", name,
                                         database.model().source->name, describe_plan(plan)));
    }
    return plan;
  };
}

Programs::Planner make_lenient_planner(int vector_bytes, const ForcedChoices& forced, Usage usage) {
  return [=](const Database& database, PlanOptions options) {
    options.vector_bytes = std::min(options.vector_bytes, vector_bytes);
    options.forced = forced;
    options.usage = usage;
    options.forced.shard = true;
    return make_plan(database, options);
  };
}

}  // namespace gtm::test
