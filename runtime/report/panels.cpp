// A small heat map for each member of a plate.
#include <algorithm>

#include "runtime/report/estimates.hpp"

namespace gtm::report {
namespace {

constexpr std::size_t max_means = 24;

/// Each panel's cluster, and the mean panel of each cluster, such as a topic's block matrix.
void add_means(Json& made, const Results& results, const std::vector<double>& cells,
               std::span<const Side> sides, const Membership& assigned) {
  const Clusters& clusters = results.clusters[assigned.clusters];
  std::vector<std::vector<std::size_t>> firsts(clusters.sizes.size());
  for (std::size_t i = 0; i < sides[0].shown.size(); ++i) {
    const std::int32_t cluster = assigned.entries[sides[0].shown[i]].cluster;
    firsts[cluster].push_back(i * sides[0].stride);
    made["cluster_of_panel"].push_back(cluster);
  }
  Codes shown = clusters.largest(max_means);
  std::erase_if(shown, [&](std::int32_t k) { return firsts[k].empty(); });
  made["means"] = {{"panels", axis(results, clusters.type, shown)}, {"cells", Json::array()}};
  for (const std::int32_t k : shown) {
    made["means"]["cells"].push_back(mean_cells(cells, firsts[k], 0, sides.subspan(1)));
  }
}

}  // namespace

Json panels(const Estimates& estimates, std::size_t outer, const Memberships& memberships) {
  std::vector<Side> sides = estimates.grid.sides;
  std::rotate(sides.begin(), sides.begin() + std::ptrdiff_t(outer),
              sides.begin() + std::ptrdiff_t(outer) + 1);
  const auto assigned = std::ranges::find_if(memberships, [&](const Membership& it) {
    return it.measure == Membership::Measure::Assigned && it.members == sides[0].type && !it.within;
  });
  Json all = Json::array();
  for (std::size_t i = 0; i < estimates.grid.names.size(); ++i) {
    Json made = estimates.start("panels");
    made.update({{"estimate", estimates.grid.names[i]},
                 {"panels", estimates.along(sides[0])},
                 {"rows", sides.size() == 3 ? estimates.along(sides[1]) : Json()},
                 {"columns", estimates.along(sides.back())},
                 {"cells", cells_of(estimates.grid.cells[i], sides)}});
    if (assigned != memberships.end()) {
      add_means(made, estimates.results, estimates.grid.cells[i], sides, *assigned);
    }
    all.push_back(made);
  }
  return all;
}

}  // namespace gtm::report
