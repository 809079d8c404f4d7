// How the values of two latents of the same rows go together.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runtime/report/figures.hpp"

namespace gtm::report {
namespace {

/// Along each side.
constexpr std::size_t max_clusters_crossed = 60;

Json cross_table(const Results& results, int down, int across) {
  const Clusters& rows = results.clusters[results.clusters_of(results.type_of(down))];
  const Clusters& columns = results.clusters[results.clusters_of(results.type_of(across))];
  const Codes shown_rows = rows.largest(max_clusters_crossed);
  const Codes shown_columns = columns.largest(max_clusters_crossed);
  const auto places = [](const Codes& shown, const Clusters& clusters) {
    std::vector<std::size_t> place(clusters.sizes.size(), shown.size());
    for (std::size_t i = 0; i < shown.size(); ++i) place[shown[i]] = i;
    return place;
  };
  const auto row_of = places(shown_rows, rows);
  const auto column_of = places(shown_columns, columns);
  // The last row and column gather the clusters that are not shown.
  std::vector<double> totals(shown_columns.size() + 1);
  std::vector<std::vector<double>> cells(shown_rows.size() + 1, totals);
  for (std::size_t i = 0; i < results.state.latents[down].size(); ++i) {
    const std::size_t column = column_of[results.state.latents[across][i]];
    ++cells[row_of[results.state.latents[down][i]]][column];
    ++totals[column];
  }
  cells.pop_back();
  for (std::vector<double>& row : cells) {
    row.pop_back();
    for (std::size_t j = 0; j < row.size(); ++j) {
      row[j] = rounded(row[j] / std::max(totals[j], 1.0));
    }
  }
  Json made = figure("matrix", {rows.name + " by " + columns.name});
  made.update({{"continues", true},
               {"estimate", "share"},
               {"rows", axis(results, rows.type, shown_rows)},
               {"columns", axis(results, columns.type, shown_columns)},
               {"cells", cells}});
  const Model& model = results.model();
  made["notes"].push_back(
      fmt::format("Of the rows with each value of {}, the share with each value of {}.",
                  model.latents[across].name, model.latents[down].name));
  if (std::max(rows.sizes.size(), columns.sizes.size()) > max_clusters_crossed) {
    made["notes"].push_back(
        fmt::format("Each side has at most its {} largest clusters.", max_clusters_crossed));
  }
  return made;
}

}  // namespace

Json cross_tables(const Results& results) {
  const std::vector<Latent>& latents = results.model().latents;
  const auto clusters_rows = [&](int id) {
    return latents[id].indices.size() == 1 && latents[id].indices[0].type().kind == Kind::Row &&
           latents[id].type.kind == Kind::Member && results.clusters_of(latents[id].type) >= 0 &&
           !results.state.latents[id].empty();
  };
  Json all = Json::array();
  std::set<std::pair<Type, Type>> crossed;
  for (int second = 0; second < std::ssize(latents); ++second) {
    for (int first = 0; first < second; ++first) {
      if (clusters_rows(first) && clusters_rows(second) &&
          latents[first].type != latents[second].type &&
          latents[first].indices[0].type() == latents[second].indices[0].type() &&
          crossed.emplace(latents[first].type, latents[second].type).second) {
        all.push_back(cross_table(results, second, first));
      }
    }
  }
  return all;
}

}  // namespace gtm::report
