#include "runtime/predict/observed_pairs.hpp"

#include <algorithm>

#include "compiler/derive/simplify.hpp"
#include "compiler/model/evaluate.hpp"
#include "compiler/model/statements.hpp"
#include "compiler/model/table_uses.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

/// Holds where none of these members is new.
Expr are_fitted(const Exprs& members, const std::map<Type, std::int64_t>& first_new) {
  Expr condition = boolean(true);
  for (const Expr& member : members) {
    const auto first = first_new.find(member.type());
    if (first == first_new.end()) continue;
    condition =
        condition && less(member, constant(member.type(), static_cast<double>(first->second)));
  }
  return condition;
}

/// The row's cells in the columns that `has` matches.
Exprs cells_matched(const Model& model, const Expr& has, const Expr& row) {
  const RowPattern pattern = pattern_of_row(has);
  Exprs cells;
  for (int i = 0; i < std::ssize(pattern); ++i) {
    const auto& [name, type] = model.tables[has.id()].columns[i];
    if (pattern[i]) cells.push_back(named(Op::Column, i, type, name, {row}));
  }
  return cells;
}

void require_no_latent_for_pair(const Draw& draw, const Expr& has) {
  const Exprs members = free_variables(has);
  const Expr read = make(Op::Add, choosers_of(draw));
  const auto is_of_pair = [&](const Expr& e) {
    return e.is(Op::Latent) && members.size() > 1 &&
           std::ranges::all_of(members, [&](const Expr& member) {
             return std::ranges::any_of(e.operands(), [&](const Expr& index) {
               return index == member ||
                      (index.type().kind == Kind::MemberPair && contains(index.operands(), member));
             });
           });
  };
  if (!mentions(read, is_of_pair)) return;
  fail(draw.span,
       "each pair has a latent variable of its own, which was fitted to its having no row, so a "
       "new row cannot be weighed",
       "list the pairs as rows with a `bool` column, as `mmsb` does, and hold some out");
}

/// The statement, for the pair that a new row names. `is_taken` holds where an earlier Has node of
/// the statement already names that pair, and grows.
Draw for_new_rows(const Model& model, Draw draw, const Expr& has, Expr& is_taken,
                  const std::map<Type, std::int64_t>& first_new) {
  const Type type{Kind::Row, has.id()};
  const Expr row = variable(Role::Loop, static_cast<int>(draw.scope.variables.size()), type, "new");
  const Exprs cells = cells_matched(model, has, row);
  Expr names_pair = boolean(true);
  for (std::size_t i = 0; i < cells.size(); ++i) names_pair = names_pair && equal(has[i], cells[i]);
  draw.scope.variables.push_back(row);
  draw.scope.guard = draw.scope.guard && names_pair && !is_taken && are_fitted(cells, first_new) &&
                     !are_fitted({row}, first_new);
  is_taken = is_taken || names_pair;

  const Substitution solved = narrow(draw.scope);
  const Rewrite as_present = [&](const Expr& e) {
    return substitute(substitute(e, {{has, boolean(true)}}), solved);
  };
  for (Exprs* part : {&draw.values, &draw.keys, &draw.amounts, &draw.arguments}) {
    *part = map(*part, as_present);
  }
  for (Expr* part : {&draw.log_base, &draw.support, &draw.possible}) *part = as_present(*part);
  draw.axes = draw.scope.variables;
  return draw;
}

}  // namespace

Model with_draws_for_new_rows(Model model, const std::map<Type, std::int64_t>& first_new) {
  std::vector<Draw> added;
  for (Draw& draw : model.draws) {
    std::map<int, Expr> is_taken;
    Expr is_known = boolean(true);
    for (const Expr& has : observed_has(draw)) {
      if (!first_new.contains({Kind::Row, has.id()})) {
        is_known = is_known && are_fitted(free_variables(has), first_new);
        continue;
      }
      require_no_latent_for_pair(draw, has);
      Expr& taken = is_taken.try_emplace(has.id(), boolean(false)).first->second;
      added.push_back(for_new_rows(model, draw, has, taken, first_new));
    }
    draw.scope.guard = draw.scope.guard && is_known;
  }
  std::ranges::move(added, std::back_inserter(model.draws));
  return model;
}

std::vector<bool> has_observation(const Database& database, int table) {
  const Type type{Kind::Row, table};
  const std::int64_t first = database.first_new().at(type);
  std::vector<bool> found(database.extent(type) - first);
  Evaluator evaluate(database);
  for (const Draw& draw : database.model().draws) {
    if (draw.of != Draw::Of::Observation || !loops_over(draw.scope, type)) continue;
    const Expr& row = *std::ranges::find(draw.scope.variables, type, &Expr::type);
    Exprs conditions = conjuncts(draw.scope.guard);
    std::erase_if(conditions, [&](const Expr& condition) {
      return !is_data_only(condition) || free_variables(condition) != Exprs{row};
    });
    evaluate.for_each({{row}, conjunction(conditions)}, [&] {
      const auto number = static_cast<std::int64_t>(evaluate(row));
      if (number >= first) found[number - first] = true;
    });
  }
  return found;
}

}  // namespace gtm
