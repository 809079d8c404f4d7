#include "compiler/analyse/unordered.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/model/table_uses.hpp"

namespace gtm {
namespace {

Exprs questions_in(const Draw& draw) {
  return has_nodes(concat(concat(draw.keys, draw.values), {draw.scope.guard}));
}

std::string as_written(const Expr& has) {
  std::vector<std::string> parts = {has.name()};
  for (const std::optional<Expr>& value : pattern_of_row(has)) {
    parts.push_back(!value ? "_" : value->is(Op::Variable) ? value->name() : "...");
  }
  return fmt::format("has({})", fmt::join(parts, ", "));
}

}  // namespace

void require_no_row_is_missed(Model& model) {
  Exprs asked;
  for (const Draw& draw : model.draws) asked = concat(asked, questions_in(draw));
  for (const Draw& draw : model.draws) {
    for (const Expr& axis : draw.axes) {
      if (axis.type().kind != Kind::MemberPair) continue;
      for (const Expr& has : questions_in(draw)) {
        const Expr mirrored = substitute(has, {{axis[0], axis[1]}, {axis[1], axis[0]}});
        if (!contains(has.operands(), axis[0]) || !contains(has.operands(), axis[1]) ||
            contains(asked, mirrored)) {
          continue;
        }
        model.requirements.push_back({draw.span,
                                      {draw.scope.variables, draw.scope.guard && mirrored},
                                      has,
                                      fmt::format("these pairs have no order, so write `{} or {}`",
                                                  as_written(has), as_written(mirrored)),
                                      {{axis[0].name(), axis[0]}, {axis[1].name(), axis[1]}},
                                      ": as it stands, this misses the row where"});
      }
    }
  }
}

}  // namespace gtm
