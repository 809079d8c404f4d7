// The model as a plate diagram.
#include <algorithm>

#include "compiler/model/statements.hpp"
#include "compiler/teach/sections.hpp"

namespace gtm::teach {

using namespace typeset;  // NOLINT(google-build-using-namespace)
using Shape = Diagram::Shape;

namespace {

class Drafter {
 public:
  explicit Drafter(Notation& notation) : notation_(notation), model_(notation.model) {}

  Diagram run() && {
    for (int id = 0; id < std::ssize(model_.latents); ++id) {
      const Latent& latent = model_.latents[id];
      const Notation::Bound bound(notation_, latent.scope.variables);
      add(notation_(model_.own(id)), Shape::Hidden, plate_for(latent.scope, latent.indices));
    }
    for (int id = 0; id < std::ssize(model_.parameters); ++id) {
      const Parameter& parameter = model_.parameters[id];
      const Notation::Bound bound(notation_, parameter.scope.variables);
      add(notation_.parameter(id, parameter.indices),
          parameter.is_count_table() ? Shape::Counted : Shape::Hidden,
          plate_for(parameter.scope, parameter.indices));
    }
    // The latents and then the parameters are the first nodes, in the model's order.
    for (int id = 0; id < std::ssize(model_.parameters); ++id) {
      link_from(model_.parameters[id].arguments, static_cast<int>(model_.latents.size()) + id);
    }
    for (const Draw& draw : model_.draws) add_draw(draw);
    return std::move(diagram_);
  }

 private:
  /// A quantity that several statements draw is one node.
  int add(const Math& label, Shape shape, int plate) {
    auto& nodes = diagram_.nodes;
    auto found = std::ranges::find_if(nodes, [&](const Diagram::Node& node) {
      return node.label == label && node.shape == shape && shape != Shape::Counted;
    });
    if (found == nodes.end()) found = nodes.insert(found, {label, shape, plate});
    return static_cast<int>(found - nodes.begin());
  }

  int plate_within(int parent, const std::string& label) {
    auto& plates = diagram_.plates;
    auto found = std::ranges::find_if(plates, [&](const Diagram::Plate& plate) {
      return plate.label == label && plate.parent == parent;
    });
    if (found == plates.end()) found = plates.insert(found, {label, parent});
    return static_cast<int>(found - plates.begin());
  }

  /// A table's rows lie in the plate that its first column names, as tokens lie in documents,
  /// unless the model draws that column or another names the same plate.
  int plate_around(int table) {
    const std::vector<Column>& columns = model_.tables[table].columns;
    const auto is_first_column = [&](const Expr& e) {
      return e.is(Op::Column) && e.id() == 0 && e[0].type().of == table;
    };
    const bool is_drawn = std::ranges::any_of(model_.draws, [&](const Draw& draw) {
      return draw.of == Draw::Of::Observation && std::ranges::any_of(draw.values, is_first_column);
    });
    const Type type = columns[0].type;
    const bool holds_rows = type.kind == Kind::Member && !is_drawn &&
                            std::ranges::count(columns, type, &Column::type) == 1;
    return holds_rows ? plate_within(-1, model_.name_of(type)) : -1;
  }

  int plate_for(const Scope& scope, Exprs axes) {
    // Plates nest as the loops do.
    std::ranges::sort(axes, {}, [&](const Expr& axis) {
      return std::ranges::find(scope.variables, axis.is(Op::Pair) ? axis[0] : axis);
    });
    int plate = -1;
    for (const Expr& axis : axes) {
      const Type type = (axis.is(Op::Pair) ? axis[0] : axis).type();
      const bool is_row = type.kind == Kind::Row;
      if (is_row && plate < 0) plate = plate_around(type.of);
      plate =
          plate_within(plate, (axis.is(Op::Pair) ? "pairs of " : "") +
                                  (is_row ? model_.tables[type.of].name : model_.name_of(type)));
    }
    return plate;
  }

  void link(int from, int to) {
    const Diagram::Edge edge{from, to};
    if (std::ranges::count(diagram_.edges, edge) == 0) diagram_.edges.push_back(edge);
  }

  void link_from(const Exprs& read, int to) {
    const auto is_source = [](const Expr& e) { return e.is(Op::Latent) || e.is(Op::Param); };
    for (const Expr& source : collect(make(Op::Add, read), is_source)) {
      link(source.is(Op::Latent)
               ? source.id()
               : add(notation_.symbols.of(Symbols::Sort::Param, source.id()),
                     model_.is_sampled(source) ? Shape::Hidden : Shape::Constant, -1),
           to);
    }
  }

  void add_draw(const Draw& draw) {
    const int parameter = static_cast<int>(model_.latents.size()) + draw.parameter;
    const Exprs read = choosers_of(draw);
    if (draw.of == Draw::Of::Count) return link_from(concat(read, draw.values), parameter);
    const Notation::Bound bound(notation_, draw.scope.variables);
    for (const Expr& value : draw.values) {
      const int node = draw.of == Draw::Of::Latent ? value.id()
                                                   : add(notation_(value), Shape::Observed,
                                                         plate_for(draw.scope, draw.axes));
      if (draw.parameter >= 0) link(parameter, node);
      link_from(read, node);
    }
  }

  Notation& notation_;
  const Model& model_;
  Diagram diagram_;
};

}  // namespace

Diagram plates(Notation& notation) { return Drafter(notation).run(); }

}  // namespace gtm::teach
