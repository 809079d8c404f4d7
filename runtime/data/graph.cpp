#include "runtime/data/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/spelling.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {

std::int32_t Graph::refer_to_node(std::string_view id, std::int64_t line) {
  return node_indices_.find_or(id, [&] {
    if (trimmed(id).empty()) fail_in_file(path_, line, "the id of a node is missing or empty");
    nodes.push_back({std::string(id), line});
    return static_cast<std::int32_t>(nodes.size() - 1);
  });
}

std::int32_t Graph::declare_node(std::string_view id, std::int64_t line) {
  const std::int32_t index = refer_to_node(id, line);
  Node& node = nodes[index];
  if (node.is_declared) {
    fail_in_file(path_, line, fmt::format("node \"{}\" is declared on line {} too", id, node.line));
  }
  node.is_declared = true;
  node.line = line;
  return index;
}

std::size_t Graph::find_or_add_column(AttributeTable& attributes, std::string_view name,
                                      std::int64_t line) const {
  constexpr std::size_t max_attribute_count = 1000;
  const std::size_t column = std::ranges::find(attributes.names, name) - attributes.names.begin();
  if (column == max_attribute_count) {
    fail_in_file(path_, line, fmt::format("the limit is {} attributes", max_attribute_count));
  }
  if (column == attributes.names.size()) {
    attributes.names.emplace_back(name);
    attributes.defaults.emplace_back();
  }
  return column;
}

void Graph::set_attribute(AttributeTable& attributes, std::int64_t item, std::string_view name,
                          std::string_view value, std::int64_t line) const {
  attributes.cells.push_back(
      {item, find_or_add_column(attributes, name, line), std::string(value)});
}

void Graph::check_nodes_declared() const {
  const auto node = std::ranges::find(nodes, false, &Node::is_declared);
  if (node == nodes.end()) return;
  fail_in_file(path_, node->line,
               fmt::format("this edge refers to node \"{}\", which is not declared", node->id));
}

void Graph::use_labels_as_ids() {
  std::vector<std::string_view> labels(nodes.size());
  for (const auto& [node, column, value] : node_attributes.cells) {
    if (node_attributes.names[column] == "label") labels[node] = trimmed(value);
  }
  std::unordered_set<std::string> keys;
  for (const std::string_view label : labels) {
    if (label.empty() || !keys.insert(plain_spelling(label)).second) return;
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) nodes[i].id = labels[i];
}

}  // namespace gtm
