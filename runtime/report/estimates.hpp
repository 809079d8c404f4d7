// The figures that a parameter can have. `estimate_figures` chooses among them.
#pragma once

#include "runtime/report/figures.hpp"
#include "runtime/report/grid.hpp"

namespace gtm::report {

/// Along one side of a table or a heat map.
constexpr std::int64_t max_side = 60;
/// In all the panels of one parameter.
constexpr std::int64_t max_panel_cells = 100000;

struct Estimates {
  /// A figure about the parameter, with the notes so far.
  [[nodiscard]] Json start(const std::string& kind) const;
  [[nodiscard]] Json along(const Side& side) const { return axis(results, side.type, side.shown); }
  [[nodiscard]] std::string file() const { return entry.at("file"); }
  [[nodiscard]] bool is_of_clusters(const Side& side) const {
    return results.clusters_of(side.type) >= 0;
  }

  const Results& results;
  const Parameter& parameter;
  /// In the manifest.
  const Json& entry;
  Grid grid;
  std::vector<std::string> notes;
};

/// For a grid of at most one side.
Json table(const Estimates& estimates);

/// A table of the highest and the lowest, for a grid of one long side.
Json ranking(Estimates estimates);

/// A heat map of each estimate of a grid of two sides, and a network if both are the same clusters.
Json matrices(const Estimates& estimates);

/// A column for each cluster, and a row for each possible answer to each question; null for a
/// parameter of another shape, or with too many rows. The grid is only an outline.
Json profiles(Estimates estimates);

/// A small matrix, or one row, for each member of the side `outer`.
Json panels(const Estimates& estimates, std::size_t outer, const Memberships& memberships);

/// For a number of each cluster and each of many things, as in a mixture of Bernoullis.
Json highest_in_clusters(const Estimates& estimates, std::size_t outer);

/// Each instance's top values, for a parameter of any shape. It needs no grid.
Json lists(const Estimates& estimates);

}  // namespace gtm::report
