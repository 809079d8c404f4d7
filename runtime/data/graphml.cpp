// GraphML, through Expat. Boost.Graph's reader discards the ids of nodes, and has no nesting limit.
#include <expat.h>
#include <fmt/format.h>

#include <exception>
#include <map>
#include <utility>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/graph.hpp"
#include "runtime/data/sheet.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

class GraphMlReader {
 public:
  explicit GraphMlReader(TextFile& file)
      : file_(file), graph_(file.path()), parser_(XML_ParserCreate("UTF-8"), XML_ParserFree) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), forward_event<&GraphMlReader::start_element>,
                          forward_event<&GraphMlReader::end_element>);
    XML_SetCharacterDataHandler(parser_.get(), forward_event<&GraphMlReader::append_text>);
  }

  Graph read() && {
    constexpr std::size_t max_chunk_bytes = 1 << 30;
    for (bool is_final = false; !is_final;) {
      is_final = file_.held().empty() && !file_.read_more();
      const std::string_view chunk = file_.held().substr(0, max_chunk_bytes);
      const XML_Status status =
          XML_Parse(parser_.get(), chunk.data(), static_cast<int>(chunk.size()), is_final ? 1 : 0);
      if (failure_) std::rethrow_exception(failure_);
      if (status != XML_STATUS_OK) {
        fail_here(fmt::format("this is not valid GraphML: {}",
                              XML_ErrorString(XML_GetErrorCode(parser_.get()))));
      }
      file_.drop(chunk.size());
    }
    graph_.check_nodes_declared();
    return std::move(graph_);
  }

 private:
  enum class ElementKind : std::uint8_t { Other, Key, Default, Graph, Node, Edge, Data };
  struct Element {
    ElementKind kind = ElementKind::Other;
    /// Of a node or an edge.
    std::int64_t index = 0;
    /// The default of the graph that it is, or is in.
    bool is_directed = true;
  };
  struct Key {
    std::string name;
    std::string domain;
  };

  /// An exception must not pass through the C library.
  template <auto Handler, class... Arguments>
  static void forward_event(void* user_data, Arguments... arguments) {
    GraphMlReader& reader = *static_cast<GraphMlReader*>(user_data);
    if (reader.failure_) return;
    try {
      (reader.*Handler)(arguments...);
    } catch (...) {
      reader.failure_ = std::current_exception();
      XML_StopParser(reader.parser_.get(), XML_FALSE);
    }
  }

  static std::string_view get_attribute(const char** attributes, std::string_view name) {
    for (; *attributes != nullptr; attributes += 2) {
      if (name == attributes[0]) return attributes[1];
    }
    return {};
  }

  [[nodiscard]] std::int64_t get_line() const {
    return static_cast<std::int64_t>(XML_GetCurrentLineNumber(parser_.get()));
  }
  [[noreturn]] void fail_here(std::string_view message, std::string_view help = {}) const {
    fail_in_file(file_.path(), get_line(), message, help);
  }

  void start_element(const char* qualified_name, const char** attributes) {
    std::string_view name = qualified_name;
    name.remove_prefix(name.find(':') + 1);
    if (elements_.empty() && name != "graphml") {
      fail_here(fmt::format("the root element is `{}`, where GraphML has `graphml`", name));
    }
    const Element parent = elements_.empty() ? Element{} : elements_.back();
    check_nesting_depth(elements_.size() + 1, file_.path(), get_line());
    Element& element = elements_.emplace_back(Element{.is_directed = parent.is_directed});
    if (is_in_value_) return;
    const auto get = [&](std::string_view key) { return get_attribute(attributes, key); };
    if (name == "key") {
      element.kind = ElementKind::Key;
      key_ = &(keys_[std::string(get("id"))] = {
                   std::string(get(get("attr.name").empty() ? "id" : "attr.name")),
                   std::string(get("for"))});
    } else if (name == "default" && parent.kind == ElementKind::Key) {
      element.kind = ElementKind::Default;
    } else if (name == "data") {
      element.kind = ElementKind::Data;
      const auto key = keys_.try_emplace(std::string(get("key")), Key{std::string(get("key")), {}});
      key_ = &key.first->second;
    } else if (name == "graph") {
      if (elements_.size() == 2 && std::exchange(has_graph_, true)) {
        fail_here("this is a second graph", "save each graph in a file of its own");
      }
      element = {ElementKind::Graph, 0, get("edgedefault") != "undirected"};
    } else if (name == "node") {
      element.kind = ElementKind::Node;
      element.index = graph_.declare_node(get("id"), get_line());
    } else if (name == "edge") {
      const std::string_view directed = get("directed");
      element.kind = ElementKind::Edge;
      element.index = std::ssize(graph_.edges);
      graph_.edges.push_back(
          {graph_.refer_to_node(get("source"), get_line()),
           graph_.refer_to_node(get("target"), get_line()), get_line(),
           directed.empty() ? parent.is_directed : directed == "true" || directed == "1"});
    } else if (name == "hyperedge") {
      fail_here("a hyperedge cannot be a row of a table of links");
    }
    is_in_value_ = element.kind == ElementKind::Default || element.kind == ElementKind::Data;
  }

  void append_text(const char* text, int size) {
    if (is_in_value_) value_.append(text, size);
  }

  void end_element(const char* /*name*/) {
    const ElementKind kind = elements_.back().kind;
    elements_.pop_back();
    if (kind != ElementKind::Default && kind != ElementKind::Data) return;
    const Element& parent = elements_.back();
    for (const auto& [attributes, owner, domain] :
         {std::tuple(&graph_.node_attributes, ElementKind::Node, "node"),
          std::tuple(&graph_.edge_attributes, ElementKind::Edge, "edge")}) {
      if (parent.kind == owner) {
        graph_.set_attribute(*attributes, parent.index, key_->name, trimmed(value_), get_line());
      } else if (kind == ElementKind::Default &&
                 (key_->domain == domain || key_->domain == "all" || key_->domain.empty())) {
        const std::size_t column = graph_.find_or_add_column(*attributes, key_->name, get_line());
        attributes->defaults[column] = trimmed(value_);
      }
    }
    is_in_value_ = false;
    value_.clear();
  }

  TextFile& file_;
  Graph graph_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_;
  std::exception_ptr failure_;
  std::vector<Element> elements_;
  std::map<std::string, Key> keys_;
  /// The key of the open `key` or `data` element.
  const Key* key_ = nullptr;
  bool has_graph_ = false;
  /// Whether a `data` or `default` element is open; and its text so far.
  bool is_in_value_ = false;
  std::string value_;
};

}  // namespace

Graph read_graphml(TextFile& file) { return GraphMlReader(file).read(); }

}  // namespace gtm
