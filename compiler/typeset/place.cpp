// Lays a diagram out with Graphviz's dot.
#include <fmt/format.h>
#include <graphviz/gvc.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <span>

#include "compiler/syntax/errors.hpp"
#include "compiler/typeset/diagram.hpp"

namespace gtm::typeset {
namespace {

constexpr double points_per_inch = 72;
constexpr double margin = 4;
constexpr double page_width = 1120;
constexpr double page_height = 800;
constexpr int max_edge_length = 5;

/// Labels reach Graphviz only as sizes, so no user's text is ever read as DOT.
std::string describe_plate(const Diagram& diagram, int plate) {
  std::string dot;
  for (int i = 0; i < std::ssize(diagram.nodes); ++i) {
    const Diagram::Node& node = diagram.nodes[i];
    if (node.plate != plate) continue;
    const bool is_bare = node.shape == Diagram::Shape::Constant;
    const double height = is_bare ? 22 : 38;
    const double width = std::max(height, 12 * typeset_width(node.label) + (is_bare ? 6 : 16));
    dot += fmt::format("n{} [width={}, height={}, shape={}];\n", i, width / points_per_inch,
                       height / points_per_inch,
                       node.shape == Diagram::Shape::Counted ? "box" : "ellipse");
  }
  for (int i = 0; i < std::ssize(diagram.plates); ++i) {
    if (diagram.plates[i].parent != plate) continue;
    dot += fmt::format("subgraph cluster{} {{ label=\"{}\";\n{}}}\n", i,
                       std::string(text_width(diagram.plates[i].label), 'n'),
                       describe_plate(diagram, i));
  }
  return dot;
}

std::string describe(const Diagram& diagram) {
  std::string dot =
      "digraph { ranksep=0.35; nodesep=0.35; fontsize=11; labelloc=b; labeljust=r;\n"
      "node [fixedsize=true, label=\"\"]; edge [arrowsize=0.7];\n" +
      describe_plate(diagram, -1);
  for (const auto& [from, to] : diagram.edges) dot += fmt::format("n{} -> n{};\n", from, to);
  return dot + "}";
}

void read_plates(Agraph_t* graph, const Diagram& diagram, int parent, std::vector<boxf>& boxes) {
  for (int i = 0; i < std::ssize(diagram.plates); ++i) {
    if (diagram.plates[i].parent != parent) continue;
    Agraph_t* cluster = agsubg(graph, fmt::format("cluster{}", i).data(), 0);
    boxes[i] = GD_bb(cluster);
    read_plates(cluster, diagram, i, boxes);
  }
}

/// `dot` describes the nodes, plates and edges of `diagram`.
Placement lay_out(const std::string& dot, const Diagram& diagram) {
  // Graphviz keeps global state.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  static GVC_t* const context = gvContext();
  const auto close = [](Agraph_t* graph) {
    gvFreeLayout(context, graph);
    agclose(graph);
  };
  const std::unique_ptr<Agraph_t, decltype(close)> graph(agmemread(dot.c_str()));
  if (!graph || gvLayout(context, graph.get(), "dot") != 0) {
    throw InternalError("Graphviz could not lay out a diagram");
  }

  const pointf top = GD_bb(graph.get()).UR;
  const auto at = [&](double x, double y) {
    return Placement::Point{x + margin, top.y - y + margin};
  };
  const auto node = [&](int i) { return agnode(graph.get(), fmt::format("n{}", i).data(), 0); };
  Placement placement{{top.x + 2 * margin, top.y + 2 * margin}};
  std::vector<boxf> boxes(diagram.plates.size());
  read_plates(graph.get(), diagram, -1, boxes);
  for (const auto& [low, high] : boxes) {
    placement.plates.push_back({at(low.x, high.y), {high.x - low.x, high.y - low.y}});
  }
  for (int i = 0; i < std::ssize(diagram.nodes); ++i) {
    const pointf centre = ND_coord(node(i));
    const Placement::Point size{ND_width(node(i)) * points_per_inch,
                                ND_height(node(i)) * points_per_inch};
    placement.nodes.push_back({at(centre.x - size.x / 2, centre.y + size.y / 2), size});
  }
  for (const auto& [from, to] : diagram.edges) {
    const splines* route = ED_spl(agedge(graph.get(), node(from), node(to), nullptr, 0));
    Placement::Path& path = placement.edges.emplace_back();
    if (route == nullptr) continue;
    const bezier& curve = route->list[0];
    for (const pointf& point : std::span(curve.list, curve.size)) {
      path.points.push_back(at(point.x, point.y));
    }
    path.tip = curve.eflag != 0 ? at(curve.ep.x, curve.ep.y) : path.points.back();
  }
  return placement;
}

}  // namespace

Placement place(const Diagram& diagram) {
  Placement placement = lay_out(describe(diagram), diagram);
  std::erase_if(placement.edges, [](const Placement::Path& path) { return path.points.empty(); });
  return placement;
}

Placement place_network(const std::vector<Placement::Point>& sizes,
                        const std::vector<Diagram::Edge>& edges, bool is_directed) {
  std::string dot = fmt::format(
      "pack=16; ranksep=0.6; nodesep=0.2; node [fixedsize=true, label=\"\", shape=box];\n"
      "edge [arrowsize=0.9, dir={}];\n",
      is_directed ? "forward" : "none");
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    dot += fmt::format("n{} [width={}, height={}];\n", i, sizes[i].x / points_per_inch,
                       sizes[i].y / points_per_inch);
  }
  const Diagram diagram{{}, std::vector<Diagram::Node>(sizes.size()), edges};
  // A page may run on downwards, but not sideways.
  const auto cost = [](const Placement& it) {
    return it.size.y + 3 * std::max(it.size.x - page_width, 0.0);
  };
  std::vector<Placement> tried;
  // Edges of unequal length spread a layer that is too long over several.
  for (int lengths = 1; lengths <= max_edge_length; ++lengths) {
    std::string joins;
    for (const auto& [from, to] : edges) {
      joins += fmt::format("n{} -> n{} [minlen={}];\n", from, to, 1 + from % lengths);
    }
    for (const char* direction : {"LR", "TB"}) {
      tried.push_back(
          lay_out(fmt::format("digraph {{ rankdir={}; {}{}}}", direction, dot, joins), diagram));
    }
    if (cost(std::ranges::min(tried, {}, cost)) <= page_height) break;
  }
  return std::ranges::min(tried, {}, cost);
}

}  // namespace gtm::typeset
