// Tables and heat maps of all the cells of a grid.
#include <algorithm>

#include "runtime/report/estimates.hpp"
#include "runtime/report/network.hpp"

namespace gtm::report {
namespace {

/// The estimate that one of `parts` is the interval of.
std::string estimate_of(const Intervals& part, const std::vector<Intervals>& parts) {
  return parts.size() == 1 ? "mean" : part.part;
}

}  // namespace

Json table(const Estimates& estimates) {
  const auto& [results, parameter, entry, grid, notes] = estimates;
  Json made = estimates.start("table");
  if (!grid.sides.empty()) made["rows"] = estimates.along(grid.sides[0]);
  // A parameter with no sides has one row.
  const std::vector<Side> rows = grid.sides.empty() ? std::vector{Side{{}, {0}}} : grid.sides;
  Json& series = made["series"];
  for (std::size_t i = 0; i < grid.names.size(); ++i) {
    series.push_back({{"name", grid.names[i]}, {"values", cells_of(grid.cells[i], rows)}});
  }
  const std::vector<Intervals> parts = read_intervals(grid, results, parameter.name);
  for (const Intervals& each : parts) {
    const std::size_t at =
        std::ranges::find(grid.names, estimate_of(each, parts)) - grid.names.begin();
    if (at == grid.names.size()) {
      series.push_back({{"name", each.part}, {"values", cells_of(each.means, rows)}});
    }
    (at == grid.names.size() ? series.back() : series[at])
        .update({{"lower", cells_of(each.lower, rows)}, {"upper", cells_of(each.upper, rows)}});
  }
  return made;
}

Json matrices(const Estimates& estimates) {
  const auto& [results, parameter, entry, grid, notes] = estimates;
  Json all = Json::array();
  const std::vector<Side>& sides = grid.sides;
  const std::vector<Intervals> parts = read_intervals(grid, results, parameter.name);
  if (sides[0].type == sides[1].type && estimates.is_of_clusters(sides[0]) &&
      sides[0].shown.size() > 2) {
    if (Json drawn = network(results, parameter, grid); !drawn.is_null()) all.push_back(drawn);
  }
  for (std::size_t i = 0; i < grid.names.size(); ++i) {
    all.push_back(estimates.start("matrix"));
    all.back()["continues"] = all.size() > 1;
    all.back().update({{"estimate", grid.names[i]},
                       {"rows", estimates.along(sides[0])},
                       {"columns", estimates.along(sides[1])},
                       {"cells", cells_of(grid.cells[i], sides)}});
    for (const Intervals& each : parts) {
      if (grid.names[i] != estimate_of(each, parts)) continue;
      all.back().update(
          {{"lower", cells_of(each.lower, sides)}, {"upper", cells_of(each.upper, sides)}});
    }
  }
  return all;
}

}  // namespace gtm::report
