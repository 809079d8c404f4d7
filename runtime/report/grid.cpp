#include "runtime/report/grid.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "runtime/data/csv.hpp"
#include "runtime/report/figure_parts.hpp"
#include "runtime/results/result_file.hpp"

namespace gtm::report {
namespace {

/// Finds the cell that a row of the file is about.
class Locator {
 public:
  Locator(const Grid& grid, const Results& results, const Json& index) : grid_(grid) {
    for (std::size_t column = 0; column < index.size(); ++column) {
      if (index.at(column).at("kind") != "label") columns_.push_back(column);
    }
    for (const Side& side : grid.sides) {
      auto& places = places_.emplace_back();
      for (const std::int32_t member : side.shown) {
        places.emplace(results.directory(side.type).label(member), places.size());
      }
    }
  }

  [[nodiscard]] std::string_view field(Fields row, std::size_t side) const {
    return from_field(row[columns_.at(side)]);
  }

  /// By the first `count` sides. A mirrored cell has the two of a pair the other way round.
  [[nodiscard]] std::optional<std::size_t> cell(Fields row, std::size_t count,
                                                bool is_mirrored) const {
    std::size_t at = 0;
    for (int side = 0; std::cmp_less(side, count); ++side) {
      const auto found = places_[side].find(std::string(field(row, side)));
      if (found == places_[side].end()) return {};
      const bool swaps =
          is_mirrored && grid_.pair >= 0 && (side - grid_.pair) / 2 == 0 && side >= grid_.pair;
      at += found->second * grid_.sides[swaps ? 2 * grid_.pair + 1 - side : side].stride;
    }
    return at;
  }

  /// The sides whose columns come before `column`.
  [[nodiscard]] std::size_t sides_before(std::size_t column) const {
    return std::ranges::lower_bound(columns_, column) - columns_.begin();
  }

 private:
  const Grid& grid_;
  std::vector<std::size_t> columns_;
  std::vector<std::unordered_map<std::string, std::size_t>> places_;
};

/// With a `part`, the rows that have it in the column after the index.
void fill_part(Grid& grid, const Results& results, const Json& entry, const std::string& part) {
  grid.names.clear();
  grid.cells.clear();
  std::size_t count = 1;
  for (Side& side : std::views::reverse(grid.sides)) {
    side.stride = std::exchange(count, count * side.shown.size());
  }
  const std::size_t width = entry.at("index").size();
  const Locator locator(grid, results, entry.at("index"));
  const std::size_t keys =
      locator.sides_before(width - entry.at("value_columns").get<std::size_t>());
  const std::size_t first = part.empty() ? width : width + 1;
  std::vector<std::string> header;
  read_result(
      results.folder / entry.at("file").get<std::string>(), width + 1, header, [&](Fields row) {
        if (!part.empty() && row[width] != part) return true;
        if (grid.names.empty()) {
          grid.names.assign(
              header.begin() + static_cast<std::ptrdiff_t>(std::min(first, header.size())),
              header.end());
          grid.cells.assign(grid.names.size(), std::vector<double>(count, not_a_number));
        }
        const bool has_values = keys < grid.sides.size();
        if (has_values && results.model().is_open(grid.sides[keys].type) &&
            locator.field(row, keys) == "new") {
          grid.unused = to_number(row[width]);
        }
        // A row with no label gives the value of each cell that its instance left out.
        const bool is_rest = has_values && locator.field(row, keys).empty();
        const std::size_t length = !is_rest ? 1 : keys == 0 ? count : grid.sides[keys - 1].stride;
        for (const bool is_mirrored : {false, true}) {
          const auto at = locator.cell(row, is_rest ? keys : grid.sides.size(), is_mirrored);
          for (std::size_t i = 0; at && i < grid.names.size() && first + i < row.size(); ++i) {
            if (row[first + i].empty()) continue;
            std::ranges::replace_if(
                std::span(grid.cells[i]).subspan(*at, length),
                [](double value) { return std::isnan(value); }, to_number(row[first + i]));
          }
        }
        return true;
      });
}

}  // namespace

std::optional<Grid> outline(const Parameter& parameter, const Json& entry) {
  Grid grid;
  for (const Expr& index :
       concat(parameter.indices, entry.at("value_columns") > 0 ? parameter.values : Exprs{})) {
    const Type type = index.type();
    if (type.kind == Kind::MemberPair && grid.pair < 0) {
      grid.pair = static_cast<int>(grid.sides.size());
      grid.sides.push_back({{Kind::Member, type.of}});
    } else if (type.kind != Kind::Member) {
      return {};
    }
    grid.sides.push_back({{Kind::Member, type.of}});
  }
  return grid;
}

void fill(Grid& grid, const Results& results, const Json& entry) {
  fill_part(grid, results, entry, {});
}

Json mean_cells(const std::vector<double>& cells, const std::vector<std::size_t>& firsts,
                std::size_t offset, std::span<const Side> sides) {
  if (sides.empty()) {
    double total = 0;
    for (const std::size_t first : firsts) total += cells[first + offset];
    return rounded(total / static_cast<double>(firsts.size()), 5);
  }
  Json row = Json::array();
  for (std::size_t i = 0; i < sides[0].shown.size(); ++i) {
    row.push_back(mean_cells(cells, firsts, offset + i * sides[0].stride, sides.subspan(1)));
  }
  return row;
}

Json cells_of(const std::vector<double>& cells, std::span<const Side> sides) {
  return mean_cells(cells, {0}, 0, sides);
}

std::vector<Intervals> read_intervals(Grid grid, const Results& results,
                                      const std::string& parameter) {
  const Json* entry = results.entry("intervals", parameter);
  std::vector<Intervals> all;
  const Json* estimates = results.entry("estimates", parameter);
  if (entry == nullptr || entry->at("index").size() != estimates->at("index").size()) return all;
  for (const Json& part : entry->at("parts")) {
    fill_part(grid, results, *entry, entry->at("parts").size() > 1 ? part.get<std::string>() : "");
    // The columns are mean, sd, lower and upper.
    if (grid.cells.size() == 4) all.push_back({part, grid.cells[0], grid.cells[2], grid.cells[3]});
  }
  return all;
}

}  // namespace gtm::report
