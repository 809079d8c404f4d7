#include "compiler/model/table_uses.hpp"

#include <algorithm>

#include "compiler/model/statements.hpp"

namespace gtm {

Exprs has_nodes(const Exprs& exprs, int table) {
  return collect(make(Op::Add, exprs),
                 [&](const Expr& e) { return e.is(Op::Has) && (table < 0 || e.id() == table); });
}

bool loops_over(const Scope& scope, Type type) {
  return std::ranges::count(scope.variables, type, &Expr::type) > 0;
}

bool draws_for_rows(const Model& model, int table) {
  return std::ranges::any_of(model.draws, [&](const Draw& draw) {
    return draw.of != Draw::Of::Count && loops_over(draw.scope, {Kind::Row, table});
  });
}

bool gives_values(const Model& model, int table) {
  return std::ranges::any_of(model.givens, [&](const Given& given) {
    return loops_over(given.scope, {Kind::Row, table});
  });
}

Exprs observed_has(const Draw& draw, int table) {
  Exprs found = draw.of == Draw::Of::Observation ? has_nodes(draw.values, table) : Exprs{};
  std::erase_if(found, [](const Expr& has) {
    return std::ranges::any_of(free_variables(has),
                               [](const Expr& loop) { return loop.type().kind == Kind::Row; });
  });
  return found;
}

bool is_observed_through_has(const Model& model, int table) {
  return std::ranges::any_of(model.draws,
                             [&](const Draw& draw) { return !observed_has(draw, table).empty(); });
}

bool is_undirected(const Model& model, int table) {
  return std::ranges::any_of(model.draws, [&](const Draw& draw) {
    const Exprs asked = observed_has(draw, table);
    return asked.size() == 2 && asked[0].operands().size() == 2 &&
           asked[1] == asked[0].with({asked[0][1], asked[0][0]});
  });
}

bool observes_rows(const Model& model, int table) {
  return is_observed_through_has(model, table) ||
         std::ranges::any_of(model.draws, [&](const Draw& draw) {
           return draw.of == Draw::Of::Observation && loops_over(draw.scope, {Kind::Row, table});
         });
}

namespace {

/// All that the statements read, less what they observe of a table through `has`.
Exprs conditions_of(const Model& model, int table) {
  Exprs read;
  for (const Parameter& parameter : model.parameters) read = concat(read, parameter.arguments);
  for (const Given& given : model.givens) read = concat(read, {given.scope.guard, given.value});
  for (const Draw& draw : model.draws) {
    read = concat(read, choosers_of(draw));
    if (observed_has(draw, table).empty()) read = concat(read, draw.values);
  }
  return read;
}

}  // namespace

bool rows_shape_model(const Model& model, int table) {
  const auto loops_over_rows = [&](const Draw& draw) {
    return loops_over(draw.scope, {Kind::Row, table});
  };
  return !has_nodes(conditions_of(model, table), table).empty() || gives_values(model, table) ||
         std::ranges::any_of(model.draws, loops_over_rows);
}

bool is_searched_by_row(const Model& model, int table) {
  return mentions(make(Op::Add, conditions_of(model, table)), [&](const Expr& e) {
    return e.is(Op::Sum) && loops_over(scope_of(e), {Kind::Row, table});
  });
}

}  // namespace gtm
