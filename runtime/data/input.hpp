// A file that is open, with its columns matched to those of a table or to a plate's labels.
#pragma once

#include "runtime/data/condition.hpp"
#include "runtime/data/load.hpp"
#include "runtime/data/recoding.hpp"
#include "runtime/data/sheet.hpp"

namespace gtm {

struct Input {
  /// A condition on one of the file's columns.
  struct Filter {
    Condition* condition;
    int field;
    Condition::Subject subject;
  };

  /// A column that --columns makes: `@row`, which has no parts, or `a+b`.
  struct DerivedColumn {
    std::vector<int> part_fields;
  };

  /// Reads the header that has the columns `names`, and appends those of them that are derived.
  /// Gives the first name, or part of one, that the file lacks.
  std::optional<std::string> read_header(const std::vector<std::string>& column_names);
  /// Appends a column to `header` if `name` is derived from columns that it has.
  bool add_derived_column(const std::string& name);
  /// Null for a column of the file itself.
  [[nodiscard]] const DerivedColumn* find_derived_column(int field) const;
  /// Whether `field` is `@row`.
  [[nodiscard]] bool is_row_number(int field) const;

  /// Whether a row meets every filter. Each sees every row, so that it knows the values there are.
  bool keeps(const Record& record) {
    bool is_kept = true;
    for (auto& [condition, field, subject] : filters) {
      is_kept = condition->holds(subject, record.field(field), record.line) && is_kept;
    }
    return is_kept;
  }
  /// The names in the header that are not headings of cells, and then those of `names`.
  [[nodiscard]] std::vector<std::string> column_names() const;
  [[nodiscard]] const TableFile& file() const { return report.file; }

  LoadReport report;
  /// Its table or, for labels, its plate.
  int target = 0;
  std::unique_ptr<Sheet> sheet;
  Header header;
  /// For each column of the table and then any count, its place in the file, or -1 for the headings
  /// and cells of a matrix. For labels: the ids, and then each label.
  std::vector<int> fields;
  /// What the user calls each of those.
  std::vector<std::string> names;
  /// For labels: the columns that were read and are not stored. They leave `fields` and `names`.
  std::vector<std::string> omitted_names;
  /// Of a matrix: the places of its cells, and the table's column that its headings fill.
  std::vector<int> cell_fields;
  int heading_column = 0;
  std::vector<Filter> filters;
  /// Whether a filter reads a column that the model does not, and so picks what rows are about.
  bool chooses_subjects = false;

  /// The file's own options, completed from those for all files.
  FileOptions options;
  /// They are the last columns of `header`.
  std::vector<DerivedColumn> derived_columns;
  /// A column of weights whose 0 says that a row is absent, or -1.
  int presence_field = -1;
  /// Of a matrix: a column that says how many members each row stands for, or -1.
  int multiplicity_field = -1;
  /// The table's columns that only refer to the words of other tables, as seed words do.
  std::vector<int> reference_columns;
  /// The table's column whose ids are mere positions, or -1.
  int position_column = -1;
  /// For --recode: those of whole fields, and of what is no field.
  std::map<int, Recoder> field_recoders;
  Recoder word_recoder;
  Recoder heading_recoder;
  Recoder cell_recoder;
};

/// Fills in `header`, `fields` and `names`, or says what is wrong with the columns.
void match_columns(const Model& model, Input& input);
void match_matrix(const Model& model, Input& input);
/// A --columns option that takes the ids of a matrix's rows from the column `id_name`.
std::string format_row_id_option(const Input& input, int row_axis, const std::string& id_name);
/// `tables` are the inputs of the tables, already matched.
void match_labels(const Model& model, std::span<const Input> tables, Input& input);

/// Throws UserError if the first rows below the header continue it, and --skip-rows is not given.
void check_extra_header_rows(const Model& model, const Reading& reading, const Input& input);

/// Gives `input`, whose columns are matched, its recoders.
void bind_recoders(const Model& model, Recoding& recoding, Input& input);

/// Visits the rows with --skip-rows and --recode applied, and with the derived columns.
void for_each_record(Input& input, const Reading& reading, const Sheet::Visit& visit);

/// What people call a column of counts or weights.
const std::vector<std::string>& get_count_names();

/// The place of the one column that has this name, or else a UserError.
int only_column(const Input& input, const std::string& name);

}  // namespace gtm
