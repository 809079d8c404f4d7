// What a fit says of new data, and of the links that its data lack.
#include "compiler/model/table_uses.hpp"
#include "compiler/plan/process_memory.hpp"
#include "runtime/api/saved_run.hpp"
#include "runtime/data/csv.hpp"
#include "runtime/data/roles.hpp"
#include "runtime/predict/infer.hpp"
#include "runtime/predict/likeliest_links.hpp"
#include "runtime/results/index_columns.hpp"
#include "runtime/results/members_in_use.hpp"

namespace gtm {
namespace {

Json write_predicted_latents(RunFolder& folder, Forward& forward, const Inferred& inferred,
                             const State& fitted) {
  const Database& database = forward.database();
  Json written = Json::array();
  for (std::size_t id = 0; id < inferred.latents.size(); ++id) {
    const Latent& latent = database.model().latents[id];
    if (inferred.latents[id].instances.empty()) continue;
    const std::int64_t known = database.model().is_open(latent.type)
                                   ? value_count(database, latent.type, fitted)
                                   : max_extent;
    const IndexColumns index(database, latent.indices, {"value", "probability"});
    OutputFile file =
        index.create(folder, "latents/" + latent.name + ".csv", {"value", "probability"});
    for (const auto& [instance, found] : inferred.latents[id].instances) {
      index.write(file, instance);
      file.write(fmt::format(
          "{},{}\n",
          found.value < known ? to_field(database.label(latent.type, found.value)) : "new",
          static_cast<float>(found.probability)));
    }
    file.close();
    written.push_back({{"name", latent.name},
                       {"file", folder.created().back()},
                       {"index", index.describe()},
                       {"type", database.model().name_of(latent.type)}});
  }
  return written;
}

Json write_predicted_estimates(RunFolder& folder, Forward& forward, const Inferred& inferred) {
  const std::vector<PlannedEstimate>& estimates = forward.chain().plan().estimates;
  Json written = Json::array();
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    if (inferred.estimates[i].empty()) continue;
    const Parameter& parameter = forward.database().model().parameters[estimates[i].parameter];
    const IndexColumns index(forward.database(), estimates[i].indices, {estimates[i].name});
    const bool is_first = estimates[i].name == parameter.estimates[0].name;
    const std::string name = parameter.name + (is_first ? "" : "_" + estimates[i].name);
    OutputFile file = index.create(folder, "estimates/" + name + ".csv", {estimates[i].name});
    for (const auto& [cell, mean] : inferred.estimates[i]) {
      index.write(file, cell);
      file.write(fmt::format("{}\n", mean));
    }
    file.close();
    written.push_back(
        {{"name", name}, {"file", folder.created().back()}, {"index", index.describe()}});
  }
  return written;
}

LinkTable links_of(const Model& model, const std::string& name) {
  std::vector<std::string> names;
  std::vector<LinkTable> found;
  for (int table = 0; table < std::ssize(model.tables); ++table) {
    const std::optional<LinkTable> links = as_links(model, table);
    if (!links || !observes_rows(model, table)) continue;
    names.push_back(model.tables[table].name);
    if (name.empty() || name == names.back()) found.push_back(*links);
  }
  if (found.size() == 1) return found[0];
  if (names.empty()) {
    fail_usage("this model has no table of links, and no new data are given",
               "give new rows with --data, --text or --counts");
  }
  fail_usage(name.empty() ? "say which table's missing links to list, with --table"
                          : fmt::format("`{}` is not a table of links", name),
             suggest(name, names, "the tables of links are"));
}

}  // namespace

Predicted predict(const std::filesystem::path& run, const std::vector<TableFile>& files,
                  const PredictOptions& options) {
  const ScopedMemoryLimit memory_limit(options.max_memory);
  SavedRun saved(run);
  Predicted predicted{options.out.empty() ? free_path(run / "predictions") : options.out, {}, {}};
  RunFolder folder(predicted.folder, options.force, predictions_format);
  const Loaded loaded = saved.load_more(files, options.reading);
  // A word that the fit never saw says nothing, and is left out. A new node is what is asked about.
  Merged merged =
      merge(saved.model, saved.database->data(), loaded.data, closed_plates(saved.model));
  if (options.message) options.message(loaded.account + merged.notes);
  for (const TableFile& file : files) {
    const int table = find_named(saved.model.tables, file.table);
    if (table < 0) continue;
    predicted.tables.push_back({file.table, merged.added[table], merged.skipped[table]});
  }
  saved.database.reset();  // The merged data hold all of it.
  Forward forward(saved.model, saved.state, std::move(merged));
  const Inferred inferred = infer(forward, options.sweeps, Random(options.seed));
  const Json latents = write_predicted_latents(folder, forward, inferred, saved.state);
  const Json estimates = write_predicted_estimates(folder, forward, inferred);
  predicted.files = folder.created();
  if (predicted.files.empty()) {
    fail_usage(
        "these data bring no new latent variable or parameter, so there is nothing to predict",
        "`gtm score` gives their likelihood");
  }
  Json label_types = saved.manifest.value("label_types", Json::object());
  label_types.update(loaded.label_types);
  folder.publish({{"run", run.string()},
                  {"seed", options.seed},
                  {"sweeps", options.sweeps},
                  {"steps", inferred.steps},
                  {"label_types", label_types},
                  {"latents", latents},
                  {"estimates", estimates}});
  if (options.message) options.message(folder.get_rename_log());
  return predicted;
}

MissingLinks missing_links(const std::filesystem::path& run, const LinkOptions& wanted,
                           const PredictOptions& options) {
  const ScopedMemoryLimit memory_limit(options.max_memory);
  const SavedRun saved(run);
  const LinkTable links = links_of(saved.model, wanted.table);
  const Dataset& fitted = saved.database->data();
  const Random random(options.seed);
  PosteriorStates states(*saved.database, saved.state, options.states, random);
  const LikeliestLinks found =
      find_likeliest_links(states, links, wanted.count, wanted.max_pairs, random.keyed(0));
  const std::vector<Column>& columns = saved.model.tables[links.table].columns;
  MissingLinks result{
      fmt::format("{},{},probability\n", columns[links.source].name, columns[links.target].name),
      {saved.model.plates[links.plates[0]].name, saved.model.plates[links.plates[1]].name}};
  if (options.message) {
    options.message(fmt::format("{} {}.\n", found.is_factorised ? "Searched" : "Weighed",
                                counted(found.unlinked_count, "unlinked pair")));
  }
  const auto label = [&](int end, std::int32_t node) {
    return to_field(fitted.labels[links.plates.at(end)][node]);
  };
  for (const auto& [pair, probability] : found.pairs) {
    result.csv +=
        fmt::format("{},{},{:.6g}\n", label(0, pair.first), label(1, pair.second), probability);
  }
  return result;
}

}  // namespace gtm
