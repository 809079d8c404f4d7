// Finds a file's separator and header. The model names the columns, so the header is the first
// line that holds them, whatever stands above it.
#pragma once

#include <vector>

#include "runtime/data/csv.hpp"
#include "runtime/data/text_file.hpp"

namespace gtm {

struct Header {
  char separator = ',';
  /// 0 when the names stand on no line.
  std::int64_t line = 0;
  /// Where that line starts in the text.
  std::size_t offset = 0;
  /// None when the file has no rows at all. A column of row names has an empty one.
  std::vector<std::string> names;
  /// The first rows below it, and their lines.
  std::vector<std::vector<std::string>> sample;
  std::vector<std::int64_t> sample_lines;
  /// With --no-header, the names are the columns' numbers, and `line` is that of the first row.
  bool is_numbered = false;
  static constexpr std::size_t sample_rows = 50;

  /// The columns called `name`: those spelt exactly so or, failing that, in any letter case.
  [[nodiscard]] std::vector<int> find(std::string_view name) const;

  void add_sample_row(const Record& record) {
    sample.emplace_back(record.fields.begin(), record.fields.end());
    sample_lines.push_back(record.line);
  }
};

/// If nothing is wanted, or no line holds it all, gives the line that is most like a header.
Header find_header(TextFile& file, const std::vector<std::string>& wanted);

/// Whether the first line that is not a comment holds only numbers.
bool starts_with_numbers(std::string_view text);

/// For a file with no header, which should have `column_count` columns or more.
Header make_numbered_header(TextFile& file, std::size_t column_count);

/// Visits the rows below a header. A malformed one is a UserError.
void for_each_row(TextFile& file, const Header& header,
                  const std::function<void(const Record&)>& visit);

}  // namespace gtm
