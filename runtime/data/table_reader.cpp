// Turns the rows of a file into the rows of a table.
#include <fmt/core.h>

#include <algorithm>

#include "compiler/model/database.hpp"
#include "compiler/plan/process_memory.hpp"
#include "compiler/syntax/errors.hpp"
#include "runtime/data/draft.hpp"
#include "runtime/data/roles.hpp"
#include "runtime/data/row_ids.hpp"
#include "runtime/data/spelling.hpp"
#include "runtime/data/words.hpp"

namespace gtm {
namespace {

template <class Number>
void append(std::vector<Number>& cells, Number value, std::int64_t copies) {
  if (copies == 1) return cells.push_back(value);
  cells.insert(cells.end(), copies, value);
}

class TableReader {
 public:
  TableReader(const Model& model, Input& input, const Reading& reading,
              std::vector<MemberNumbers>& members)
      : table_(model.tables[input.target]),
        input_(input),
        reading_(reading),
        report_(input.report),
        last_(table_.columns.size() - 1),
        has_count_(input.fields.size() > table_.columns.size()),
        is_matrix_(input.file().form == TableFile::Form::Wide),
        looked_up_(lookup_column(model, input.target)),
        has_subjects_(is_from_data(model, table_.columns[0].type)),
        has_one_node_plate_(has_one_node_plate(model, table_)),
        cells_(input.fields.size()),
        repeated_ids_(input, merges_spellings(reading)) {
    std::vector<MemberNumbers*> column_members;
    for (int i = 0; i < std::ssize(input.fields); ++i) {
      const bool is_count = i == std::ssize(table_.columns);
      const Column column = is_count ? Column{"count", int_type} : table_.columns[i];
      const int plate = data_plate(model, column.type);
      column_members.push_back(std::ranges::count(input.reference_columns, i) > 0 ? &patterns_[i]
                               : plate < 0                                        ? nullptr
                                           : &members[plate]);
      using enum MissingValues::Holds;
      const bool is_id = plate >= 0 && (is_id_column(model, table_, i) || (is_matrix_ && i < 2));
      add_reader(model, column, input.names[i], input.fields[i], column_members.back(),
                 plate < 0 ? Numbers
                 : is_id   ? Ids
                           : Labels);
      report_.missing.push_back({input.names[i]});
    }
    // At most one of the two is set, and its reader comes last.
    if (const int field = std::max(input.presence_field, input.multiplicity_field); field >= 0) {
      const std::string& name = input.header.names[field];
      add_reader(model, {name, field == input.presence_field ? real_type : int_type}, name, field,
                 nullptr, MissingValues::Holds::Numbers);
    }
    if (input.file().has_text()) {
      tokeniser_.emplace(
          *column_members[last_],
          TokeniserOptions{report_.stop_words, input.options.split, std::move(input.word_recoder),
                           patterns_.contains(static_cast<int>(last_))});
    }
    for (const int field : input.cell_fields) {
      headings_.emplace_back(input.heading_recoder.recode(input.header.names[field]));
    }
    // In new data, the rows may be new nodes that are by chance as many as the fitted headings.
    const auto is_fitted = [&](const std::string& id) {
      return id.empty() || column_members[0]->is_fitted(id);
    };
    if (is_matrix_ && has_one_node_plate_ &&
        (input.is_row_number(input.fields[1 - input.heading_column]) ||
         !std::ranges::all_of(headings_, is_fitted))) {
      adjacency_rows_.emplace(input, headings_, merges_spellings(reading));
    }
    draft_.input = &input;
    draft_.rows.file = input.file().path;
    draft_.rows.columns.resize(table_.columns.size());
  }

  DraftTable read() && {
    if (has_subjects_ && input_.fields[0] >= 0) {
      input_.sheet->visit_declared_ids(input_.fields[0],
                                       [&](std::string_view id) { add_subject(id, 0); });
    }
    for_each_record(input_, reading_, [&](const Record& record) {
      ++report_.file_rows;
      for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i] = record.field(input_.fields[i]);
      if (adjacency_rows_) get_row_id() = adjacency_rows_->add_row(get_row_id());
      if (!input_.keeps(record)) {
        ++report_.filtered;
        return lose_key();
      }
      if (is_matrix_) return add_matrix_rows(record);
      add(record.line, input_.presence_field < 0 || is_present(record));
    });
    if (adjacency_rows_) adjacency_rows_->check_rows();
    if (tokeniser_) {
      report_.stop_words_dropped = tokeniser_->stop_words_dropped();
      report_.marks_dropped = tokeniser_->marks_dropped();
    }
    check_size();
    if (has_count_) repeat_rows();
    std::erase_if(report_.missing, [](const auto& column) { return column.cells == 0; });
    for (auto& [column, patterns] : patterns_)
      draft_.patterns[column] = std::move(patterns).labels();
    return std::move(draft_);
  }

 private:
  void add_reader(const Model& model, const Column& column, const std::string& name, int field,
                  MemberNumbers* members, MissingValues::Holds holds) {
    const TableFile& file = input_.file();
    readers_.emplace_back(model, column.type, members, file.path, name, input_.header.separator);
    missing_.emplace_back(
        reading_, file.path,
        std::vector{name, column.name, field < 0 ? name : input_.header.names[field]}, holds,
        !file.memory);
  }

  std::string_view& get_row_id() { return cells_[1 - input_.heading_column]; }

  bool is_present(const Record& record) {
    const std::string_view cell = record.field(input_.presence_field);
    if (missing_.back().has(cell, record.line)) return true;
    const double weight = readers_.back().read(cell, record.line);
    if (weight >= 0) return weight > 0;
    fail_in_file(
        input_.file().path, record.line,
        fmt::format("column `{}` holds \"{}\", and the model only asks whether a row exists",
                    input_.header.names[input_.presence_field], trimmed(cell)),
        fmt::format("leave out such rows with --where {}, or ignore the column by naming "
                    "the others with --columns",
                    shell_word(input_.header.names[input_.presence_field] + ">=0")));
  }

  void add_matrix_rows(const Record& record) {
    const std::string_view id = get_row_id();
    if (missing_[1 - input_.heading_column].has(id, record.line)) return add_matrix_row(record);
    repeated_ids_.check_id(id, record.line);
    if (input_.multiplicity_field < 0) return add_matrix_row(record);
    const std::string_view cell = record.field(input_.multiplicity_field);
    const auto count = static_cast<std::int64_t>(readers_.back().read(cell, record.line));
    if (count < 0 || count > max_extent) {
      readers_.back().refuse(cell, record.line, fmt::format("a count from 0 to {}", max_extent));
    }
    // A row takes a small part of the memory of an id.
    require_id_memory(count * (1 + std::ssize(headings_) / 8), input_.file().path);
    for (std::int64_t copy = 1; copy <= count; ++copy) {
      const std::string copy_id = fmt::format("{}#{}", trimmed(id), copy);
      get_row_id() = copy_id;
      add_matrix_row(record);
    }
  }

  void add_matrix_row(const Record& record) {
    for (std::size_t i = 0; i < headings_.size(); ++i) {
      const int field = input_.cell_fields[i];
      cells_[input_.heading_column] = headings_[i];
      cells_[2] = record.field(field);
      if (!input_.cell_recoder.is_empty()) cells_[2] = input_.cell_recoder.recode(cells_[2]);
      if (!input_.header.names[field].empty()) {
        add(record.line);
      } else if (!record.field(field).empty()) {
        fail_in_file(input_.file().path, record.line,
                     fmt::format("column {} holds a cell, and has no heading", field + 1));
      }
    }
  }

  void check_text_id(std::int64_t line) {
    if (last_ == 1 && table_.columns[0].type.is_finite()) {
      const auto member = static_cast<std::int32_t>(readers_[0].read(cells_[0], line));
      repeated_ids_.check_member(member, cells_[0], line);
    } else if (last_ > 0) {
      std::string id = to_quoted(std::string(trimmed(cells_[0])));
      for (std::size_t i = 1; i < last_; ++i)
        id += "," + to_quoted(std::string(trimmed(cells_[i])));
      repeated_ids_.check_id(id, line);
    }
  }

  void lose_key() {
    if (looked_up_ < 0 || cells_[looked_up_].empty()) return;
    draft_.lost_keys.push_back(
        static_cast<std::int32_t>(readers_[looked_up_].read(cells_[looked_up_], 0)));
  }

  /// Adds the rows that `cells_` stand for.
  void add(std::int64_t line, bool is_present = true) {
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      if (missing_[i].has(cells_[i], line)) [[unlikely]] {
        return skip(i, line);
      }
    }
    Rows& rows = draft_.rows;
    std::int64_t copies = is_present ? 1 : 0;
    if (has_count_) {
      copies = static_cast<std::int64_t>(readers_.back().read(cells_.back(), line));
      if (copies < 0) readers_.back().refuse(cells_.back(), line, "a count of 0 or more");
    } else if (tokeniser_) {
      check_text_id(line);
      tokeniser_->split(cells_[last_], rows.columns[last_].codes);
      copies = std::ssize(rows.columns[last_].codes) - rows.count;
    }
    if (copies == 0) {
      ++report_.empty_rows;
      add_blank(line);
      if (has_one_node_plate_ && !is_matrix_ && !tokeniser_) add_subject(cells_[1], line);
      return;
    }
    if (rows.count + copies > max_extent) [[unlikely]] {
      if (first_line_past_limit_ == 0) first_line_past_limit_ = line;
      rows_past_limit_ = std::min(rows_past_limit_ + copies, std::int64_t{1} << 62);
      return;
    }
    // Counted rows are repeated once it is known that they fit.
    if (has_count_) counts_.push_back(static_cast<std::int32_t>(copies));
    const std::int64_t now = has_count_ ? 1 : copies;
    for (std::size_t i = 0; i < last_ + (tokeniser_ ? 0 : 1); ++i) {
      const double value = readers_[i].read(cells_[i], line);
      if (table_.columns[i].type.is_finite()) {
        append(rows.columns[i].codes, static_cast<std::int32_t>(value), now);
      } else {
        append(rows.columns[i].numbers, value, now);
      }
    }
    rows.lines.append(line, copies);
    rows.count += copies;
  }

  void check_size() const {
    const std::int64_t rows = draft_.rows.count + rows_past_limit_;
    const std::string size = fmt::format("`{}` would have {}", table_.name, counted(rows, "row"));
    if (rows_past_limit_ > 0) {
      fail_in_file(
          input_.file().path, first_line_past_limit_, size,
          fmt::format("the limit is {}, which this line passes", counted(max_extent, "row")));
    }
    double bytes = 0;
    for (const auto& [name, type] : table_.columns) {
      bytes +=
          static_cast<double>(rows * (type.is_finite() ? sizeof(std::int32_t) : sizeof(double)));
    }
    // A sampler needs at least as much again.
    if (!has_count_) return;
    if (const double available = get_memory_budget().get_available(); 2 * bytes > available) {
      fail_in_file(input_.file().path, 0,
                   fmt::format("{}, which take {}, and the memory limit leaves {} for them and "
                               "the sampler",
                               size, format_bytes(bytes), format_bytes(std::max(available, 0.0))));
    }
  }

  void repeat_rows() {
    const auto repeat = [&](auto& cells) {
      if (cells.empty()) return;
      std::remove_reference_t<decltype(cells)> all(draft_.rows.count);
      auto end = all.begin();
      for (std::size_t i = 0; i < cells.size(); ++i) end = std::fill_n(end, counts_[i], cells[i]);
      cells = std::move(all);
    };
    for (Cells& column : draft_.rows.columns) {
      repeat(column.codes);
      repeat(column.numbers);
    }
  }

  void skip(std::size_t column, std::int64_t line) {
    if (tokeniser_ && column == last_) {
      ++report_.empty_rows;
    } else if (report_.missing[column].cells++ == 0) {
      report_.missing[column].first_line = line;
    }
    // A row of units or of dashes would otherwise pass for a document with no words.
    if (has_count_ && column == last_ && !missing_.back().has(cells_.back(), line)) {
      readers_.back().read(cells_.back(), line);
    }
    // A document whose word is missing has no word there, and is a document all the same.
    if (column >= last_ && (tokeniser_ || table_.key.empty())) return add_blank(line);
    // So is an item with no usable row, unless the model needs to look one up for it.
    if (column > 0 && has_subjects_ && looked_up_ < 0) add_subject(cells_[0], line);
    lose_key();
  }

  /// Makes `id` a member of the first column's plate, whether or not a row has it.
  void add_subject(std::string_view id, std::int64_t line) {
    const auto member = static_cast<std::int32_t>(readers_[0].read(id, line));
    // A sparse matrix has millions of blanks, and the first that names a member says it all.
    if (member >= std::ssize(has_blank_)) has_blank_.resize(2 * std::int64_t{member} + 1);
    if (!has_blank_[member]) draft_.blanks.push_back({draft_.rows.count, {member}});
    has_blank_[member] = true;
  }

  void add_blank(std::int64_t line) {
    if (last_ == 1 && has_subjects_) return add_subject(cells_[0], line);
    codes_.clear();
    for (std::size_t i = 0; i < last_; ++i) {
      const double value = readers_[i].read(cells_[i], line);
      codes_.push_back(table_.columns[i].type.is_finite() ? static_cast<std::int32_t>(value) : 0);
    }
    if (last_ > 0) draft_.blanks.push_back({draft_.rows.count, codes_});
  }

  const Table& table_;
  Input& input_;
  const Reading& reading_;
  LoadReport& report_;
  std::size_t last_;
  bool has_count_;
  bool is_matrix_;
  /// The column that the model looks rows up by, or -1.
  int looked_up_;
  /// Whether the first column's members come from the data.
  bool has_subjects_;
  bool has_one_node_plate_;
  /// These three have an entry for each column of the table, and then for any count.
  std::vector<std::string_view> cells_;
  std::vector<CellReader> readers_;
  std::vector<MissingValues> missing_;
  /// For each of the input's `reference_columns`, its distinct cells.
  std::map<int, MemberNumbers> patterns_;
  std::optional<Tokeniser> tokeniser_;
  /// Of a matrix, for each of the input's `cell_fields`.
  std::vector<std::string> headings_;
  RepeatedIdCheck repeated_ids_;
  std::optional<AdjacencyRows> adjacency_rows_;
  std::vector<std::int32_t> counts_;
  std::int64_t rows_past_limit_ = 0;
  std::int64_t first_line_past_limit_ = 0;
  std::vector<std::int32_t> codes_;
  Marks has_blank_;
  DraftTable draft_;
};

}  // namespace

DraftTable read_table(const Model& model, Input& input, const Reading& reading,
                      std::vector<MemberNumbers>& members) {
  return TableReader(model, input, reading, members).read();
}

}  // namespace gtm
