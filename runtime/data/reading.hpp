// What a caller says about its data. Values are spelt as on the command line; see docs/input.md.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gtm {

struct MemoryTable;

/// The settings of `Reading` that one file can have for itself. An empty one is taken from there.
struct FileOptions {
  std::string encoding;
  std::string split;
  /// These two add to those of `Reading`, unless "none" is among them.
  std::vector<std::string> stop_words;
  std::optional<std::vector<std::string>> stop_list;
  std::string min_df;
  std::string max_df;

  [[nodiscard]] bool has_stop_words() const { return !stop_words.empty() || stop_list; }
};

struct TableFile {
  enum class Form : std::uint8_t {
    Rows,    ///< --data
    Text,    ///< --text
    Counts,  ///< --counts
    Wide,    ///< --wide
    Lines,   ///< --lines
    Labels,  ///< --labels, for which `table` is a plate
  };
  std::string table;
  /// With `memory`, only what messages call it.
  std::string path;
  Form form = Form::Rows;
  /// The file's columns, in the table's order; empty to match them by name.
  std::vector<std::string> columns;
  /// Names to use in place of the table's own, if the file has them all. For labels: columns to
  /// store besides the titles and categories.
  std::vector<std::string> other_columns;
  /// Of a matrix: the table's column that its rows stand for, and its first and last cells.
  std::string wide_rows;
  std::string wide_from;
  std::string wide_to;
  /// Stands for `wide_rows` if the header does not say.
  std::string other_wide_rows;
  /// Read in place of a file.
  std::shared_ptr<const MemoryTable> memory;
  FileOptions options;
  bool has_header = true;
  /// Whether the fit's file had one, for `other_columns`.
  bool other_has_header = true;
  /// The rows below the header that are not data. If it is unset, such rows are an error.
  std::optional<int> skipped_row_count;
  /// Whether the rows of texts or of a matrix may repeat an id.
  bool joins_rows = false;

  [[nodiscard]] bool has_text() const { return form == Form::Text || form == Form::Lines; }
};

/// The settings that hold for all files. An empty one has its default.
struct Reading {
  /// Of the files that are not Unicode.
  std::string encoding;
  /// Each is VALUES or COLUMN=VALUES.
  std::vector<std::string> missing;
  std::vector<std::string> not_missing;
  /// "merge" or "keep": what becomes of categories such as `Yes` and `yes`.
  std::string spellings;
  /// Each is a condition, such as `year>=2000`.
  std::vector<std::string> where;
  /// What stands between the phrases of a text.
  std::string split;
  /// "english", "none", or a file of words.
  std::string stop_words;
  /// Further stop words, given as themselves.
  std::optional<std::vector<std::string>> stop_list;
  /// A number of documents, or a share of them.
  std::string min_df;
  std::string max_df;
  /// Further lists, as `stop_words`.
  std::vector<std::string> more_stop_words;
  /// Each is COLUMN=VALUES:REPLACEMENT.
  std::vector<std::string> recode;
};

/// A file's own options, completed from those for all files.
FileOptions resolve_options(FileOptions own, const Reading& reading);

/// "--data", "--text" and so on.
std::string option_for(TableFile::Form form);

/// The items of a list with commas between. Quotes protect a comma, as in CSV.
std::vector<std::string> split_list(std::string_view list);

/// `text` as one word that can be pasted into a shell.
std::string shell_word(std::string_view text);

}  // namespace gtm
