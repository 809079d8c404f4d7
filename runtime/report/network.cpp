#include "runtime/report/network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "compiler/syntax/errors.hpp"
#include "compiler/typeset/diagram.hpp"
#include "runtime/data/unicode.hpp"
#include "runtime/report/figure_parts.hpp"

namespace gtm::report {
namespace {

/// More than these make a tangle, and take Graphviz long.
constexpr std::size_t max_edges = 60;
constexpr double edges_for_each_node = 1.5;
/// In the units of the drawing, for its type of 12.
constexpr double line_height = 14;
constexpr double letter_width = 6.8;
constexpr std::size_t max_word_length = 26;

/// Among the cells above the mean, each cluster's strongest tie to another, and then the strongest
/// of the rest.
Codes strongest_cells(const Grid& grid, const Clusters& clusters) {
  const std::vector<double>& cells = grid.cells[0];
  const std::size_t size = grid.sides[0].shown.size();
  // An empty cluster's cells are only the prior.
  const auto is_empty = [&](std::size_t i) { return clusters.sizes[grid.sides[0].shown[i]] == 0; };
  // So is the tie of a lone member with its fellows.
  const auto is_lone_loop = [&](std::size_t cell) {
    return cell / size == cell % size && clusters.sizes[grid.sides[0].shown[cell % size]] == 1;
  };
  Codes strong = heaviest(cells, cells.size());
  std::erase_if(strong, [&](std::size_t cell) {
    return is_empty(cell / size) || is_empty(cell % size) || is_lone_loop(cell) ||
           (grid.pair >= 0 && cell / size > cell % size);
  });
  double mean = 0;
  for (const std::int32_t cell : strong) mean += cells[cell] / static_cast<double>(strong.size());
  std::erase_if(strong, [&](std::size_t cell) { return !(cells[cell] > mean); });
  std::vector<bool> is_tied(size);
  Codes chosen;
  Codes others;
  for (const std::int32_t cell : strong) {
    const std::size_t from = cell / size;
    const std::size_t to = cell % size;
    const bool is_first_tie = from != to && !(is_tied[from] && is_tied[to]);
    (is_first_tie ? chosen : others).push_back(cell);
    if (is_first_tie) is_tied[from] = is_tied[to] = true;
  }
  if (chosen.empty()) return {};
  chosen.insert(chosen.end(), others.begin(), others.end());
  const auto wanted = static_cast<std::size_t>(edges_for_each_node * static_cast<double>(size));
  chosen.resize(std::min({chosen.size(), std::max<std::size_t>(wanted, 12), max_edges}));
  return chosen;
}

Json point(typeset::Placement::Point at) { return {rounded(at.x, 5), rounded(at.y, 5)}; }

}  // namespace

Json network(const Results& results, const Parameter& parameter, const Grid& grid) {
  const Codes& shown = grid.sides[0].shown;
  const int of = results.clusters_of(grid.sides[0].type);
  const Clusters& clusters = results.clusters[of];
  const Codes cells = strongest_cells(grid, clusters);
  if (cells.empty()) return nullptr;

  std::map<std::size_t, int> node_of;
  Json nodes = Json::array();
  std::vector<typeset::Placement::Point> sizes;
  const auto node = [&](std::size_t position) {
    const auto [found, is_new] = node_of.try_emplace(position, nodes.size());
    if (!is_new) return found->second;
    const std::int32_t k = shown[position];
    std::vector<std::string> lines = {results.cluster_name(of, k)};
    lines.insert(lines.end(), clusters.words[k].begin(), clusters.words[k].end());
    if (lines.size() == 1) {
      const double total = std::reduce(clusters.sizes.begin(), clusters.sizes.end());
      lines.push_back(fmt::format("{:g}%", rounded(100 * clusters.sizes[k] / total, 2)));
    }
    int width = 0;
    for (std::string& line : lines) {
      line = shortened(line, max_word_length);
      width = std::max(width, typeset::text_width(line));
    }
    sizes.push_back(
        {letter_width * width + 16, line_height * static_cast<double>(lines.size()) + 12});
    nodes.push_back({{"cluster", k}, {"lines", lines}, {"size", point(sizes.back())}});
    return found->second;
  };
  std::vector<typeset::Diagram::Edge> ends;
  for (const std::size_t cell : cells) {
    ends.push_back({node(cell / shown.size()), node(cell % shown.size())});
  }

  const typeset::Placement placed = typeset::place_network(sizes, ends, grid.pair < 0);
  for (std::size_t i = 0; i < nodes.size(); ++i) nodes[i]["corner"] = point(placed.nodes[i].corner);
  Json edges = Json::array();
  for (std::size_t i = 0; i < placed.edges.size(); ++i) {
    Json points = Json::array();
    for (const auto& each : placed.edges[i].points) points.push_back(point(each));
    edges.push_back({{"from", ends[i].from},
                     {"to", ends[i].to},
                     {"value", rounded(grid.cells[0][cells[i]])},
                     {"points", points},
                     {"tip", point(placed.edges[i].tip)}});
  }
  Json made = figure("network", parameter);
  made.update({{"prior", parameter.prior},
               {"clusters", of},
               {"is_directed", grid.pair < 0},
               {"size", point(placed.size)},
               {"nodes", nodes},
               {"edges", edges}});
  made["notes"].push_back(
      fmt::format("It draws {} above the matrix's mean, each cluster's strongest first. They join "
                  "{} of the {}.",
                  counted(std::ssize(edges), "cell"), nodes.size(),
                  counted(std::ssize(clusters.sizes), "cluster")));
  return made;
}

}  // namespace gtm::report
