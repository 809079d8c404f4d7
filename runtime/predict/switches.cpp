#include "runtime/predict/switches.hpp"

namespace gtm {

SwitchedModel with_switches(const Model& model, const std::vector<Type>& types) {
  SwitchedModel result{
      model, {}, static_cast<int>(model.latents.size()), static_cast<int>(model.blocks.size())};
  Model& switched = result.model;
  for (const Type type : types) {
    const auto add_switch = [&](const std::string& what) {
      const int id = static_cast<int>(switched.latents.size());
      const Exprs item = {variable(Role::Loop, 0, type, "item")};
      const Span span =
          type.kind == Kind::Row ? model.tables[type.of].span : model.plates[type.of].span;
      switched.latents.push_back(
          {{{what + " " + model.name_of(type), {}, span}, item, item}, bool_type});
      switched.blocks.push_back({id});
      return id;
    };
    result.switches[type] = {add_switch("exists"), add_switch("is seen")};
  }
  for (Draw& draw : switched.draws) {
    for (const Expr& loop : draw.scope.variables) {
      const auto found = result.switches.find(loop.type());
      if (found == result.switches.end()) continue;
      const int id =
          draw.of == Draw::Of::Observation ? found->second.is_seen : found->second.exists;
      draw.scope.guard = draw.scope.guard && switched.own(id).with({loop});
    }
  }
  return result;
}

}  // namespace gtm
