#include "compiler/derive/pairs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "compiler/derive/simplify.hpp"
#include "compiler/model/statements.hpp"

namespace gtm {
namespace {

/// The `by` column of a row; nothing when all rows form one group.
Exprs group_of(const Model& model, int id, const Expr& row) {
  const Grouping& grouping = model.groupings[id];
  if (grouping.by < 0) return {};
  const auto& [name, type] = model.tables[grouping.table].columns[grouping.by];
  return {named(Op::Column, grouping.by, type, name, {row})};
}

/// Replaces each largest discrete expression of one row by a class variable, new if need be.
Expr in_classes(const Model& model, const Expr& expr, const Expr& other_row, PairClasses& pairs) {
  return replace(expr, [&](const Expr& e) -> std::optional<Expr> {
    if (e.is(Op::Column) && e.type() == int_type && mentions_any(e, {pairs.row, other_row})) {
      const Expr level = named(Op::Level, e.id(), model.level_type(e[0].type().of, e.id()),
                               e.name(), e.operands());
      return named(Op::AtLevel, 0, int_type, {}, {in_classes(model, level, other_row, pairs)});
    }
    const bool of_first = mentions_any(e, {pairs.row});
    const bool discrete = e.type().kind == Kind::Member || e.is(Op::Level) ||
                          (e.type() == bool_type && !e.is(Op::Not));
    if (!discrete || of_first == mentions_any(e, {other_row})) return std::nullopt;
    const Expr part = simplify(substitute(e, {{other_row, pairs.row}}));
    const auto at = std::ranges::find(pairs.classes, part) - pairs.classes.begin();
    if (at == std::ssize(pairs.classes)) {
      const std::string name = part.name().empty() ? fmt::format("c{}", at + 1) : part.name();
      pairs.classes.push_back(part);
      pairs.first.push_back(
          variable(Role::Class, static_cast<int>(2 * at + 1), e.type(), name + "1"));
      pairs.second.push_back(
          variable(Role::Class, static_cast<int>(2 * at + 2), e.type(), name + "2"));
    }
    return of_first ? pairs.first[at] : pairs.second[at];
  });
}

Step substitute(const Step& step, const Substitution& substitution) {
  return map(step, [&](const Expr& e) { return simplify(substitute(e, substitution)); });
}

/// Whether class `a` comes before class `b`, as in a dictionary.
Expr comes_before(std::span<const Expr> a, std::span<const Expr> b) {
  if (a.empty()) return boolean(false);
  return less(a[0], b[0]) || (equal(a[0], b[0]) && comes_before(a.subspan(1), b.subspan(1)));
}

bool chooses_cell(const Step& step, const Expr& part) {
  return mentions_any(make(Op::Add, concat(step.increment.value().keys, {step.scope.guard})),
                      {part});
}

/// One row against every class. Classes that choose no cell are summed inside the amounts.
Step against_all_classes(Step step, const Exprs& classes, const Expr& rows_in_class) {
  Increment& increment = step.increment.value();
  Exprs summed;
  for (const Expr& part : classes) {
    (chooses_cell(step, part) ? step.scope.variables : summed).push_back(part);
  }
  increment.amounts = map(increment.amounts,
                          [&](const Expr& amount) { return sum(summed, amount * rows_in_class); });
  return step;
}

Expr are_equal(const Exprs& a, const Exprs& b) {
  Expr all = boolean(true);
  for (std::size_t i = 0; i < a.size(); ++i) all = all && equal(a[i], b[i]);
  return all;
}

/// Every class against every class. Those that choose a cell are taken in order; where they are
/// equal, the sum over the others meets each pair of rows twice.
Step over_class_pairs(Step step, const PairClasses& pairs, const Expr& in_first,
                      const Expr& in_second) {
  Increment& increment = step.increment.value();
  std::array<Exprs, 2> chosen;
  Exprs summed;
  for (std::size_t i = 0; i < pairs.first.size(); ++i) {
    if (chooses_cell(step, pairs.first[i])) {
      chosen[0].push_back(pairs.first[i]);
      chosen[1].push_back(pairs.second[i]);
    } else {
      summed = concat(summed, {pairs.first[i], pairs.second[i]});
    }
  }
  increment.amounts = map(increment.amounts, [&](const Expr& amount) {
    const Expr ordered = simplify(
        sum(summed, amount * in_first * (in_second - are_equal(pairs.first, pairs.second))));
    return ordered.is_false()
               ? ordered
               : select(are_equal(chosen[0], chosen[1]), make(Op::Half, {ordered}), ordered);
  });
  step.scope = {concat(chosen[0], chosen[1]),
                !comes_before(chosen[1], chosen[0]) && step.scope.guard};
  return step;
}

std::set<int> latent_ids(const Exprs& exprs, const Predicate& test) {
  std::set<int> latents;
  for (const Expr& mention : latents_in(make(Op::Add, exprs))) {
    if (test(mention)) latents.insert(mention.id());
  }
  return latents;
}

}  // namespace

std::optional<PairClasses> classify_pairs(const Model& model, const Draw& draw,
                                          const std::vector<Increment>& increments) {
  if (draw.axes.size() != 1 || draw.axes[0].type().kind != Kind::RowPair) return std::nullopt;
  const Expr& pair = draw.axes[0];
  PairClasses pairs{&draw, pair.type().of, pair[0]};

  Substitution shared;
  for (const Expr& condition : conjuncts(pair_guard(model, pair))) {
    shared.emplace(condition, boolean(true));
  }
  for (const Expr& row : pair.operands()) {
    for (const Expr& column : group_of(model, pairs.grouping, row)) {
      pairs.group = {variable(Role::Class, 0, column.type(), column.name())};
      shared.emplace(column, pairs.group[0]);
    }
  }
  for (const Increment& increment : increments) {
    const Step step = substitute(Step{{{}, draw.scope.guard}, increment, {}}, shared);
    pairs.steps.push_back(
        map(step, [&](const Expr& e) { return simplify(in_classes(model, e, pair[1], pairs)); }));
  }

  const Substitution swapped =
      pair_up(concat(pairs.first, pairs.second), concat(pairs.second, pairs.first));
  for (const Step& step : pairs.steps) {
    const Exprs parts = expressions_of(step);
    if (mentions_any(make(Op::Add, parts), pair.operands()) ||
        expressions_of(substitute(step, swapped)) != parts) {
      return std::nullopt;
    }
  }
  return pairs;
}

FoldedPairs fold_pairs(const Model& model, const PairClasses& pairs, Tallies& tallies) {
  const int histogram = static_cast<int>(tallies.size());
  tallies.push_back({Tally::Use::Histogram,
                     model.tables[pairs.row.type().of].name,
                     concat(pairs.group, pairs.first),
                     {{"rows", int_type}}});
  const Expr in_first = read_cell(tallies, histogram, concat(pairs.group, pairs.first))[0];
  const Expr in_second = read_cell(tallies, histogram, concat(pairs.group, pairs.second))[0];
  Increment count_row{histogram, concat(pairs.group, pairs.classes), {1}};
  const Exprs own_group = group_of(model, pairs.grouping, pairs.row);

  Step by_row{Exprs{pairs.row}, {}, {}};
  for (const Step& step : pairs.steps) {
    by_row.inner.push_back(against_all_classes(
        substitute(step, pair_up(pairs.first, pairs.classes)), pairs.second, in_second));
  }
  by_row.inner.push_back({{}, count_row, {}});
  by_row = substitute(by_row, pair_up(pairs.group, own_group));

  const Expr in_group = pairs.group.empty() ? boolean(true) : equal(own_group[0], pairs.group[0]);
  count_row.fills_group = true;
  Step by_group{pairs.group, {}, {{{{pairs.row}, in_group}, count_row, {}}}};
  for (const Step& step : pairs.steps) {
    by_group.inner.push_back(over_class_pairs(step, pairs, in_first, in_second));
  }

  std::set<int> of_rows = latent_ids(pairs.classes, [](const Expr&) { return true; });
  for (const int latent : latent_ids(expressions_of(by_group), [&](const Expr& e) {
         return !mentions_any(e, {pairs.row});
       })) {
    of_rows.erase(latent);
  }
  const auto tidy = [](const Step& step) { return substitute(step, {}); };
  return {pairs, histogram, tidy(by_row), tidy(by_group), {of_rows.begin(), of_rows.end()}};
}

}  // namespace gtm
