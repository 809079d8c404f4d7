#include "compiler/analyse/counts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compiler/analyse/families.hpp"
#include "compiler/model/evaluate.hpp"
#include "compiler/model/statements.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

Expr cell_count(const Exprs& at = {}) { return named(Op::Field, 0, int_type, "n", at); }
Expr slice_total() { return named(Op::Field, 1, int_type, "total"); }

/// Stands for a size that the data will give, where only "is it 0?" is asked.
constexpr double any_size = 1000;

/// `term` with its reads of the table as plain fields, and with sums that are 0 taken out.
Expr in_fields(const Expr& term, const Model& model, const Draw& draw) {
  return replace(term, [&](const Expr& e) -> std::optional<Expr> {
    if (e == cell_count(draw.values)) return cell_count();
    if (!e.is(Op::Sum)) return std::nullopt;
    const Exprs members = scope_of(e).variables;
    if (e[1] == cell_count(members)) return slice_total();
    if (!is_data_only(e[1]) || !free_variables(e[1]).empty() || mentions(e[1], Op::Column)) {
      return std::nullopt;
    }
    if (evaluate_constant(e[1], model, any_size) == 0) return Expr(0);
    const int plate = members[0].type().of;
    return named(Op::Size, plate, int_type, model.plates[plate].name) * e[1];
  });
}

/// The statistic that counts the draws which `term` applies to; draws with the same term share it.
int field_for(Parameter& table, const Expr& term, int sign, bool per_value, bool may_be_zero) {
  Expr& terms = per_value ? table.value_term : table.cell_term;
  for (int field = 2;; ++field) {
    const bool is_new = field == std::ssize(table.statistics);
    const std::string name = fmt::format("{}{}", per_value ? "drawn" : "draws",
                                         field < 4 ? "" : std::to_string(field / 2));
    const Expr drawn = named(Op::Field, field, int_type, name);
    const Expr grouped =
        sign * (term.is(Op::Log) ? make(Op::LogPower, {term[0], drawn}) : drawn * term);
    if (mentions_any(terms, {grouped})) return field;
    if (!is_new) continue;
    table.statistics.push_back({name, int_type, per_value});
    terms = terms + grouped;
    if (may_be_zero) {
      table.violation = table.violation || (equal(cell_count(), 0) && less(0, drawn));
    }
    return field;
  }
}

/// The `has` that tells whether a cell counts any row, if the table is filled by plain columns.
Expr is_counted(const Model& model, int table, const Exprs& cell) {
  const std::vector<const Draw*> counts = counts_into(model, table);
  const Draw& count = *counts.front();
  const Exprs& rows = count.scope.variables;
  if (counts.size() > 1) return boolean(true);
  const Exprs keys = concat(count.keys, count.values);
  // Loops over the keys themselves count the cells that their `if` holds for.
  if (std::ranges::is_permutation(keys, rows)) {
    return substitute(count.scope.guard, pair_up(keys, cell));
  }
  if (!count.scope.guard.is_true() || rows.size() != 1 || rows[0].type().kind != Kind::Row) {
    return boolean(true);
  }
  const Table& counted = model.tables[rows[0].type().of];
  RowPattern pattern(counted.columns.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (!keys[i].is(Op::Column) || keys[i].operands() != rows || pattern[keys[i].id()] ||
        pattern.size() > max_pattern_columns) {
      return boolean(true);
    }
    pattern[keys[i].id()] = cell[i];
  }
  return has_row(rows[0].type().of, counted.name, pattern);
}

}  // namespace

Parameter count_table(const Model& model, const Declared& declared, const Exprs& keys) {
  Parameter table;
  static_cast<Declared&>(table) = declared;
  for (const Expr& key : std::span(keys).first(keys.size() - 1)) {
    const auto fresh = [&](Type type) {
      const int depth = static_cast<int>(table.scope.variables.size());
      return table.scope.variables.emplace_back(
          variable(Role::Loop, depth, type, fmt::format("i{}", depth + 1)));
    };
    if (key.type().kind != Kind::MemberPair) {
      table.indices.push_back(fresh(key.type()));
      continue;
    }
    const Expr low = fresh(key[0].type());
    const Expr high = fresh(key[0].type());
    table.indices.push_back(named(Op::Pair, 0, key.type(), {}, {low, high}));
  }
  table.scope = loops_of(model, table.indices);
  table.values = {variable(Role::Value, 0, keys.back().type(), "v")};
  table.statistics = {{cell_count().name(), int_type, true},
                      {slice_total().name(), int_type, false}};
  return table;
}

Estimate make_share_estimate(const Model& model, const Parameter& table) {
  const Type type = table.values[0].type();
  const Expr is_empty = equal(slice_total(), 0);
  const Expr share = model.is_open(type)
                         ? cell_count(table.values) / (slice_total() + is_empty)
                         : (cell_count(table.values) + is_empty) /
                               (slice_total() +
                                is_empty * named(Op::Size, type.of, int_type, model.name_of(type)));
  return {"mean", true, share};
}

Exprs count_amounts() { return {1, 1}; }

PerValueSymbol counts_as_argument(const Parameter& table) {
  return {table.values, cell_count(table.values)};
}

void group_by_cell(Model& model, Draw& draw) {
  Parameter& table = model.parameters[draw.parameter];
  const std::vector<SignedTerm> terms = written_terms(std::exchange(draw.log_base, 0));
  for (const auto& [sign, written] : terms) {
    if (!mentions(written, Op::Field)) {
      draw.log_base = draw.log_base + sign * written;
      continue;
    }
    const Expr term = in_fields(written, model, draw);
    const bool per_value = mentions_any(term, {cell_count()});
    if (mentions(term, Op::Variable) || mentions(term, Op::Latent) || mentions(term, Op::Column) ||
        (per_value && mentions_any(term, {slice_total()}))) {
      fail(draw.span,
           fmt::format("`{}` must treat all rows that read a cell of `{}` alike", draw.distribution,
                       table.name),
           "its other arguments must be constant: build them from numbers, params and sizes");
    }
    const bool may_be_zero =
        per_value && sign > 0 && term.is(Op::Log) &&
        evaluate_constant(substitute(term[0], {{cell_count(), 0}}), model, any_size) == 0;
    const int field = field_for(table, term, sign, per_value, may_be_zero);
    draw.amounts.resize(table.statistics.size());
    draw.amounts[field] = 1;
    draw.unsmoothed = draw.unsmoothed || may_be_zero;
  }
}

void check_unsmoothed(Model& model, Draw& draw) {
  const Parameter& table = model.parameters[draw.parameter];
  const bool of_data =
      std::ranges::all_of(counts_into(model, draw.parameter), [](const Draw* count) {
        return is_data_only(make(Op::Add, concat(choosers_of(*count), count->values)));
      });
  if (!of_data) {
    if (draw.of == Draw::Of::Latent && draw.keys.empty()) return;
    fail(draw.span,
         fmt::format("with no smoothing, this draw from `{}` could leave the sampler stuck",
                     table.name),
         "smooth it with a positive number; 0 is allowed only when the table counts data alone, or "
         "for a latent variable drawn from a table with one key");
  }
  draw.possible = is_counted(model, draw.parameter, concat(draw.keys, draw.values));
  const bool fixed = draw.of == Draw::Of::Observation &&
                     is_data_only(make(Op::Add, concat(draw.keys, {draw.scope.guard})));
  const Exprs cell = fixed ? concat(draw.keys, draw.values) : draw.keys;
  Requirement requirement{
      draw.span,
      draw.scope,
      less(0, rows_counted(model, draw.parameter, cell)),
      fmt::format("with no smoothing, `{}` must count something to draw", table.name),
      {}};
  for (const Expr& key : cell) {
    if (key.type().kind == Kind::Member) {
      requirement.shown.push_back({model.name_of(key.type()), key});
    }
  }
  requirement.link = ", and it counts nothing where";
  model.requirements.push_back(requirement);
}

}  // namespace gtm
