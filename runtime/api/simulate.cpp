#include <algorithm>

#include "compiler/model/validate.hpp"
#include "runtime/api/problem.hpp"
#include "runtime/data/csv.hpp"
#include "runtime/results/index_columns.hpp"
#include "runtime/results/manifest.hpp"
#include "runtime/sample/start.hpp"
#include "runtime/simulate/design.hpp"
#include "runtime/simulate/generate.hpp"

namespace gtm {
namespace {

void check_sizes(const Model& model, const std::map<std::string, int>& sizes) {
  std::vector<std::string> names = names_of(model.tables);
  for (const Plate& plate : model.plates) {
    if (plate.members == Plate::Members::FromData) names.push_back(plate.name);
  }
  for (const auto& [name, size] : sizes) {
    if (std::ranges::count(names, name) > 0) continue;
    fail_usage(fmt::format(
                   "--size {}={}: `{}` is neither a table nor a plate whose members come from data",
                   name, size, name),
               suggest(name, names, "a plate of fixed size takes --set; these take --size:"));
  }
}

/// Reads the columns that the model does not observe from the files that are given.
Loaded load_design(const Model& model, const Inputs& inputs) {
  check_files(model, inputs.files, false);
  const std::vector<std::vector<bool>> observed = observed_columns(model);
  Model unobserved = model;
  for (std::size_t id = 0; id < model.tables.size(); ++id) {
    Table& table = unobserved.tables[id];
    std::erase_if(table.columns, [&](const Column& column) {
      return observed[id][find_named(model.tables[id].columns, column.name)];
    });
    // The key's columns have moved.
    table.key.clear();
    if (table.columns.empty() &&
        std::ranges::count(inputs.files, table.name, &TableFile::table) > 0) {
      fail_usage(fmt::format("every column of `{}` is drawn, so it takes no file", table.name),
                 fmt::format("give its length with --size {}=N", table.name));
    }
  }
  Loaded design = load(unobserved, inputs.files, inputs.reading);
  // Labels may choose rows, but the files that are written hold only the model's columns.
  design.data.attributes.clear();
  return design;
}

Json write_table(RunFolder& folder, const Database& database, int table) {
  const IndexColumns columns(database, {variable(Role::Loop, 0, {Kind::Row, table}, {})}, {});
  OutputFile file = columns.create(folder, database.model().tables[table].name + ".csv", {});
  for (std::int64_t row = 0; row < columns.instances(); ++row) {
    columns.write(file, row);
    file.end_row();
  }
  file.close();
  return {{"name", database.model().tables[table].name},
          {"file", folder.created().back()},
          {"index", columns.describe()}};
}

Json write_truth(RunFolder& folder, const Database& database, const Latent& latent,
                 const Codes& values) {
  const IndexColumns index(database, latent.indices, {"value", "probability"});
  OutputFile file = index.create(folder, "truth/" + latent.name + ".csv", {"value"});
  for (std::int64_t instance = 0; instance < index.instances(); ++instance) {
    index.write(file, instance);
    file.write(to_field(database.label(latent.type, values[instance])) + "\n");
  }
  file.close();
  return {{"name", latent.name},
          {"file", folder.created().back()},
          {"index", index.describe()},
          {"type", database.model().name_of(latent.type)}};
}

}  // namespace

Simulated simulate(const Inputs& inputs, const SimulateOptions& options) {
  const Model model = read_model(inputs);
  check_sizes(model, options.sizes);
  const std::string name = std::filesystem::path(inputs.model).stem().string();
  Simulated simulated{options.out.empty() ? free_path("runs/" + name + "-simulated") : options.out,
                      names_of(model.tables),
                      {}};
  RunFolder folder(simulated.folder, options.force, simulation_format);

  std::vector<bool> is_given;
  is_given.reserve(model.tables.size());
  for (const Table& table : model.tables) {
    is_given.push_back(std::ranges::count(inputs.files, table.name, &TableFile::table) > 0);
  }
  Random random(options.seed);
  Loaded given = load_design(model, inputs);
  Generated generated = generate(
      model, design(model, std::move(given.data), is_given, options.sizes, random), random);
  const Database database(model, std::move(generated.data));
  const State state = renumbered(model, std::move(generated.state));
  validate(database);

  Json manifest = {{"model", model.source->text},
                   {"sizes", options.sizes},
                   {"seed", options.seed},
                   {"label_types", given.label_types}};
  for (int table = 0; table < std::ssize(model.tables); ++table) {
    manifest["tables"].push_back(write_table(folder, database, table));
    simulated.summary += fmt::format("{}: {}\n", model.tables[table].name,
                                     counted(database.data().tables[table].count, "row"));
  }
  for (std::size_t id = 0; id < model.latents.size(); ++id) {
    manifest["truth"].push_back(
        write_truth(folder, database, model.latents[id], state.latents[id]));
  }
  folder.publish(manifest);
  simulated.summary += folder.get_rename_log();
  return simulated;
}

}  // namespace gtm
