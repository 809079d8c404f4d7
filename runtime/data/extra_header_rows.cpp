// Finds the rows of questions, units or the like that exports put between a header and its data.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/input.hpp"
#include "runtime/data/numbers.hpp"
#include "runtime/data/spelling.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

using Strings = std::vector<std::string>;

constexpr std::size_t max_extra_row_count = 3;

std::string remove_punctuation(std::string_view text) {
  std::string letters = folded(text);
  std::erase_if(letters, [](unsigned char byte) { return byte < 0x80 && std::isalnum(byte) == 0; });
  return letters;
}

/// Whether a row spells out the header's names, as `Response ID` does `ResponseId`.
bool restates_names(const Strings& row, const Strings& names) {
  for (std::size_t i = 0; i < std::min(row.size(), names.size()); ++i) {
    const std::string letters = remove_punctuation(names[i]);
    if (!has_only_digits(letters) && remove_punctuation(row[i]) == letters &&
        folded(trimmed(row[i])) != folded(names[i])) {
      return true;
    }
  }
  return false;
}

bool holds_only_objects(const Strings& row) {
  return row.size() > 1 &&
         std::ranges::all_of(row, [](const std::string& cell) { return cell.starts_with("{\""); });
}

/// The leading rows of a matrix that hold text of their own, where the others share a few values.
std::size_t count_unlike_rows(const Model& model, const Reading& reading, const Input& input) {
  const std::vector<Column>& columns = model.tables[input.target].columns;
  const bool has_numbers = columns.size() == 2 || columns[2].type.is_number();
  const MissingValues missing(reading, input.file().path, {input.names[2], columns.back().name},
                              MissingValues::Holds::Numbers);
  const std::string any_number = "0";
  std::vector<Strings> rows;
  for (const Strings& sample_row : input.header.sample) {
    Strings& values = rows.emplace_back();
    for (const int field : input.cell_fields) {
      const std::string_view cell =
          field < std::ssize(sample_row) ? trimmed(sample_row[field]) : "";
      if (is_missing_marker(cell) || missing.has(cell, 0)) continue;
      values.push_back(looks_like_number(cell) ? any_number : spelling_key(cell));
    }
  }
  for (std::size_t count = max_extra_row_count; count > 0; --count) {
    if (rows.size() < count + 2) continue;
    std::set<std::string_view> data_values;
    std::size_t cell_count = 0;
    for (const Strings& row : std::span(rows).subspan(count)) {
      data_values.insert(row.begin(), row.end());
      cell_count += row.size();
    }
    const auto is_unlike = [&](const Strings& row) {
      // Among labels, a row may be the only one with some answer, but seldom with several.
      const std::size_t distinct_count = std::set(row.begin(), row.end()).size();
      return (has_numbers ? distinct_count > 0 && data_values.contains(any_number)
                          : distinct_count > 1 && distinct_count == row.size()) &&
             std::ranges::none_of(row, [&](const std::string& value) {
               return value == any_number || data_values.contains(value);
             });
    };
    if (2 * data_values.size() <= cell_count &&
        std::ranges::all_of(std::span(rows).first(count), is_unlike)) {
      return count;
    }
  }
  return 0;
}

/// A spreadsheet pads a title with empty cells, so that it looks like a row with only an id.
void check_title(const Input& input) {
  const std::vector<Strings>& rows = input.header.sample;
  const std::vector<std::int64_t>& lines = input.header.sample_lines;
  const auto is_title = [](const Strings& row) {
    return row.size() > 1 && std::ranges::count(row, "") + 1 == std::ssize(row) &&
           !looks_like_number(row[0]);
  };
  const auto count = std::ranges::find_if_not(rows, is_title) - rows.begin();
  if (count == 0 || count == std::ssize(rows)) return;
  if (!looks_like_number(rows[count][0]) && lines[count] == lines[count - 1] + 1) return;
  fail_in_file(input.file().path, lines[0], "this line looks like a title, and not like data",
               fmt::format("add --skip-rows {0}={1} if so, or --skip-rows {0}=0 to read every row "
                           "as data",
                           input.file().table, count));
}

}  // namespace

void check_extra_header_rows(const Model& model, const Reading& reading, const Input& input) {
  const Header& header = input.header;
  const TableFile& file = input.file();
  if (file.skipped_row_count || (header.line == 0 && !file.memory)) return;
  if (header.is_numbered) return check_title(input);
  std::size_t count = file.form == TableFile::Form::Wide && input.cell_recoder.is_empty()
                          ? count_unlike_rows(model, reading, input)
                          : 0;
  for (std::size_t i = count; i < std::min(header.sample.size(), max_extra_row_count); ++i) {
    const Strings& row = header.sample[i];
    if (holds_only_objects(row)) count = i + 1;
    if (i == count && restates_names(row, header.names)) count = i + 1;
  }
  if (count == 0) return;
  const std::int64_t first_line = header.sample_lines[0];
  fail_in_file(
      file.path, first_line,
      fmt::format("{} like more of the header, and not like data",
                  count == 1
                      ? fmt::format("line {} looks", first_line)
                      : fmt::format("lines {} {} {} look", first_line, count == 2 ? "and" : "to",
                                    header.sample_lines[count - 1])),
      fmt::format("add --skip-rows {0}={1} if so, or --skip-rows {0}=0 to read every row as data",
                  file.table, count));
}

}  // namespace gtm
