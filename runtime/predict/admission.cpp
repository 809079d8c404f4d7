#include "runtime/predict/admission.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/derive/simplify.hpp"
#include "compiler/model/statements.hpp"
#include "compiler/model/table_uses.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

std::vector<double> cells_in(const Rows& rows, std::int64_t row, const std::vector<bool>& pattern) {
  std::vector<double> cells;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    const auto& [codes, numbers] = rows.columns[i];
    if (pattern[i]) cells.push_back(codes.empty() ? numbers[row] : codes[row]);
  }
  return cells;
}

/// Whether a draw is impossible for a member that has no row with it in this column.
bool needs_a_row(const Model& model, int table, std::size_t column) {
  const Type member = model.tables[table].columns[column].type;
  const auto is_about_member = [&](const Exprs& keys) {
    return std::ranges::count(keys, member, &Expr::type) > 0;
  };
  return std::ranges::any_of(model.draws, [&](const Draw& draw) {
    if (draw.of == Draw::Of::Count || !is_about_member(draw.keys)) return false;
    if (draw.unsmoothed) {
      return std::ranges::all_of(counts_into(model, draw.parameter), [&](const Draw* count) {
        return loops_over(count->scope, {Kind::Row, table});
      });
    }
    Substitution no_rows;
    for (const Expr& has : has_nodes({draw.possible}, table)) {
      if (pattern_of_row(has)[column]) no_rows.emplace(has, boolean(false));
    }
    return !no_rows.empty() && is_data_only(draw.scope.guard) &&
           simplify(substitute(draw.possible, no_rows)).is_false();
  });
}

void offer_options(const Model& model, int table, std::size_t column, Merged& merged) {
  const std::vector<Column>& columns = model.tables[table].columns;
  const Type option = columns[1 - column].type;
  const auto first_new = merged.first_new.find(columns[column].type);
  if (first_new == merged.first_new.end() || option.kind != Kind::Member ||
      !needs_a_row(model, table, column)) {
    return;
  }
  Rows& rows = merged.data.tables[table];
  std::vector<bool> has_row(merged.data.labels[first_new->first.of].size());
  for (const std::int32_t member : rows.columns[column].codes) has_row[member] = true;
  const std::int64_t options =
      model.plates[option.of].fixed_size + std::ssize(merged.data.labels[option.of]);
  std::int64_t offered = 0;
  for (std::int64_t member = first_new->second; member < std::ssize(has_row); ++member) {
    offered += has_row[member] ? 0 : 1;
    for (std::int32_t value = 0; value < options && !has_row[member]; ++value) {
      merged.first_new.emplace(Type{Kind::Row, table}, rows.count++);
      rows.columns[column].codes.push_back(static_cast<std::int32_t>(member));
      rows.columns[1 - column].codes.push_back(value);
      rows.lines.append(0);
    }
  }
  if (offered == 0) return;
  merged.notes += fmt::format("{}: {} of {} with no row, so any {} is allowed there\n",
                              model.tables[table].name, counted(offered, "new member"),
                              model.name_of(first_new->first), columns[1 - column].name);
}

}  // namespace

Admission::Admission(const Model& model, const Dataset& fitted, const Dataset& merged, int table)
    : model_(model),
      fitted_(fitted),
      merged_(merged),
      table_(table),
      is_drawn_(draws_for_rows(model, table) || is_observed_through_has(model, table)),
      is_searched_(is_searched_by_row(model, table)),
      shapes_model_(rows_shape_model(model, table)) {
  for (const Draw& draw : model.draws) {
    if (draw.of != Draw::Of::Observation || !loops_over(draw.scope, {Kind::Row, table})) continue;
    for (const Expr& has : has_nodes({draw.possible}, table)) {
      std::vector<bool>& pattern = own_supports_.emplace_back();
      std::ranges::transform(pattern_of_row(has), std::back_inserter(pattern),
                             &std::optional<Expr>::has_value);
    }
  }
}

std::int64_t Admission::members(const Dataset& data, std::size_t column) const {
  const Type type = model_.tables[table_].columns[column].type;
  const bool has_labels = type.kind == Kind::Member && !model_.plates[type.of].is_fixed();
  return has_labels ? std::ssize(data.labels[type.of]) : -1;
}

bool Admission::is_fitted(const Rows& rows, std::int64_t row, const std::vector<bool>& pattern) {
  const auto [known, is_new] = fitted_rows_.try_emplace(pattern);
  for (std::int64_t old = 0; is_new && old < fitted_.tables[table_].count; ++old) {
    known->second.insert(cells_in(fitted_.tables[table_], old, pattern));
  }
  return known->second.contains(cells_in(rows, row, pattern));
}

bool Admission::supports_itself(const Rows& rows, std::int64_t row) {
  return !std::ranges::all_of(own_supports_, [&](const std::vector<bool>& pattern) {
    return is_fitted(rows, row, pattern);
  });
}

Admission::Verdict Admission::judge(const Rows& rows, std::int64_t row) {
  bool has_new_member = false;
  for (std::size_t i = 0; i < rows.columns.size(); ++i) {
    if (members(fitted_, i) < 0) continue;
    if (rows.columns[i].codes[row] >= members(merged_, i)) return Verdict::Skip;
    has_new_member = has_new_member || rows.columns[i].codes[row] >= members(fitted_, i);
  }
  if (supports_itself(rows, row)) return Verdict::Skip;
  if (has_new_member || (is_drawn_ && !is_searched_)) return Verdict::Admit;
  if (is_fitted(rows, row, std::vector<bool>(rows.columns.size(), true))) {
    return is_drawn_ ? Verdict::Admit : Verdict::Known;
  }
  if (!shapes_model_ && !is_searched_) return Verdict::Admit;
  fail_in_file(rows.file, rows.lines.at(row),
               fmt::format("this row of `{}` is about fitted members alone, and would change the "
                           "model that they were fitted under",
                           model_.tables[table_].name),
               "leave it out, or fit again with it");
}

void offer_all_options(const Model& model, Merged& merged) {
  for (int table = 0; table < std::ssize(model.tables); ++table) {
    const Table& declared = model.tables[table];
    if (declared.columns.size() != 2 || declared.key.size() == 1 || draws_for_rows(model, table) ||
        is_observed_through_has(model, table)) {
      continue;
    }
    for (const std::size_t column : {0, 1}) offer_options(model, table, column, merged);
  }
}

}  // namespace gtm
