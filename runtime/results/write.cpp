#include "runtime/results/write.hpp"

#include <fmt/ranges.h>

#include "runtime/results/index_columns.hpp"
#include "runtime/sample/probabilities.hpp"

namespace gtm {
namespace {

Json write_latent(RunFolder& folder, const Chain& chain, int id,
                  const std::vector<float>& probabilities,
                  const std::optional<LatentModes>& modes) {
  const Latent& latent = chain.model().latents[id];
  std::vector<std::string> columns = {"value", "probability"};
  if (modes) columns.insert(columns.end(), {"mode", "marginal"});
  const IndexColumns index(chain.database(), latent.indices, columns);
  const std::string name = "latents/" + latent.name + ".csv";
  OutputFile file = index.create(folder, name, columns);
  ValueFields values(chain.database(), latent.type);
  for (std::int64_t instance = 0; instance < index.instances(); ++instance) {
    index.write(file, instance);
    file.write(values[chain.latent(id)[instance]]);
    file.write_number(probabilities[instance]);
    if (modes) {
      const auto [mode, marginal] = (*modes)[instance];
      file.write(",");
      file.write(mode >= 0 ? std::string_view(values[mode]) : "new,");
      file.write_number(marginal);
    }
    file.write("\n");
  }
  file.close();
  return {{"name", latent.name},
          {"doc", latent.doc},
          {"file", name},
          {"index", index.describe()},
          {"type", chain.model().name_of(latent.type)},
          {"instances", index.instances()},
          {"has_mode", modes.has_value()}};
}

std::string size_column(const Plate& plate) { return "size_" + plate.name; }

}  // namespace

std::vector<std::string> param_columns(const Model& model, const Param& param) {
  std::vector<std::string> taken = {"chain", "sweep", "phase", "log_joint"};
  for (const Plate& plate : model.plates) {
    if (plate.is_open()) taken.push_back(size_column(plate));
  }
  for (const Param& other : model.params) {
    if (other.name != param.name) taken.push_back(other.name);
  }
  const std::string name = unused_name(param.name, taken);
  std::vector<std::string> columns(param.values.size(), name);
  for (std::size_t i = 0; i < columns.size() && param.is_list; ++i) {
    columns[i] += fmt::format("[{}]", i + 1);
  }
  return columns;
}

void write_trace(RunFolder& folder, const Sampled& sampled, const Schedule& schedule) {
  const Model& model = sampled.chain->model();
  std::vector<std::string> columns = {"log_joint"};
  for (const OpenPlate& open : sampled.chain->plan().joint.open_plates) {
    columns.push_back(size_column(model.plates[open.plate]));
  }
  for (const auto& [id, update] : sampled.chain->plan().param_updates) {
    std::ranges::move(param_columns(model, model.params[id]), std::back_inserter(columns));
  }
  OutputFile file = folder.create("trace.csv");
  file.write(fmt::format("chain,sweep,phase,{}\n", fmt::join(columns, ",")));
  for (std::size_t number = 0; number < sampled.traces.size(); ++number) {
    const Trace& trace = sampled.traces[number];
    for (std::size_t row = 0; row < trace.sweeps.size(); ++row) {
      file.write(fmt::format(
          "{},{},{},{}\n", number + 1, trace.sweeps[row],
          trace.sweeps[row] <= schedule.warmup ? "warmup" : "sample",
          fmt::join(std::span(trace.values).subspan(row * columns.size(), columns.size()), ",")));
    }
  }
  file.close();
}

Json write_latents(RunFolder& folder, Chain& chain,
                   const std::vector<std::optional<LatentModes>>& modes) {
  std::vector<Json> written(chain.model().latents.size());
  for (int block = 0; block < std::ssize(chain.model().blocks); ++block) {
    const std::vector<std::vector<float>> probabilities = conditional_probabilities(chain, block);
    for (std::size_t i = 0; i < probabilities.size(); ++i) {
      const int id = chain.model().blocks[block][i];
      written[id] = write_latent(folder, chain, id, probabilities[i], modes[id]);
    }
  }
  return written;
}

}  // namespace gtm
