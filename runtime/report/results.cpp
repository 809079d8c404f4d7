#include "runtime/report/results.hpp"

#include <algorithm>

#include "runtime/data/csv.hpp"
#include "runtime/data/roles.hpp"
#include "runtime/report/figure_parts.hpp"
#include "runtime/results/members_in_use.hpp"
#include "runtime/results/overview.hpp"
#include "runtime/results/result_file.hpp"

namespace gtm::report {
namespace {

/// A latent may range over a plate from the data: a few classes, or thousands of authors.
constexpr std::int64_t max_clusters_from_data = 30;

/// Whether each member has a distribution over labels, and so is a topic with a name.
bool has_own_labels(const Model& model, Type type) {
  return std::ranges::any_of(model.parameters, [&](const Parameter& it) {
    return it.indices.size() == 1 && it.indices[0].type() == type && it.values.size() == 1 &&
           it.values[0].type() != type && is_from_data(model, it.values[0].type());
  });
}

}  // namespace

Codes Clusters::largest(std::size_t limit) const {
  Codes codes = heaviest(sizes, limit);
  std::ranges::sort(codes);
  return codes;
}

Results::Results(std::filesystem::path folder, const Json& manifest, const Database& database,
                 State last_state)
    : folder(std::move(folder)),
      manifest(manifest),
      database(database),
      state(std::move(last_state)) {
  for (int plate = 0; plate < std::ssize(model().plates); ++plate) {
    if (model().plates[plate].is_open()) {
      open_sizes_[plate] = value_count(database, {Kind::Member, plate}, state);
    }
  }
  for (int id = 0; id < std::ssize(model().latents); ++id) {
    read_modes(id);
    const Type type = type_of(id);
    const bool is_bool = type.kind == Kind::Bool;
    if (is_from_data(model(), type) && extent(type) > max_clusters_from_data &&
        !has_own_labels(model(), type)) {
      continue;
    }
    if (clusters_of(type) < 0) {
      clusters.push_back({type, is_bool ? model().latents[id].name : model().name_of(type),
                          std::vector<double>(extent(type))});
      clusters.back().words.resize(extent(type));
    }
    std::vector<double>& sizes = clusters[clusters_of(type)].sizes;
    for (const std::int32_t value : state.latents[id]) ++sizes.at(value);
  }
}

void Results::read_modes(int latent) {
  const Json& described = manifest.at("latents").at(latent);
  if (!described.value("has_mode", false)) return;
  const std::filesystem::path file = folder / described.at("file").get<std::string>();
  const std::size_t column = get_summary_column(described);
  const Directory& labels = directory(type_of(latent));
  Codes& values = state.latents[latent];
  std::size_t instance = 0;
  std::vector<std::string> header;
  read_result(file, column + 2, header, [&](Fields row) {
    if (instance == values.size()) fail_damaged_result(file);
    // A mode of `new` is no cluster of the report, so that instance keeps its last value.
    const std::int32_t mode = labels.find(std::string(from_field(row[column])));
    if (mode >= 0) values[instance] = mode;
    ++instance;
    return true;
  });
}

std::int64_t Results::extent(Type type) const { return extent_in_use(database, type, open_sizes_); }

int Results::clusters_of(Type type) const {
  const auto found = std::ranges::find(clusters, type, &Clusters::type);
  return found == clusters.end() ? -1 : static_cast<int>(found - clusters.begin());
}

Type Results::type_of(int latent) const {
  const Type type = model().latents[latent].type;
  return type.kind == Kind::Bool ? Type{Kind::Bool, latent} : type;
}

const Directory& Results::directory(Type type) const {
  return directories_.try_emplace(type, database, type, extent(type)).first->second;
}

std::string Results::cluster_name(int of, std::int64_t cluster) const {
  const std::string label = directory(clusters[of].type).label(cluster);
  const bool stands_alone = is_from_data(model(), clusters[of].type) &&
                            label.find_first_not_of("-.0123456789") != std::string::npos;
  return stands_alone ? label : clusters[of].name + " " + label;
}

const Json* Results::entry(const std::string& list, const std::string& name) const {
  for (const Json& each :
       (manifest.contains(list) ? manifest : manifest.at("posterior")).at(list)) {
    if (each.at("name") == name) return &each;
  }
  return nullptr;
}

std::vector<std::vector<Share>> Results::top_estimates(const Parameter& parameter,
                                                       std::int64_t top) const {
  const Type index = parameter.indices[0].type();
  const Directory& values = directory(parameter.values[0].type());
  const EstimateOverview overview =
      read_estimate(folder, *entry("estimates", parameter.name),
                    {.top = top, .clusters = max_extent, .other_instances = max_extent});
  std::vector<std::vector<Share>> tops(extent(index));
  for (const auto& [key, highest] : overview.instances) {
    const std::int32_t instance = directory(index).find(key.at(0).text);
    for (const Weighted& each : highest) {
      const std::int32_t value = values.find(each.key.at(0).text);
      if (instance >= 0 && value >= 0) tops[instance].push_back({value, each.weight});
    }
  }
  return tops;
}

}  // namespace gtm::report
