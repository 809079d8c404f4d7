// The edges or the nodes of a graph file, as rows.
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/file_format.hpp"
#include "runtime/data/graph.hpp"
#include "runtime/data/sheet.hpp"

namespace gtm {
namespace {

using Strings = std::vector<std::string>;

Graph read_graph(TextFile& file) {
  const FileFormat format = get_file_format(file.path());
  return format == FileFormat::GraphMl ? read_graphml(file)
         : format == FileFormat::Gml   ? read_gml(file)
                                       : read_pajek(file);
}

class GraphSheet : public Sheet {
 public:
  GraphSheet(const TableFile& file, const std::string& encoding, SheetUse use)
      : text_(file.path, encoding),
        graph_(read_graph(text_)),
        use_(use),
        lists_nodes_(file.has_text() || file.form == TableFile::Form::Labels),
        attributes_(lists_nodes_ ? graph_.node_attributes : graph_.edge_attributes),
        id_names_(lists_nodes_ ? Strings{"id"} : Strings{"source", "target"}) {
    std::ranges::stable_sort(attributes_.cells, {}, &AttributeTable::Cell::item);
    if (!lists_nodes_ && !use.has_one_node_plate) check_orientation();
  }

  Header header(const Strings& /*column_names*/) override {
    Header header{.names = id_names_};
    for (const std::string& name : attributes_.names) {
      header.names.push_back(std::ranges::count(id_names_, name) > 0 ? name + "_2" : name);
    }
    visit_items(Header::sample_rows, [&](const Record& row) { header.add_sample_row(row); });
    return header;
  }

  [[nodiscard]] Strings get_own_columns(const Strings& default_names) const override {
    Strings names = default_names;
    names.resize(std::max(names.size(), id_names_.size()));
    if (!lists_nodes_ || names.size() > 1) std::ranges::copy(id_names_, names.begin());
    return names;
  }

  void visit_declared_ids(int field,
                          const std::function<void(std::string_view)>& visit) const override {
    if (lists_nodes_ || field >= 2 || !use_.has_one_node_plate) return;
    for (const Graph::Node& node : graph_.nodes) visit(node.id);
  }

  [[nodiscard]] std::string describe_assumption() const override {
    const auto count = std::ranges::count_if(
        graph_.edges, [&](const Graph::Edge& edge) { return is_mirrored(edge); });
    return count == 0 ? "" : counted(count, "undirected edge") + " read as a row in each direction";
  }

  void for_each_row(const Header& /*header*/, const Visit& visit) override {
    visit_items(std::numeric_limits<std::size_t>::max(), visit);
  }
  std::string finish() override { return text_.finish(); }

 private:
  [[nodiscard]] bool is_mirrored(const Graph::Edge& edge) const {
    return !lists_nodes_ && use_.has_one_node_plate && !use_.is_undirected && !edge.is_directed &&
           edge.source != edge.target;
  }

  /// Between two plates, the order of an undirected edge's ends is all that says which is which.
  void check_orientation() const {
    std::vector<bool> is_source(graph_.nodes.size());
    for (const Graph::Edge& edge : graph_.edges) is_source[edge.source] = true;
    for (const Graph::Edge& edge : graph_.edges) {
      if (edge.is_directed || !is_source[edge.target]) continue;
      fail_in_file(
          text_.path(), edge.line,
          fmt::format("node \"{}\" is at both ends of undirected edges, so it could belong "
                      "to either column of the table",
                      graph_.nodes[edge.target].id),
          "save the graph as directed, from the members of the first column");
    }
  }

  void visit_items(std::size_t max_count, const Visit& visit) const {
    const std::size_t count = lists_nodes_ ? graph_.nodes.size() : graph_.edges.size();
    std::vector<std::string_view> fields(id_names_.size() + attributes_.names.size());
    const auto values = std::span(fields).subspan(id_names_.size());
    auto cell = attributes_.cells.begin();
    for (std::size_t item = 0; item < std::min(count, max_count); ++item) {
      std::ranges::copy(attributes_.defaults, values.begin());
      for (; cell != attributes_.cells.end() && std::cmp_equal(cell->item, item); ++cell) {
        values[cell->column] = cell->value;
      }
      if (lists_nodes_) {
        fields[0] = graph_.nodes[item].id;
        visit({graph_.nodes[item].line, fields});
        continue;
      }
      const Graph::Edge& edge = graph_.edges[item];
      fields[0] = graph_.nodes[edge.source].id;
      fields[1] = graph_.nodes[edge.target].id;
      visit({edge.line, fields});
      if (!is_mirrored(edge)) continue;
      std::swap(fields[0], fields[1]);
      visit({edge.line, fields});
    }
  }

  TextFile text_;
  Graph graph_;
  SheetUse use_;
  bool lists_nodes_;
  AttributeTable& attributes_;
  Strings id_names_;
};

}  // namespace

std::unique_ptr<Sheet> open_graph(const TableFile& file, const std::string& encoding,
                                  SheetUse use) {
  return std::make_unique<GraphSheet>(file, encoding, use);
}

}  // namespace gtm
