#include "runtime/data/header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/numbers.hpp"
#include "runtime/data/unicode.hpp"
#include "runtime/data/words.hpp"

namespace gtm {
namespace {

/// Titles and notes above a header are short.
constexpr int max_lines_above = 100;

std::int64_t filled(const Header& header) {
  return std::ssize(header.names) - std::ranges::count(header.names, "");
}

bool is_comment(std::string_view line) {
  line = trimmed(line);
  return line.empty() || line.starts_with('#') || line.starts_with('%');
}

/// Excel takes a first line such as `sep=;` for the name of the separator.
std::string_view find_declared_separator(std::string_view text) {
  std::string_view first = take_line(text);
  if (first.starts_with('"')) first = first.substr(1, first.size() - 2);
  return first.size() == 5 && first.starts_with("sep=") ? first.substr(4) : "";
}

/// Removes the first record from `text`, and gives its number of lines. If its quotes are
/// malformed it is one line, so that a stray quote in a title does not hide the header.
int take_record(std::string_view& text, char separator, std::vector<std::string>& fields) {
  const auto parse = [&](std::string_view record_text) {
    fields.clear();
    int record_count = 0;
    const auto malformed_line = read_records(record_text, {separator}, [&](const Record& record) {
      for (const std::string_view field : record.fields) fields.emplace_back(trimmed(field));
      ++record_count;
      return true;
    });
    return !malformed_line && record_count == 1;
  };
  std::string_view rest = text;
  std::int64_t quote_count = 0;
  int line_count = 0;
  do {
    quote_count += std::ranges::count(take_line(rest), '"');
  } while (++line_count < max_lines_above && quote_count % 2 != 0 && !rest.empty());
  if (line_count > 1 && parse(text.substr(0, text.size() - rest.size()))) {
    text = rest;
    return line_count;
  }
  parse(take_line(text));
  return 1;
}

/// Visits each of the first records that is not blank, as a header, until `visit` returns false.
void for_each_candidate(std::string_view text, char separator,
                        const std::function<bool(const Header&)>& visit) {
  std::string_view rest = text;
  for (int line = 1; line <= max_lines_above && !rest.empty();) {
    Header header{separator, line, text.size() - rest.size()};
    line += take_record(rest, separator, header.names);
    if (separator == ' ') std::erase(header.names, "");
    if (filled(header) > 0 && !visit(header)) return;
  }
}

/// The most common number of fields in the first records.
std::size_t find_modal_width(std::string_view text, char separator) {
  std::map<std::size_t, int> record_counts;
  for_each_candidate(text, separator, [&](const Header& record) {
    ++record_counts[record.names.size()];
    return true;
  });
  if (record_counts.empty()) return 0;
  const auto by_count = [](const auto& each) { return std::pair(each.second, each.first); };
  return std::ranges::max_element(record_counts, {}, by_count)->first;
}

char find_separator_of_rows(const std::string& path, std::string_view rows,
                            std::size_t column_count) {
  std::string separators = "\t,;|";
  std::erase_if(separators, [&](char separator) { return find_modal_width(rows, separator) < 2; });
  if (separators.size() > 1 && separators[0] != '\t') {
    fail_in_file(
        path, 0,
        fmt::format("either `{}` or `{}` could separate the columns", separators[0], separators[1]),
        fmt::format("add a first line that says which, such as sep={}", separators[1]));
  }
  return !separators.empty() ? separators[0] : column_count > 1 ? ' ' : ',';
}

std::optional<Header> first_with_names(std::string_view text, std::string_view separators,
                                       const std::vector<std::string>& wanted) {
  std::optional<Header> best;
  for (const char separator : separators) {
    for_each_candidate(text, separator, [&](const Header& header) {
      if (best && header.line > best->line) return false;
      const auto is_there = [&](const std::string& name) {
        return name.empty() || !header.find(name).empty();
      };
      if (!std::ranges::all_of(wanted, is_there)) return true;
      if (!best || header.line < best->line || filled(header) > filled(*best)) best = header;
      return false;
    });
  }
  return best;
}

/// The first line that is as full as the lines below it, with the separator that most of them fit.
Header most_like_a_header(std::string_view text, std::string_view separators, int first_line,
                          bool may_be_short) {
  Header best;
  std::tuple<bool, std::int64_t, std::size_t> best_merit{false, 0, 0};
  for (const char separator : separators) {
    std::vector<Header> lines;
    std::map<std::size_t, std::int64_t> lines_of_width;
    for_each_candidate(text, separator, [&](const Header& header) {
      if (header.line >= first_line) ++lines_of_width[lines.emplace_back(header).names.size()];
      return true;
    });
    if (lines.empty()) continue;
    const auto [width, count] = *std::ranges::max_element(
        lines_of_width, {}, [](const auto& each) { return std::pair(each.second, each.first); });
    std::int64_t most_filled = 0;
    for (const Header& line : lines) {
      if (line.names.size() == width) most_filled = std::max(most_filled, filled(line));
    }
    // A column of row names has no name, and may have no field.
    const Header& header = *std::ranges::find_if(lines, [&](const Header& line) {
      const bool is_unnamed =
          line.names[0].empty() ||
          (may_be_short && line.names.size() + 1 == width && width > 2 && &line != &lines.back() &&
           (&line)[1].line == line.line + 1 && !(&line)[1].names[0].empty());
      return line.names.size() <= width && filled(line) + (is_unnamed ? 1 : 0) >= most_filled;
    });
    // Decimal commas can fit as well as the semicolons between them, which come later.
    const std::tuple merit(width > 1, count, width);
    if (best.names.empty() || (width > 1 && merit >= best_merit)) {
      std::tie(best, best_merit) = std::tie(header, merit);
    }
  }
  return best;
}

/// Columns that are aligned by spaces have empty fields between them.
Record remove_padding(const Record& record, const Header& header,
                      std::vector<std::string_view>& buffer) {
  if (header.separator != ' ' || record.fields.size() == header.names.size()) return record;
  buffer.clear();
  std::ranges::remove_copy(record.fields, std::back_inserter(buffer), "");
  return {record.line, buffer};
}

void take_sample(std::string_view text, Header& header) {
  constexpr std::size_t max_bytes = 1 << 18;
  const bool is_cut = text.size() - header.offset > max_bytes;
  std::vector<std::string_view> buffer;
  read_records(text.substr(header.offset, max_bytes), {header.separator}, [&](const Record& row) {
    if (row.line > 1 || header.is_numbered) {
      header.add_sample_row(
          remove_padding({row.line + header.line - 1, row.fields}, header, buffer));
    }
    return header.sample.size() < Header::sample_rows;
  });
  if (is_cut && header.sample.size() > 1) {
    header.sample.pop_back();
    header.sample_lines.pop_back();
  }
}

/// R's write.table leaves the header one field short. Rows that are too long for another reason
/// must not pass for that, so outside a matrix the names must be quoted or numbers, as R's are.
bool lacks_name_for_row_names(std::string_view text, const Header& header, bool is_matrix) {
  std::set<std::string_view> row_names;
  bool are_numbers = true;
  bool uses_last_field = false;
  for (const std::vector<std::string>& row : header.sample) {
    if (row.size() != header.names.size() + 1 || !row_names.insert(row[0]).second) return false;
    are_numbers = are_numbers && has_only_digits(row[0]);
    uses_last_field = uses_last_field || !row.back().empty();
  }
  std::string_view rest = text.substr(header.offset);
  take_line(rest);
  const bool is_quoted = rest.starts_with('"') && text[header.offset] == '"';
  const bool is_prose = header.separator == ',' && take_line(rest).find(", ") != std::string::npos;
  return uses_last_field && (is_matrix || is_quoted || (are_numbers && !is_prose));
}

/// A RecordReader over the file from its header on, which is line 1. It uses the file up.
std::optional<std::int64_t> read_from_header(TextFile& file, const Header& header,
                                             RecordReader::Visit visit) {
  RecordReader reader({header.separator}, std::move(visit));
  file.drop(header.offset);
  // Between tabs, quotes are taken as quoting only if all of them can be.
  bool is_settled = header.separator != '\t';
  do {
    if (!is_settled && file.held().find('"') != std::string_view::npos) {
      file.read_all();
      const auto malformed = read_records(file.held(), {'\t'}, [](const Record&) { return true; });
      reader.set_dialect({'\t', !malformed});
      is_settled = true;
    }
    if (!reader.read(file.held())) break;
    file.drop(file.held().size());
  } while (file.read_more());
  return reader.finish();
}

void check_shape(const Record& record, const Header& header, const std::string& path) {
  const auto are_empty_from = [](const auto& fields, std::size_t first) {
    return first >= fields.size() ||
           std::ranges::all_of(std::span(fields).subspan(first),
                               [](const auto& field) { return field.empty(); });
  };
  const std::size_t width = header.names.size();
  if (record.fields.size() != width && (!are_empty_from(record.fields, width) ||
                                        !are_empty_from(header.names, record.fields.size()))) {
    fail_in_file(
        path, record.line,
        fmt::format("this row has {}, and {} {}", counted(std::ssize(record.fields), "field"),
                    header.is_numbered ? "most rows have"
                                       : fmt::format("the header on line {} has", header.line),
                    width),
        record.fields.size() > width ? "a field that holds the separator needs quotes around it"
                                     : "give every row a field for each column");
  }
  if (width > 1 && std::ranges::equal(record.fields, header.names) && !header.is_numbered) {
    fail_in_file(path, record.line, "the header stands here again, as if two files were joined",
                 "remove this line");
  }
}

}  // namespace

std::vector<int> Header::find(std::string_view name) const {
  std::vector<int> exact;
  std::vector<int> alike;
  if (name.empty()) return !names.empty() && names[0].empty() ? std::vector{0} : exact;
  // Folding a phrase also turns a line break in a name into a space.
  const std::string wanted = fold_phrase(name);
  for (int i = 0; i < std::ssize(names); ++i) {
    if (names[i] == name) exact.push_back(i);
    if (fold_phrase(names[i]) == wanted) alike.push_back(i);
  }
  return exact.empty() ? alike : exact;
}

Header find_header(TextFile& file, const std::vector<std::string>& wanted) {
  file.read_lines(max_lines_above);
  const std::string_view text = file.held();
  const std::string_view declared = find_declared_separator(text);
  const bool is_declared = !declared.empty();
  const std::string_view separators = is_declared ? declared : ",\t;|";
  std::optional<Header> header;
  if (!wanted.empty()) header = first_with_names(text, separators, wanted);
  // R's write.table parts fields by spaces, but so does a title.
  if (!header && wanted.size() > 1) {
    header = first_with_names(text, " ", wanted);
    for (std::string_view above = text.substr(0, header ? header->offset : 0); !above.empty();) {
      if (!is_comment(take_line(above))) header.reset();
    }
  }
  if (!header) header = most_like_a_header(text, separators, is_declared ? 2 : 1, wanted.empty());
  if (header->names.empty()) return *header;
  take_sample(text, *header);
  if (lacks_name_for_row_names(text, *header, wanted.empty())) {
    header->names.insert(header->names.begin(), "");
  }
  return *header;
}

bool starts_with_numbers(std::string_view text) {
  std::string_view line;
  while (!text.empty() && is_comment(line)) line = take_line(text);
  return line.find_first_not_of("0123456789.- \t,;|") == std::string_view::npos;
}

Header make_numbered_header(TextFile& file, std::size_t column_count) {
  file.read_lines(1);
  const std::string declared(find_declared_separator(file.held()));
  Header header{.line = 1, .is_numbered = true};
  for (;; ++header.line) {
    file.read_lines(header.line + max_lines_above);
    std::string_view rest = file.held().substr(header.offset);
    if (rest.empty()) break;
    if (!is_comment(take_line(rest)) && (header.line > 1 || declared.empty())) break;
    header.offset = file.held().size() - rest.size();
  }
  const std::string_view rows = file.held().substr(header.offset);
  header.separator =
      declared.empty() ? find_separator_of_rows(file.path(), rows, column_count) : declared[0];
  const std::size_t width = rows.empty() ? column_count : find_modal_width(rows, header.separator);
  for (std::size_t i = 1; i <= width; ++i) header.names.push_back(std::to_string(i));
  take_sample(file.held(), header);
  return header;
}

void for_each_row(TextFile& file, const Header& header,
                  const std::function<void(const Record&)>& visit) {
  const std::string& path = file.path();
  std::vector<std::string_view> buffer;
  const auto malformed = read_from_header(file, header, [&](const Record& record) {
    if (record.line == 1 && !header.is_numbered) return true;
    Record row{record.line + header.line - 1, record.fields};
    if (header.separator == ' ') row = remove_padding(row, header, buffer);
    check_shape(row, header, path);
    visit(row);
    return true;
  });
  if (!malformed) return;
  fail_in_file(path, *malformed + header.line - 1,
               "a quote in this row is out of place, or never closed",
               "put quotes around the whole field, and double each quote inside it");
}

}  // namespace gtm
