// Heat maps of how often each two members share a cluster.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compiler/syntax/errors.hpp"
#include "runtime/report/figures.hpp"
#include "runtime/report/grid.hpp"

namespace gtm::report {
namespace {

constexpr std::int64_t max_matrix_members = 240;
constexpr std::size_t max_matrices = 6;
constexpr double shades = 10;

/// Members by their cluster, and the surest first.
Json panel(const Results& results, const Membership& assigned, const Grid& grid,
           std::size_t context) {
  Codes order = grid.sides[0].shown;
  std::ranges::stable_sort(order, {}, [&](std::int32_t member) {
    return std::pair(assigned.entries[member].cluster, -assigned.entries[member].weight);
  });
  Json made = {{"members", axis(results, assigned.members, order)}};
  if (assigned.within) made["within"] = axis(results, *assigned.within, {assigned.context});
  for (const std::size_t a : order) {
    // Runs of one shade: the shade, and the length.
    std::vector<std::array<int, 2>> runs;
    for (const std::size_t b : order) {
      const double together =
          grid.cells[0][a * grid.sides[0].stride + b * grid.sides[1].stride + context];
      const auto shade =
          static_cast<int>(std::lround(shades * (a == b                 ? 1
                                                 : std::isnan(together) ? 0
                                                                        : together)));
      if (runs.empty() || runs.back()[0] != shade) runs.push_back({shade, 0});
      ++runs.back()[1];
    }
    made["rows"].push_back(runs);
    made["cluster_of_row"].push_back(assigned.entries[a].cluster);
  }
  return made;
}

}  // namespace

Json co_membership(const Results& results, std::span<const Membership> contexts) {
  const Membership& first = contexts[0];
  const Json* listed = results.entry("co_membership", first.source->name);
  if (listed == nullptr || first.measure != Membership::Measure::Assigned) return nullptr;
  const auto columns = std::ranges::count_if(
      listed->at("index"), [](const Json& column) { return column.at("kind") != "label"; });
  // Rows of a table, and pairs of indices, have no one label to be found by.
  const Json& item = listed->at("index").at(0);
  if (item.at("kind") == "row" || columns != (first.within ? 3 : 2)) return nullptr;
  // The file may pair the contexts, within each member.
  if (item.at("type") != results.model().name_of(first.members)) return nullptr;

  const Codes members =
      first_codes(std::min(max_matrix_members, listed->at("items").get<std::int64_t>()));
  Grid grid{{{first.members, members}, {first.members, members}}, 0};
  contexts = contexts.first(std::min(contexts.size(), max_matrices));
  if (first.within) {
    grid.sides.push_back({*first.within});
    for (const Membership& each : contexts) grid.sides.back().shown.push_back(each.context);
  }
  Json entry = *listed;
  entry["value_columns"] = 0;
  fill(grid, results, entry);
  if (grid.cells.empty()) return nullptr;

  Json made = figure("together", *first.source);
  made.update({{"clusters", first.clusters}, {"shades", shades}});
  for (std::size_t i = 0; i < contexts.size(); ++i) {
    made["panels"].push_back(panel(results, contexts[i], grid, i));
  }
  const std::string file = entry.at("file");
  if (std::ssize(members) < results.extent(first.members)) {
    made["notes"].push_back(fmt::format("These are the first {} of {}; see {}.", members.size(),
                                        counted(results.extent(first.members), "member"), file));
  }
  if (first.within && std::ssize(contexts) < results.extent(*first.within)) {
    made["notes"].push_back(fmt::format("These are {} of {}; see {}.", contexts.size(),
                                        counted(results.extent(*first.within), "panel"), file));
  }
  return made;
}

}  // namespace gtm::report
