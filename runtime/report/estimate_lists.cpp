// The highest estimates of a parameter that has too many to show.
#include <fmt/format.h>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/unicode.hpp"
#include "runtime/report/estimates.hpp"
#include "runtime/results/overview.hpp"

namespace gtm::report {
namespace {

constexpr std::size_t ranked_at_each_end = 15;

}  // namespace

Json ranking(Estimates estimates) {
  auto& [results, parameter, entry, grid, notes] = estimates;
  Codes ranked = heaviest(grid.cells[0], grid.cells[0].size());
  notes.push_back(
      fmt::format("These are the {0} highest and the {0} lowest of {1}; all are in {2}.",
                  ranked_at_each_end, counted(std::ssize(ranked), "member"), estimates.file()));
  ranked.erase(ranked.begin() + ranked_at_each_end, ranked.end() - ranked_at_each_end);
  grid.sides[0].shown = ranked;
  fill(grid, results, entry);
  return table(estimates);
}

Json highest_in_clusters(const Estimates& estimates, std::size_t outer) {
  const auto& [results, parameter, entry, grid, notes] = estimates;
  Grid whole = grid;
  whole.sides[outer].shown = first_codes(results.extent(whole.sides[outer].type));
  fill(whole, results, entry);
  const Side& members = whole.sides[outer];
  const Side& clusters = whole.sides[1 - outer];
  Json made = figure("lists", parameter);
  made.update({{"prior", parameter.prior}, {"lists", Json::array()}});
  for (std::size_t k = 0; k < clusters.shown.size(); ++k) {
    std::vector<double> values;
    values.reserve(members.shown.size());
    for (const std::size_t i : members.shown) {
      values.push_back(whole.cells[0][k * clusters.stride + i * members.stride]);
    }
    Json items = Json::array();
    for (const std::int32_t member : heaviest(values, 2 * ranked_at_each_end)) {
      items.push_back(weighted_item(results.directory(members.type), {member, values[member]}));
    }
    made["lists"].push_back(
        {{"title", results.cluster_name(results.clusters_of(clusters.type), clusters.shown[k])},
         {"items", items}});
  }
  made["notes"].push_back(fmt::format("The highest by their {}.", whole.names[0]));
  return made;
}

Json lists(const Estimates& estimates) {
  const EstimateOverview overview = read_estimate(estimates.results.folder, estimates.entry,
                                                  {.clusters = max_side, .other_instances = 24});
  Json made = estimates.start("lists");
  made["lists"] = Json::array();
  for (const auto& instance : overview.instances) {
    Json items = Json::array();
    for (const Weighted& each : instance.top) {
      items.push_back(
          {{"label", shortened(text_of(each.key), 200)}, {"weight", rounded(each.weight)}});
    }
    made["lists"].push_back({{"title", shortened(title_of(instance.key), 200)}, {"items", items}});
  }
  if (std::ssize(overview.instances) < overview.instance_count) {
    made["notes"].push_back(
        fmt::format("These are the first {} of {}; all are in {}.", overview.instances.size(),
                    counted(overview.instance_count, "instance"), estimates.file()));
  }
  return made;
}

}  // namespace gtm::report
