#include "compiler/model/statements.hpp"

#include <algorithm>

namespace gtm {

Exprs latents_in(const Expr& expr) {
  return collect(expr, [](const Expr& e) { return e.is(Op::Latent); });
}

bool same_types(const Exprs& a, const Exprs& b) {
  return std::ranges::equal(a, b, {}, &Expr::type, &Expr::type);
}

Expr with_role(const Expr& expr, Role from, Role to) {
  return replace(expr, [&](const Expr& e) -> std::optional<Expr> {
    if (!e.is_variable(from)) return std::nullopt;
    return variable(to, e.id(), e.type(), e.name());
  });
}

Expr with_other_variables(const Expr& expr) { return with_role(expr, Role::Loop, Role::Other); }

Expr on_its_support(const Expr& log_density) {
  const Exprs logs = collect(log_density, [](const Expr& e) { return e.is(Op::Log); });
  return select(conjunction(map(logs, [](const Expr& log) { return less(0, log[0]); })),
                log_density, number(-infinity));
}

Scope data_part(const Scope& scope) {
  Exprs conditions = conjuncts(scope.guard);
  std::erase_if(conditions, std::not_fn(is_data_only));
  return {scope.variables, conjunction(conditions)};
}

Exprs choosers_of(const Draw& draw) {
  return concat(concat(draw.keys, draw.arguments), {draw.scope.guard});
}

bool has_zeros(const Draw& draw) { return draw.unsmoothed || !draw.possible.is_true(); }

std::vector<const Draw*> counts_into(const Model& model, int table) {
  std::vector<const Draw*> counts;
  for (const Draw& draw : model.draws) {
    if (draw.of == Draw::Of::Count && draw.parameter == table) counts.push_back(&draw);
  }
  return counts;
}

Scope passes_at(const Draw& draw, const Exprs& cell) {
  Scope passes{map(draw.scope.variables, with_other_variables),
               with_other_variables(draw.scope.guard)};
  const Exprs own = concat(draw.keys, draw.values);
  for (std::size_t i = 0; i < cell.size(); ++i) {
    passes.guard = passes.guard && equal(with_other_variables(own[i]), cell[i]);
  }
  return passes;
}

}  // namespace gtm
