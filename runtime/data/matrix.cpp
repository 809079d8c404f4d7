// Matches the rows, headings and cells of a matrix to the columns of a table.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/input.hpp"
#include "runtime/data/memory_table.hpp"
#include "runtime/data/numbers.hpp"
#include "runtime/data/roles.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

using Strings = std::vector<std::string>;

/// The names that the first or second column of the table goes by.
Strings names_of_axis(const Model& model, const Input& input, int axis) {
  const Column& column = model.tables[input.target].columns[axis];
  return {input.names[axis], column.name, model.name_of(column.type)};
}

/// The axis that goes by `name`, or -1.
int axis_called(const Model& model, const Input& input, const std::string& name) {
  for (const int axis : {0, 1}) {
    if (has_name(names_of_axis(model, input, axis), name)) return axis;
  }
  return -1;
}

/// Among counts, a word such as `doc` may head a column that holds no ids.
bool holds_only_counts(const Header& header, int field) {
  return std::ranges::all_of(header.sample, [&](const Strings& row) {
    return field >= std::ssize(row) || looks_like_number(row[field]);
  });
}

/// The column of ids is the one that is named after the rows, or else the first.
int find_ids(const Model& model, const Input& input) {
  const Header& header = input.header;
  const bool has_counts = model.tables[input.target].columns.size() == 2;
  for (int field = 0; field < std::ssize(header.names); ++field) {
    const bool is_first =
        field == 0 || (field == 1 && header.names[0].empty() && holds_only_counts(header, 0));
    if (axis_called(model, input, header.names[field]) >= 0 &&
        (is_first || !has_counts || !holds_only_counts(header, field))) {
      return field;
    }
  }
  return 0;
}

int find_row_axis(const Model& model, const Input& input, int ids) {
  const Table& table = model.tables[input.target];
  const TableFile& file = input.file();
  if (!file.wide_rows.empty()) {
    const int axis = axis_called(model, input, file.wide_rows);
    if (axis >= 0) return axis;
    fail_usage(fmt::format("--wide-rows {}={}: expected `{}` or `{}`", table.name, file.wide_rows,
                           table.columns[0].name, table.columns[1].name));
  }
  int axis = axis_called(model, input, input.header.names[ids]);
  if (axis < 0 && !file.other_wide_rows.empty()) {
    axis = axis_called(model, input, file.other_wide_rows);
  }
  if (axis >= 0 || table.columns[0].type == table.columns[1].type) return std::max(axis, 0);
  const auto& sample = input.header.sample;
  fail_in_file(file.path, input.header.line,
               fmt::format("the header does not say whether each row{} is one `{}` or one `{}`",
                           sample.empty() || std::ssize(sample[0]) <= ids
                               ? ""
                               : fmt::format(", such as \"{}\",", sample[0][ids]),
                           table.columns[0].name, table.columns[1].name),
               fmt::format("add --wide-rows {0}={1} or --wide-rows {0}={2}", table.name,
                           table.columns[0].name, table.columns[1].name));
}

/// `option` is --wide-from or --wide-to. It leaves out the column `odd` when it names `next`, and
/// takes everything when it names `end`.
[[noreturn]] void fail_odd_column(const Input& input, std::string_view cause,
                                  std::string_view option, int odd, int next, int end,
                                  const std::string& further_help = {}) {
  const auto naming = [&](int field) {
    return fmt::format("{} {}", option,
                       shell_word(input.file().table + "=" + input.header.names[field]));
  };
  fail_in_file(
      input.file().path, input.header.line,
      fmt::format("column `{}` {}, so it may describe the rows", input.header.names[odd], cause),
      fmt::format("add {} if it does, or {} if it holds cells{}", naming(next), naming(end),
                  further_help));
}

/// Columns such as party and state often stand beside the cells, and share no value with them.
void check_outer_cells(const Input& input, bool are_labels) {
  const std::vector<int>& fields = input.cell_fields;
  std::map<std::string, std::set<int>> places_with;
  std::vector<bool> has_values(fields.size());
  for (const Strings& row : input.header.sample) {
    for (int i = 0; i < std::ssize(fields) && fields[i] < std::ssize(row); ++i) {
      const std::string_view cell = trimmed(row[fields[i]]);
      if (cell.empty() || is_missing_marker(cell) || input.header.names[fields[i]].empty()) {
        continue;
      }
      places_with[!are_labels && looks_like_number(cell) ? "0" : spelling_key(cell)].insert(i);
      has_values[i] = true;
    }
  }
  std::set<int> alike;
  for (const auto& [value, places] : places_with) {
    if (places.size() > 1) alike.insert(places.begin(), places.end());
  }
  if (2 * alike.size() < fields.size()) return;
  constexpr std::string_view cause = "shares no value with the others";
  for (int odd = *alike.begin() - 1; odd >= 0 && input.file().wide_from.empty(); --odd) {
    if (!has_values[odd]) continue;
    fail_odd_column(input, cause, "--wide-from", fields[odd], fields[odd + 1], fields.front());
  }
  for (int odd = *alike.rbegin() + 1; odd < std::ssize(fields) && input.file().wide_to.empty();
       ++odd) {
    if (!has_values[odd]) continue;
    fail_odd_column(input, cause, "--wide-to", fields[odd], fields[odd - 1], fields.back());
  }
}

/// An outer column with the name of a count may say how many members each row stands for.
void check_count_headings(const Table& table, const Input& input) {
  const std::vector<int>& fields = input.cell_fields;
  const bool has_labels = table.columns.size() == 3 && !table.columns[2].type.is_number();
  const auto is_count = [&](int field) {
    const std::string& name = input.header.names[field];
    // Beside numbers, a weight is one more measurement or word.
    return has_name(get_count_names(), name) && holds_only_counts(input.header, field) &&
           (has_labels || !folded(name).starts_with("weight"));
  };
  const auto check = [&](std::string_view option, int outer, int inner) {
    if (!is_count(outer)) return;
    Strings names = input.names;
    names.push_back(input.header.names[outer]);
    std::ranges::transform(names, names.begin(), to_quoted);
    fail_odd_column(input, "has the name of a count", option, outer, inner, outer,
                    table.columns.size() < 3
                        ? ""
                        : "; to repeat each row that often, add --columns " +
                              shell_word(fmt::format("{}={}", table.name, fmt::join(names, ","))));
  };
  if (fields.size() < 2 || table.columns[0].type == table.columns[1].type) return;
  if (input.file().wide_from.empty()) check("--wide-from", fields[0], fields[1]);
  if (input.file().wide_to.empty()) check("--wide-to", fields.back(), fields.end()[-2]);
}

/// The first column is taken for the ids, so it must not look like a column of cells.
void check_unnamed_ids(const Table& table, const Input& input, int row_axis) {
  const auto has_fraction = [](const Strings& row) {
    const double number = parse_number(trimmed(row[0])).value_or(0);
    return std::isfinite(number) && number != std::floor(number);
  };
  if (!input.header.is_numbered && (table.columns.back().type != real_type ||
                                    std::ranges::none_of(input.header.sample, has_fraction))) {
    return;
  }
  fail_in_file(input.file().path, input.header.line, "the first column could hold ids, or cells",
               fmt::format("add {} if it holds ids, or {} to number the rows",
                           format_row_id_option(input, row_axis, input.header.names[0]),
                           format_row_id_option(input, row_axis, "@row")));
}

/// `id_fields` are those that the ids of the rows are made from.
void find_cells(Input& input, const std::vector<int>& id_fields) {
  const TableFile& file = input.file();
  const Strings& names = input.header.names;
  const int first = !file.wide_from.empty() ? only_column(input, file.wide_from)
                    : names[0].empty()      ? 1
                                            : 0;
  const int last = file.wide_to.empty()
                       ? static_cast<int>(names.size() - input.derived_columns.size()) - 1
                       : only_column(input, file.wide_to);
  const int last_id = id_fields.empty() ? -1 : std::ranges::max(id_fields);
  std::set<std::string> headings;
  for (int field = first; field <= last; ++field) {
    if (std::ranges::count(id_fields, field) > 0 || field == input.multiplicity_field) continue;
    if (file.wide_from.empty() && field < last_id && last_id < last) {
      fail_odd_column(input, "stands before the ids", "--wide-from", field, last_id + 1, first);
    }
    input.cell_fields.push_back(field);
    if (!names[field].empty() && !headings.insert(plain_spelling(names[field])).second) {
      fail_in_file(file.path, input.header.line,
                   fmt::format("more than one column is called `{}`", names[field]),
                   "rename all but one");
    }
  }
  if (headings.empty()) {
    fail_in_file(file.path, input.header.line, "the matrix has no column of cells");
  }
}

/// Sets `input.names` to one for each of the two axes and one for the cells.
void choose_axis_names(const Model& model, Input& input) {
  const Table& table = model.tables[input.target];
  const TableFile& file = input.file();
  Strings& names = input.names = names_of(table.columns);
  if (names.size() == 2) names.emplace_back("count");
  // The fit's file may have had no ids, where this one has.
  const bool has_own_ids = axis_called(model, input, input.header.names[0]) >= 0;
  const Strings& given = !file.columns.empty() || has_own_ids ? file.columns : file.other_columns;
  if (given.size() > table.columns.size() + 1 ||
      (!given.empty() && given.size() < table.columns.size() && !has_name(given, "@row"))) {
    fail_usage(fmt::format("--columns {}={}: expected a name for each of {}", table.name,
                           fmt::join(given, ","), fmt::join(names_of(table.columns), ", ")));
  }
  std::ranges::copy_n(given.begin(), std::min(std::ssize(given), std::ssize(names)), names.begin());
  if (given.size() > names.size() &&
      (!file.columns.empty() || !input.header.find(given.back()).empty())) {
    input.multiplicity_field = only_column(input, given.back());
  }
}

}  // namespace

std::string format_row_id_option(const Input& input, int row_axis, const std::string& id_name) {
  Strings names = input.names;
  names[row_axis] = id_name;
  if (input.multiplicity_field >= 0) names.push_back(input.header.names[input.multiplicity_field]);
  std::ranges::transform(names, names.begin(), to_quoted);
  return "--columns " + shell_word(fmt::format("{}={}", input.file().table, fmt::join(names, ",")));
}

void match_matrix(const Model& model, Input& input) {
  const Table& table = model.tables[input.target];
  const TableFile& file = input.file();
  if (table.columns.size() != 2 && table.columns.size() != 3) {
    fail(table.span,
         fmt::format("--wide fills two or three columns, and `{}` has {}", table.name,
                     table.columns.size()),
         "use --data");
  }
  input.read_header({});
  const Header& header = input.header;
  if (!header.names.empty()) choose_axis_names(model, input);
  const bool has_derived_ids = !header.names.empty() && (input.add_derived_column(input.names[0]) ||
                                                         input.add_derived_column(input.names[1]));
  if (header.names.size() < 2) {
    fail_in_file(file.path, header.line, "a matrix needs a column of ids, and columns of cells");
  }
  const int ids =
      has_derived_ids ? static_cast<int>(header.names.size()) - 1 : find_ids(model, input);
  if (ids == 0 && has_row_numbers(file) && file.memory->heading_type == LabelType::Text) {
    fail_in_file(
        file.path, 0, "the ids of the rows could be the row numbers, or a column",
        fmt::format("call the index or the column that holds them `{}` or `{}`, or number "
                    "the rows with {}",
                    input.names[0], input.names[1], format_row_id_option(input, 0, "@row")));
  }
  const int row_axis = find_row_axis(model, input, ids);
  const int named_axis = axis_called(model, input, header.names[ids]);
  if (has_derived_ids && named_axis != row_axis) {
    fail_usage(fmt::format("--wide-rows {}={}: --columns gives the rows' ids to `{}`", table.name,
                           file.wide_rows, table.columns[named_axis].name));
  }
  if (named_axis < 0) check_unnamed_ids(table, input, row_axis);
  input.report.file.wide_rows = table.columns[row_axis].name;
  input.heading_column = 1 - row_axis;
  input.fields.assign(3, -1);
  input.fields[row_axis] = ids;
  find_cells(input, has_derived_ids ? input.derived_columns[0].part_fields : std::vector{ids});
  check_count_headings(table, input);
  check_outer_cells(input, table.columns.size() == 3 && table.columns[2].type.kind == Kind::Member);
}

}  // namespace gtm
