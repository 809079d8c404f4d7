// Matches the columns of a file to those of a table.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/file_format.hpp"
#include "runtime/data/input.hpp"
#include "runtime/data/numbers.hpp"
#include "runtime/data/roles.hpp"

namespace gtm {
namespace {

using Form = TableFile::Form;
using Strings = std::vector<std::string>;

/// The names that the file's columns have by default.
Strings default_columns(const Table& table, const TableFile& file) {
  Strings names = names_of(table.columns);
  if (file.has_text()) names.back() = "text";
  if (file.form == Form::Counts) names.emplace_back("count");
  return names;
}

/// As many as a message has room for.
std::string first_names(const Header& header) {
  constexpr std::size_t max_length = 400;
  std::string shown;
  for (const std::string& name : header.names) {
    if (shown.size() > max_length) return shown + ", ...";
    shown += (shown.empty() ? "`" : ", `") + name + "`";
  }
  return shown;
}

/// `doc` for `Doc_ID`.
std::string get_name_stem(const std::string& name) {
  std::string stem = folded(name);
  for (const std::string_view suffix : {"id", "name", "s"}) {
    if (!stem.ends_with(suffix)) continue;
    stem.resize(stem.size() - suffix.size());
    return stem.substr(0, stem.find_last_not_of(" _.-") + 1);
  }
  return stem;
}

/// A --columns option with the names that say what they hold, and placeholders for the others.
std::string suggest_columns(const Model& model, const Input& input) {
  const Table& table = model.tables[input.target];
  const Header& header = input.header;
  Strings names = default_columns(table, input.file());
  for (std::size_t i = 0; i < names.size(); ++i) {
    Strings stems = {names[i]};
    const bool is_text = input.file().has_text() && i + 1 == names.size();
    if (i < table.columns.size() && !is_text && is_from_data(model, table.columns[i].type) &&
        std::ranges::count(table.columns, table.columns[i].type, &Column::type) == 1) {
      stems.push_back(model.name_of(table.columns[i].type));
    }
    Strings matches;
    std::ranges::copy_if(header.names, std::back_inserter(matches), [&](const std::string& name) {
      return has_name(stems, name) || has_name(stems, get_name_stem(name));
    });
    if (!header.find(input.names[i]).empty()) matches = {input.names[i]};
    if (matches.size() == 1) {
      names[i] = to_quoted(matches[0]);
    } else {
      std::ranges::transform(names[i], names[i].begin(), [](unsigned char byte) {
        return static_cast<char>(std::toupper(byte));
      });
    }
  }
  return "--columns " + shell_word(fmt::format("{}={}", table.name, fmt::join(names, ",")));
}

std::string advise_on_columns(const Model& model, const Input& input, const std::string& absent) {
  constexpr std::size_t least_matrix_width = 12;
  const Table& table = model.tables[input.target];
  const TableFile& file = input.file();
  const Header& header = input.header;
  const std::string assignment = shell_word(table.name + "=" + file.path);
  if (header.is_numbered) return "with --no-header, the columns are numbered from 1";
  if (file.form == Form::Rows && !header.find("text").empty() && absent == input.names.back()) {
    return "to split the column `text` into words, use --text " + assignment;
  }
  std::string advice =
      fmt::format("name the columns that hold {}, as in {}",
                  fmt::join(default_columns(table, file), ", "), suggest_columns(model, input));
  const auto is_absent = [&](const std::string& name) { return header.find(name).empty(); };
  const bool has_text_column = file.has_text() && !is_absent(input.names.back());
  if (file.has_text() && table.columns.size() == 2 && is_absent(input.names[0])) {
    const std::string text_name = has_text_column ? to_quoted(input.names.back()) : "TEXT";
    advice += "; if each row is a document, number them with --columns " +
              shell_word(fmt::format("{}=@row,{}", table.name, text_name));
  }
  if (header.line == 0 || has_text_column) return advice;
  if (std::ranges::all_of(input.names, is_absent)) {
    advice =
        fmt::format("if that line is data, add --no-header {}; if not, {}", table.name, advice);
  }
  if (file.has_text() && get_extension(file.path) != ".csv") {
    return "if each line is a document, use --lines " + assignment + "; " + advice;
  }
  if (header.names.size() < least_matrix_width) return advice;
  return "if the file is a matrix, use --wide " + assignment + "; " + advice;
}

/// Sets `input.names`. Gives whether the user chose them, for this file or for the fit's.
bool choose_names(Input& input, const Strings& default_names) {
  const TableFile& file = input.file();
  input.names = file.columns;
  if (!input.names.empty()) return true;
  if (!file.other_columns.empty() && !input.read_header(file.other_columns) &&
      input.header.is_numbered != file.other_has_header) {
    input.names = file.other_columns;
    return true;
  }
  input.names = input.sheet->get_own_columns(default_names);
  if (input.names.empty()) input.names = default_names;
  if (file.form != Form::Counts || !input.read_header(input.names)) return false;
  std::vector<Strings> alternatives;
  for (const std::string& count_name : get_count_names()) {
    Strings names = input.names;
    names.back() = count_name;
    if (!input.read_header(names)) alternatives.push_back(names);
  }
  if (alternatives.size() == 1) input.names = alternatives[0];
  return false;
}

/// Whether the first line is a header or data must not be left to chance.
void check_first_line(const Input& input, const Strings& default_names, bool are_names_chosen) {
  const TableFile& file = input.file();
  const Header& header = input.header;
  if (!header.is_numbered) {
    const auto is_number = [](const std::string& name) { return parse_number(name).has_value(); };
    if (header.line == 0 || header.names[0].empty() ||
        !std::ranges::all_of(input.names, is_number)) {
      return;
    }
    fail_in_file(file.path, header.line,
                 "the names of the columns are numbers, so this line could be a header or data",
                 fmt::format("add --no-header {0}, which numbers the columns from 1; if the first "
                             "line is a header, add --skip-rows {0}=1 too",
                             file.table));
  }
  if (header.sample.empty()) return;
  if (std::ranges::equal(header.sample[0], default_names, {}, folded, folded)) {
    fail_in_file(file.path, header.line, "this line is a header",
                 "leave out --no-header " + file.table);
  }
  const auto has_unread_cell = [&](const Strings& row) {
    return row.size() > default_names.size() &&
           std::ranges::any_of(std::span(row).subspan(default_names.size()), &std::string::size);
  };
  if (are_names_chosen || std::ranges::none_of(header.sample, has_unread_cell)) return;
  fail_in_file(
      file.path, header.line,
      fmt::format("the file has {}, and {} are needed", counted(std::ssize(header.names), "column"),
                  default_names.size()),
      fmt::format("give the numbers of those that hold {} with --columns {}=...{}",
                  fmt::join(default_names, ", "), file.table,
                  file.form == Form::Rows ? "; if the last holds counts, use --counts" : ""));
}

/// The first column of counts or weights that nothing reads, or -1.
int find_unread_count_field(const Input& input) {
  const Header& header = input.header;
  for (int field = 0; field < std::ssize(header.names); ++field) {
    const auto is_number = [&](const Strings& row) {
      const std::string_view cell = field < std::ssize(row) ? trimmed(row[field]) : "";
      return looks_like_number(cell) || is_missing_marker(cell);
    };
    if (has_name(get_count_names(), header.names[field]) &&
        std::ranges::count(input.fields, field) == 0 &&
        std::ranges::all_of(header.sample, is_number)) {
      return field;
    }
  }
  return -1;
}

void settle_unread_counts(const Model& model, Input& input, bool are_names_chosen) {
  const TableFile& file = input.file();
  const int field = file.form == Form::Counts ? -1 : find_unread_count_field(input);
  if (field < 0) return;
  const std::string& name = input.header.names[field];
  if (are_names_chosen || file.has_text()) {
    input.report.unread_count_column = name;
    return;
  }
  if (is_read_as_set(model, input.target)) {
    input.presence_field = field;
    return;
  }
  Strings names = input.names;
  std::ranges::transform(names, names.begin(), to_quoted);
  fail_in_file(file.path, input.header.line,
               fmt::format("this file has a column `{}`, which --data would ignore", name),
               fmt::format("use --counts {} to repeat each row that often, or --columns {} to "
                           "ignore it",
                           shell_word(file.table + "=" + file.path),
                           shell_word(fmt::format("{}={}", file.table, fmt::join(names, ",")))));
}

void check_can_hold_text(const Model& model, const Table& table, const TableFile& file) {
  const Type last = table.columns.back().type;
  if (is_from_data(model, last)) return;
  fail(table.span,
       fmt::format("{} fills the last column of `{}` with words, but its type is `{}`",
                   option_for(file.form), table.name, model.name_of(last)),
       "use --data, or make the last column a plate without a size");
}

}  // namespace

const Strings& get_count_names() {
  static const Strings names = {"count", "counts", "n", "freq", "frequency", "weight", "weights"};
  return names;
}

Strings Input::column_names() const {
  Strings all = header.names;
  for (const int field : cell_fields) all[field].clear();
  all.insert(all.end(), names.begin(), names.end());
  std::erase(all, "");
  return all;
}

int only_column(const Input& input, const std::string& name) {
  const std::vector<int> found = input.header.find(name);
  if (found.size() == 1) return found[0];
  fail_in_file(
      input.file().path, input.header.line,
      fmt::format("{} column is called `{}`", found.empty() ? "no" : "more than one", name),
      found.empty() ? suggest(name, input.header.names, "the header has") : "rename all but one");
}

void match_columns(const Model& model, Input& input) {
  const Table& table = model.tables[input.target];
  const TableFile& file = input.file();
  const Strings default_names = default_columns(table, file);
  const bool are_names_chosen = choose_names(input, default_names);
  Strings& selected_names = input.names;
  if (selected_names.size() != default_names.size()) {
    fail_usage(fmt::format("{} {}={} gives {} (`{}`), and {} are needed",
                           file.columns.empty() ? option_for(file.form) : "--columns", table.name,
                           file.columns.empty() ? file.path
                                                : fmt::to_string(fmt::join(selected_names, ",")),
                           counted(std::ssize(selected_names), "column"),
                           fmt::join(selected_names, "`, `"), default_names.size()),
               fmt::format("name the file's columns for {}", fmt::join(default_names, ", ")));
  }
  if (file.has_text()) check_can_hold_text(model, table, file);
  const std::optional<std::string> absent = input.read_header(selected_names);
  const Header& header = input.header;
  if (header.names.empty()) {
    fail_in_file(file.path, 1, "the file has no header",
                 fmt::format("its first line should be {}", fmt::join(selected_names, ",")));
  }
  if (absent) {
    fail_in_file(file.path, header.line,
                 fmt::format("no column is called `{}`; the {} has {}", *absent,
                             header.is_numbered ? "file" : "header", first_names(header)),
                 advise_on_columns(model, input, *absent));
  }
  check_first_line(input, default_names, are_names_chosen);
  for (const std::string& name : selected_names) input.fields.push_back(only_column(input, name));
  settle_unread_counts(model, input, are_names_chosen);
  for (std::size_t i = 0; i < selected_names.size(); ++i) {
    selected_names[i] = selected_names[i].empty() || header.is_numbered
                            ? default_names[i]
                            : header.names[input.fields[i]];
  }
}

}  // namespace gtm
