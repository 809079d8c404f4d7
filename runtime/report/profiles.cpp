// Each cluster's answers to each question, as one heat map.
#include <algorithm>
#include <cmath>

#include "runtime/report/estimates.hpp"
#include "runtime/results/result_file.hpp"

namespace gtm::report {
namespace {

constexpr std::size_t max_profile_rows = 200;

}  // namespace

Json profiles(Estimates estimates) {
  auto& [results, parameter, entry, grid, notes] = estimates;
  std::vector<Side>& sides = grid.sides;
  if (sides.size() != 3 || grid.pair >= 0 || entry.at("value_columns") != 1 ||
      estimates.is_of_clusters(sides[0]) == estimates.is_of_clusters(sides[1]) ||
      estimates.is_of_clusters(sides[2])) {
    return nullptr;
  }
  double count = 1;
  for (const Side& side : sides) count *= static_cast<double>(results.extent(side.type));
  const Side& clusters = sides[estimates.is_of_clusters(sides[0]) ? 0 : 1];
  const Side& questions = sides[estimates.is_of_clusters(sides[0]) ? 1 : 0];
  if (count == 0 || count > max_panel_cells || results.extent(clusters.type) > max_side) {
    return nullptr;
  }
  for (Side& side : sides) side.shown = first_codes(results.extent(side.type));
  fill(grid, results, entry);
  if (grid.cells.empty()) return nullptr;

  Json items = Json::array();
  std::vector<std::size_t> firsts;
  // The points of a scale go in order, and other answers stay as they came.
  Codes answers = sides[2].shown;
  std::ranges::stable_sort(answers, {}, [&](std::int32_t answer) {
    const double point = to_number(results.directory(sides[2].type).label(answer));
    return std::isfinite(point) ? point : 0;
  });
  for (const std::size_t question : questions.shown) {
    for (const std::size_t answer : answers) {
      const std::size_t first = question * questions.stride + answer;
      if (std::ranges::none_of(clusters.shown, [&](std::size_t k) {
            return grid.cells[0][first + k * clusters.stride] > 0;
          })) {
        continue;
      }
      if (firsts.size() == max_profile_rows) return nullptr;
      firsts.push_back(first);
      items.push_back({{"group", results.directory(questions.type).label(std::int64_t(question))},
                       {"label", results.directory(sides[2].type).label(std::int64_t(answer))}});
    }
  }
  const auto rows_of = [&](const std::vector<double>& cells) {
    Json rows = Json::array();
    for (const std::size_t first : firsts) {
      rows.push_back(mean_cells(cells, {first}, 0, {&clusters, 1}));
    }
    return rows;
  };
  Json made = estimates.start("matrix");
  made.update({{"estimate", grid.names[0]},
               {"rows", {{"name", results.directory(questions.type).name}, {"items", items}}},
               {"columns", estimates.along(clusters)},
               {"cells", rows_of(grid.cells[0])}});
  for (const Intervals& each : read_intervals(grid, results, parameter.name)) {
    made.update({{"lower", rows_of(each.lower)}, {"upper", rows_of(each.upper)}});
  }
  return made;
}

}  // namespace gtm::report
