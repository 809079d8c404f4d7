#include "compiler/analyse/origin.hpp"

namespace gtm {
namespace {

/// The axes of a parameter that the data select in every draw, such as a feature. Values along such
/// an axis may have unrelated scales, so each gets its own origin.
std::vector<std::size_t> find_data_axes(const Model& model, int parameter_id) {
  const Exprs& indices = model.parameters[parameter_id].indices;
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const auto has_data_key = [&](const Draw& draw) {
      return draw.parameter != parameter_id || is_data_only(draw.keys[axis]);
    };
    if (indices[axis].is(Op::Variable) && !model.is_open(indices[axis].type()) &&
        std::ranges::all_of(model.draws, has_data_key)) {
      axes.push_back(axis);
    }
  }
  return axes;
}

}  // namespace

void bind_origin(Model& model, int parameter_id, const ast::Family& family, OriginSource source,
                 Arguments& arguments) {
  if (!family.origin) return;
  const auto& [name, declared_value] = *family.origin;
  Expr value = Checker(model, names_for(arguments), {}, Checker::In::Family).number(declared_value);
  if (source == OriginSource::Data) {
    const Origin origin{parameter_id, find_data_axes(model, parameter_id)};
    value = named(Op::Tabulated, static_cast<int>(model.origins.size()), real_type, name.text,
                  origin.select_keys(model.parameters[parameter_id].indices));
    model.origins.push_back(origin);
  }
  arguments.push_back({name, value, name.span});
}

}  // namespace gtm
