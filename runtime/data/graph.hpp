// A graph as a file states it, and the readers of each format.
#pragma once

#include <vector>

#include "runtime/data/text_file.hpp"
#include "runtime/data/text_map.hpp"

namespace gtm {

/// The attributes of all nodes, or of all edges. Most files give each item only a few.
struct AttributeTable {
  struct Cell {
    std::int64_t item = 0;
    std::size_t column = 0;
    std::string value;
  };
  std::vector<std::string> names;
  /// For each column, the value of an item that has none.
  std::vector<std::string> defaults;
  std::vector<Cell> cells;
};

/// Its errors are UserErrors that name the file and the line.
class Graph {
 public:
  struct Node {
    std::string id;
    /// Where it is declared or, until then, first referred to.
    std::int64_t line = 0;
    bool is_declared = false;
  };
  struct Edge {
    std::int32_t source = 0;
    std::int32_t target = 0;
    std::int64_t line = 0;
    bool is_directed = false;
  };

  explicit Graph(std::string path) : path_(std::move(path)) {}

  /// These give the node's index. An edge may refer to a node before it is declared.
  std::int32_t declare_node(std::string_view id, std::int64_t line);
  std::int32_t refer_to_node(std::string_view id, std::int64_t line);
  /// The index of a column of `attributes`, which is added if it is new.
  std::size_t find_or_add_column(AttributeTable& attributes, std::string_view name,
                                 std::int64_t line) const;
  void set_attribute(AttributeTable& attributes, std::int64_t item, std::string_view name,
                     std::string_view value, std::int64_t line) const;
  /// Throws unless every node that an edge refers to is declared.
  void check_nodes_declared() const;
  /// Where ids are mere numbers: replaces them by the attribute `label`, if that tells all apart.
  void use_labels_as_ids();

  std::vector<Node> nodes;
  std::vector<Edge> edges;
  AttributeTable node_attributes;
  AttributeTable edge_attributes;

 private:
  std::string path_;
  TextMap<std::int32_t> node_indices_;
};

Graph read_graphml(TextFile& file);
Graph read_gml(TextFile& file);
Graph read_pajek(TextFile& file);

}  // namespace gtm
