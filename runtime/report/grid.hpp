// A parameter's estimates as a dense array, over those members that a figure has room for.
#pragma once

#include "runtime/report/results.hpp"

namespace gtm::report {

struct Side {
  Type type;
  Codes shown;
  /// The distance between neighbouring cells.
  std::size_t stride = 1;
};

struct Grid {
  /// One for each index column of the file; an unordered pair has two.
  std::vector<Side> sides;
  /// The first side of an unordered pair, or -1.
  int pair = -1;
  /// The estimates, such as "mean" and "precision", and each one's cells.
  std::vector<std::string> names;
  std::vector<std::vector<double>> cells;
  /// The share of an open plate's members that are not yet in use.
  std::optional<double> unused;
};

/// The sides of a parameter, with no members chosen; nothing if one is over rows.
std::optional<Grid> outline(const Parameter& parameter, const Json& entry);

/// Reads the cells of the members that are shown.
void fill(Grid& grid, const Results& results, const Json& entry);

/// The cells as nested arrays, one level for each side.
Json cells_of(const std::vector<double>& cells, std::span<const Side> sides);

/// Likewise, averaged over the blocks that start `offset` after each of `firsts`.
Json mean_cells(const std::vector<double>& cells, const std::vector<std::size_t>& firsts,
                std::size_t offset, std::span<const Side> sides);

/// One part of a parameter, such as its variance, over the kept draws. A cell that has none is NaN.
struct Intervals {
  std::string part;
  std::vector<double> means;
  std::vector<double> lower;
  std::vector<double> upper;
};

/// For the cells of `grid`; none without kept draws.
std::vector<Intervals> read_intervals(Grid grid, const Results& results,
                                      const std::string& parameter);

}  // namespace gtm::report
