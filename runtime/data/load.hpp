// Reads a model's tables from files.
#pragma once

#include "compiler/model/dataset.hpp"
#include "compiler/model/model.hpp"
#include "runtime/data/label_type.hpp"
#include "runtime/data/reading.hpp"

namespace gtm {

struct LoadReport {
  struct Missing {
    std::string column;
    std::int64_t cells = 0;
    std::int64_t first_line = 0;
  };

  TableFile file;
  std::string sha256;
  std::int64_t header_line = 1;
  std::int64_t file_rows = 0;
  /// The rows of the table or, for labels, the members that they describe.
  std::int64_t rows = 0;
  std::int64_t files_ignored = 0;
  std::int64_t stop_words_dropped = 0;
  /// Punctuation and symbols.
  std::int64_t marks_dropped = 0;
  /// For labels: the members that they have no row for.
  std::int64_t unlisted = 0;
  /// And the ids in their rows that are no member.
  std::int64_t unmatched = 0;
  /// Rows of the file that gave no rows of the table: texts without words, or counts of 0.
  std::int64_t empty_rows = 0;
  /// Rows of the file that were skipped, by their first column with a missing value.
  std::vector<Missing> missing;
  /// Rows of the file that failed --where.
  std::int64_t filtered = 0;
  /// Rows of the table that were dropped with their member, or for --min-df and --max-df.
  std::int64_t carried_over = 0;
  std::int64_t outside_frequency = 0;
  /// Of a text: the stop words that applied.
  std::vector<std::string> stop_words;
  /// A column of counts or weights that was left unread, and what a format's reader assumed.
  std::string unread_count_column;
  std::string assumption;
};

struct Loaded {
  Dataset data;
  /// For each table that has a file, in the model's order, and then for each file of labels.
  std::vector<LoadReport> reports;
  /// Those of the texts that have no options of their own.
  std::vector<std::string> stop_words;
  /// What was read and what was dropped, in lines for the user.
  std::string account;
  LabelTypes label_types;
};

/// Throws UsageError unless each of `files` names a table of its own, or a plate to label, and, if
/// `all`, each table has one.
void check_files(const Model& model, const std::vector<TableFile>& files, bool all);

/// Members in `known` keep their numbers. A table with no file is empty.
Loaded load(const Model& model, const std::vector<TableFile>& files, const Reading& reading,
            const std::vector<std::vector<std::string>>& known = {});

/// Made-up rows, for showing a plan when there are no data.
Dataset placeholder_data(const Model& model);

}  // namespace gtm
