// Chooses the figures of a parameter by the number and lengths of its sides.
#include "runtime/report/estimates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "compiler/syntax/errors.hpp"

namespace gtm::report {
namespace {

/// A distribution over more labels than this reads better as a list of the top ones.
constexpr std::int64_t max_values_mapped = 12;
constexpr std::int64_t max_panels = 5000;

bool has_many_labels(const Estimates& estimates) {
  const Results& results = estimates.results;
  return estimates.entry.at("value_columns") > 0 &&
         std::ranges::any_of(estimates.parameter.values, [&](const Expr& value) {
           return results.clusters_of(value.type()) < 0 &&
                  results.extent(value.type()) > max_values_mapped;
         });
}

void choose_along(Estimates& estimates, Side& side, std::int64_t limit) {
  const Results& results = estimates.results;
  const std::int64_t count = results.extent(side.type);
  const int of = results.clusters_of(side.type);
  side.shown = of >= 0 ? results.clusters[of].largest(limit) : first_codes(std::min(count, limit));
  const std::string note = fmt::format(
      "This has the {} {} of the {} of {}; all are in {}.", of >= 0 ? "largest" : "first", limit,
      counted(count, "member"), results.model().name_of(side.type), estimates.file());
  if (count > limit && std::ranges::count(estimates.notes, note) == 0) {
    estimates.notes.push_back(note);
  }
}

/// The side `outer`, if there is one, gets the room that the others leave.
void choose_members(Estimates& estimates, std::size_t outer) {
  std::vector<Side>& sides = estimates.grid.sides;
  std::int64_t panel_cells = 1;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    if (i == outer) continue;
    choose_along(estimates, sides[i], max_side);
    panel_cells *= std::max<std::int64_t>(std::ssize(sides[i].shown), 1);
  }
  if (outer == sides.size()) return;
  choose_along(
      estimates, sides[outer],
      sides.size() == 1 ? max_extent : std::min(max_panels, max_panel_cells / panel_cells));
}

/// For an outline of at most three sides.
Json grid_figures(Estimates& estimates, bool is_on_cards, const Memberships& memberships) {
  const Results& results = estimates.results;
  Grid& grid = estimates.grid;
  const auto longest = std::ranges::max_element(grid.sides, {}, [&](const Side& side) {
    return std::pair(!estimates.is_of_clusters(side), results.extent(side.type));
  });
  const bool is_long = !grid.sides.empty() && !estimates.is_of_clusters(*longest) &&
                       results.extent(longest->type) > max_side;
  if (is_long && is_on_cards) return Json::array();
  // The first side of three gives the panels, unless another is too long to go within them.
  const std::size_t outer = is_long                 ? longest - grid.sides.begin()
                            : grid.sides.size() < 3 ? grid.sides.size()
                            : grid.pair == 0        ? 2
                                                    : 0;
  if (is_long && std::cmp_equal(outer, grid.pair)) return Json::array({lists(estimates)});
  choose_members(estimates, outer);
  fill(grid, results, estimates.entry);
  if (grid.cells.empty()) return Json::array();
  if (grid.unused) {
    estimates.notes.push_back(fmt::format("Clusters not yet in use have {:.2g}.", *grid.unused));
  }
  if (grid.sides.size() < 2) return Json::array({is_long ? ranking(estimates) : table(estimates)});
  if (outer == grid.sides.size()) return matrices(estimates);
  Json all = panels(estimates, outer, memberships);
  if (grid.sides.size() == 2 && estimates.is_of_clusters(grid.sides[1 - outer])) {
    all.insert(all.begin(), highest_in_clusters(estimates, outer));
  }
  return all;
}

}  // namespace

Json Estimates::start(const std::string& kind) const {
  Json made = figure(kind, parameter);
  made.update({{"prior", parameter.prior},
               {"notes", notes},
               {"draws_columns", entry.at("value_columns") == 1}});
  return made;
}

Json estimate_figures(const Results& results, const Parameter& parameter,
                      const Memberships& memberships) {
  const Json* entry = results.entry("estimates", parameter.name);
  if (entry == nullptr) return Json::array();
  Estimates estimates{results, parameter, *entry};
  const bool is_on_cards =
      describes_clusters(results, parameter) || mixes_clusters(results, parameter);
  if (const std::optional<Grid> grid = outline(parameter, *entry)) {
    estimates.grid = *grid;
    if (Json made = profiles(estimates); !made.is_null()) return Json::array({made});
    if (grid->sides.size() <= 3 && !has_many_labels(estimates)) {
      return grid_figures(estimates, is_on_cards, memberships);
    }
  }
  return is_on_cards ? Json::array() : Json::array({lists(estimates)});
}

}  // namespace gtm::report
