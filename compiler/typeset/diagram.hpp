// Plate diagrams: what is in one, and where Graphviz puts it.
#pragma once

#include "compiler/typeset/math.hpp"

namespace gtm::typeset {

struct Diagram {
  struct Plate {
    std::string label;
    /// The plate around it, which comes earlier, or -1.
    int parent = -1;
  };
  enum class Shape : std::uint8_t { Constant, Hidden, Observed, Counted };
  struct Node {
    Math label;
    Shape shape = Shape::Hidden;
    int plate = -1;
  };
  struct Edge {
    int from = 0;
    int to = 0;
    bool operator==(const Edge&) const = default;
  };
  std::vector<Plate> plates;
  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

/// In points, from the top left corner.
struct Placement {
  struct Point {
    double x = 0;
    double y = 0;
  };
  struct Box {
    Point corner;
    Point size;
    [[nodiscard]] Point centre() const { return {corner.x + size.x / 2, corner.y + size.y / 2}; }
  };
  /// A start, and then three control points for each Bézier curve. The arrow goes on to `tip`.
  struct Path {
    std::vector<Point> points;
    Point tip;
  };
  Point size;
  std::vector<Box> plates;
  std::vector<Box> nodes;
  std::vector<Path> edges;
};

Placement place(const Diagram& diagram);
/// Boxes of the given sizes, in layers, with a path for each edge in order.
/// A path is empty where Graphviz found no route.
Placement place_network(const std::vector<Placement::Point>& sizes,
                        const std::vector<Diagram::Edge>& edges, bool is_directed);

std::string write_svg(const Diagram& diagram);
std::string write_tikz(const Diagram& diagram);
std::string write_mermaid(const Diagram& diagram);

}  // namespace gtm::typeset
