// GML: nested lists of keys and values.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/graph.hpp"
#include "runtime/data/sheet.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

/// The character that `&NAME;` stands for, or empty.
std::string decode_entity(std::string_view name) {
  for (const auto& [entity, character] : {std::pair("amp", "&"), std::pair("quot", "\""),
                                          std::pair("lt", "<"), std::pair("gt", ">")}) {
    if (name == entity) return character;
  }
  if (!name.starts_with('#')) return {};
  const bool is_hexadecimal = name.starts_with("#x");
  name.remove_prefix(is_hexadecimal ? 2 : 1);
  std::int32_t code_point = 0;
  std::from_chars(name.data(), name.data() + name.size(), code_point, is_hexadecimal ? 16 : 10);
  return code_point > 0 ? encode_character(code_point) : "";
}

/// GML is ASCII, and writes other characters as HTML does.
std::string decode_entities(std::string_view text) {
  constexpr std::size_t max_entity_size = 10;
  std::string result;
  while (!text.empty()) {
    const std::size_t end =
        text[0] == '&' ? text.substr(0, max_entity_size).find(';') : std::string_view::npos;
    const std::string character =
        end == std::string_view::npos ? "" : decode_entity(text.substr(1, end - 1));
    result += character.empty() ? text.substr(0, 1) : character;
    text.remove_prefix(character.empty() ? 1 : end + 1);
  }
  return result;
}

class GmlReader {
 public:
  explicit GmlReader(TextFile& file) : path_(file.path()), graph_(file.path()) {
    file.read_all();
    rest_ = file.held();
  }

  Graph read() && {
    bool has_graph = false;
    read_list(0, [&](std::string_view key) {
      if (key != "graph") return false;
      if (std::exchange(has_graph, true)) {
        fail_in_file(path_, line_, "this is a second graph", "save each in a file of its own");
      }
      read_graph();
      return true;
    });
    if (!has_graph) fail_in_file(path_, 0, "this is not GML: it has no `graph [ ... ]`");
    graph_.check_nodes_declared();
    graph_.use_labels_as_ids();
    return std::move(graph_);
  }

 private:
  /// Is given a key whose list has just opened. It reads the list and gives true, or leaves it.
  using ListVisitor = std::function<bool(std::string_view)>;
  using ScalarVisitor = std::function<void(std::string_view, const std::string&)>;

  /// A bracket, a word, or a string with its quotes. Empty at the end of the file.
  std::string_view take_token() {
    constexpr std::string_view delimiters = " \t\r\n[]\"";
    while (!rest_.empty() && (static_cast<unsigned char>(rest_[0]) <= ' ' || rest_[0] == '#')) {
      if (rest_[0] == '#' || rest_[0] == '\n' || rest_[0] == '\r') {
        take_line(rest_);
        ++line_;
      } else {
        rest_.remove_prefix(1);
      }
    }
    std::size_t size = std::max<std::size_t>(rest_.find_first_of(delimiters), 1);
    if (rest_.starts_with('"')) {
      size = rest_.find('"', 1) + 1;
      if (size == 0) fail_in_file(path_, line_, "a quote on this line is never closed");
    }
    const std::string_view token = rest_.substr(0, size);
    rest_.remove_prefix(token.size());
    line_ += std::ranges::count(token, '\n');
    return token;
  }

  /// Reads to the end of a list, or at depth 0 to the end of the file.
  void read_list(std::size_t depth, const ListVisitor& visit_list,
                 const ScalarVisitor& visit_scalar = {}) {
    check_nesting_depth(depth, path_, line_);
    const std::int64_t first_line = line_;
    for (std::string_view key; (key = take_token()) != (depth > 0 ? "]" : "");) {
      if (key.empty()) {
        fail_in_file(path_, first_line, "this `[` is never closed", "the file may be truncated");
      }
      const std::string_view value = take_token();
      if (key.find_first_of("[]\"") == 0 || value.empty() || value == "]") {
        fail_in_file(path_, line_, "this is not GML: expected a key and then its value");
      }
      if (value == "[") {
        if (!visit_list || !visit_list(key)) read_list(depth + 1, {});
      } else if (visit_scalar) {
        visit_scalar(key, value.starts_with('"')
                              ? decode_entities(value.substr(1, value.size() - 2))
                              : std::string(value));
      }
    }
  }

  void read_graph() {
    bool is_directed = false;
    const auto read_item = [&](std::string_view key) {
      if (key == "node") read_node();
      if (key == "edge") read_edge();
      return key == "node" || key == "edge";
    };
    read_list(1, read_item, [&](std::string_view key, const std::string& value) {
      if (key == "directed") is_directed = value != "0";
    });
    for (Graph::Edge& edge : graph_.edges) edge.is_directed = is_directed;
  }

  void read_node() {
    const std::int64_t line = line_;
    std::vector<std::pair<std::string_view, std::string>> attributes;
    std::string id;
    read_list(2, {}, [&](std::string_view key, const std::string& value) {
      (key == "id" ? id : attributes.emplace_back(key, "").second) = value;
    });
    const std::int32_t node = graph_.declare_node(id, line);
    for (const auto& [name, value] : attributes) {
      graph_.set_attribute(graph_.node_attributes, node, name, value, line);
    }
  }

  void read_edge() {
    const std::int64_t line = line_;
    std::string source;
    std::string target;
    read_list(2, {}, [&](std::string_view key, const std::string& value) {
      if (key == "source" || key == "target") {
        (key == "source" ? source : target) = value;
      } else {
        graph_.set_attribute(graph_.edge_attributes, std::ssize(graph_.edges), key, value, line);
      }
    });
    graph_.edges.push_back(
        {graph_.refer_to_node(source, line), graph_.refer_to_node(target, line), line});
  }

  std::string path_;
  Graph graph_;
  std::string_view rest_;
  std::int64_t line_ = 1;
};

}  // namespace

Graph read_gml(TextFile& file) { return GmlReader(file).read(); }

}  // namespace gtm
