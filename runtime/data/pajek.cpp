// Pajek's .net: numbered vertices, and then sections of arcs or edges.
#include <fmt/format.h>

#include <limits>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/graph.hpp"
#include "runtime/data/line_scanner.hpp"
#include "runtime/data/numbers.hpp"
#include "runtime/data/sheet.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

class PajekReader {
 public:
  explicit PajekReader(TextFile& file) : file_(file), graph_(file.path()) {}

  Graph read() && {
    file_.for_each_line([&](std::string_view text, std::int64_t line) {
      text = trimmed(text);
      if (text.empty() || text.starts_with('%')) return;
      line_ = line;
      LineScanner scanner(text, file_.path(), line);
      text.starts_with('*') ? start_section(scanner) : read_row(scanner);
    });
    if (section_ == Section::None) {
      fail_in_file(file_.path(), 0, "this is not a Pajek network: it has no `*Vertices`");
    }
    check_matrix_complete();
    graph_.use_labels_as_ids();
    return std::move(graph_);
  }

 private:
  enum class Section : std::uint8_t { None, Vertices, Pairs, Lists, Matrix };

  void start_section(LineScanner& scanner) {
    check_matrix_complete();
    const std::string name = folded(scanner.take_field());
    if (section_ == Section::None && name == "*network") return;
    if (section_ == Section::None && name == "*vertices") return declare_vertices(scanner);
    const bool is_known = has_name({"*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix"}, name);
    if (section_ == Section::None || !is_known) {
      scanner.fail(fmt::format("gtm does not read a section `{}` here", name),
                   "a Pajek network has `*Vertices` once, and then `*Arcs`, `*Edges`, `*Arcslist`, "
                   "`*Edgeslist` or `*Matrix`");
    }
    section_ = name == "*matrix"        ? Section::Matrix
               : name.ends_with("list") ? Section::Lists
                                        : Section::Pairs;
    is_directed_ = !name.starts_with("*edges");
    matrix_cell_count_ = 0;
    relation_ = scanner.take_field();
    if (!scanner.is_at_end()) relation_ = scanner.take_field();
  }

  void declare_vertices(LineScanner& scanner) {
    const std::int64_t count =
        scanner.take_integer("the number of vertices", 0, std::numeric_limits<std::int32_t>::max());
    if (!scanner.is_at_end()) {
      first_mode_size_ = scanner.take_integer("the size of the first mode", 0, count);
    }
    require_id_memory(count, file_.path());
    for (std::int64_t id = 1; id <= count; ++id) graph_.declare_node(std::to_string(id), line_);
    section_ = Section::Vertices;
  }

  std::int32_t take_vertex(LineScanner& scanner) const {
    return static_cast<std::int32_t>(
               scanner.take_integer("a vertex", 1, std::ssize(graph_.nodes))) -
           1;
  }

  void add_edge(std::int64_t source, std::int64_t target, std::string_view weight) {
    const auto edge = std::ssize(graph_.edges);
    graph_.edges.push_back({static_cast<std::int32_t>(source), static_cast<std::int32_t>(target),
                            line_, is_directed_});
    AttributeTable& attributes = graph_.edge_attributes;
    // What follows the vertices may be a drawing option in place of a weight.
    if (parse_number(weight).value_or(1) != 1) {
      graph_.set_attribute(attributes, edge, "weight", weight, line_);
      attributes.defaults[attributes.cells.back().column] = "1";
    }
    if (!relation_.empty()) graph_.set_attribute(attributes, edge, "relation", relation_, line_);
  }

  void read_row(LineScanner& scanner) {
    if (section_ == Section::None)
      scanner.fail("this is not a Pajek network: expected `*Vertices`");
    if (section_ == Section::Matrix) return read_matrix_cells(scanner);
    const std::int32_t source = take_vertex(scanner);
    if (section_ == Section::Vertices) {
      graph_.set_attribute(graph_.node_attributes, source, "label", scanner.take_field(), line_);
    } else if (section_ == Section::Pairs) {
      const std::int32_t target = take_vertex(scanner);
      add_edge(source, target, scanner.take_field());
    }
    while (section_ == Section::Lists && !scanner.is_at_end()) {
      add_edge(source, take_vertex(scanner), {});
    }
  }

  /// In a two-mode network, the rows are the first mode and the columns are the second.
  [[nodiscard]] std::int64_t get_matrix_width() const {
    return std::ssize(graph_.nodes) - first_mode_size_;
  }
  [[nodiscard]] std::int64_t get_matrix_size() const {
    return get_matrix_width() * (first_mode_size_ > 0 ? first_mode_size_ : get_matrix_width());
  }

  void read_matrix_cells(LineScanner& scanner) {
    for (; !scanner.is_at_end(); ++matrix_cell_count_) {
      if (matrix_cell_count_ == get_matrix_size()) scanner.expect_end();
      const std::string_view cell = scanner.take_field();
      const std::optional<double> weight = parse_number(cell);
      if (!weight) scanner.fail(fmt::format("\"{}\" in the matrix is not a number", cell));
      if (weight == 0) continue;
      add_edge(matrix_cell_count_ / get_matrix_width(),
               first_mode_size_ + matrix_cell_count_ % get_matrix_width(), cell);
    }
  }

  void check_matrix_complete() const {
    if (section_ != Section::Matrix || matrix_cell_count_ == get_matrix_size()) return;
    fail_in_file(file_.path(), line_,
                 fmt::format("the matrix has {}, and its vertices need {}",
                             counted(matrix_cell_count_, "cell"), get_matrix_size()));
  }

  TextFile& file_;
  Graph graph_;
  std::int64_t line_ = 0;
  Section section_ = Section::None;
  bool is_directed_ = true;
  /// The name of the current section, in a network of several relations.
  std::string relation_;
  std::int64_t first_mode_size_ = 0;
  std::int64_t matrix_cell_count_ = 0;
};

}  // namespace

Graph read_pajek(TextFile& file) { return PajekReader(file).read(); }

}  // namespace gtm
