#include "runtime/api/rest_rows.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "runtime/api/saved_run.hpp"
#include "runtime/results/members_in_use.hpp"
#include "runtime/results/result_file.hpp"

namespace gtm {
namespace {

/// One of the plates that a parameter ranges over: a column of ids, and any of labels after it.
struct ValueAxis {
  std::size_t column = 0;
  std::vector<std::string> members;
  std::vector<const Attribute*> attributes;
  /// For each label in the file, its member.
  Codes member_of_code;
};

class RestFiller {
 public:
  RestFiller(const std::filesystem::path& run, const Json& entry, ResultTable& table)
      : saved_(run),
        file_((run / entry.at("file").get<std::string>()).string()),
        table_(table),
        first_(entry.at("index").size() - entry.at("value_columns").get<std::size_t>()) {
    const int id = find_named(saved_.model.parameters, entry.at("name").get<std::string>());
    if (id < 0) fail_damaged();
    has_new_row_ = saved_.model.parameters[id].open_plate >= 0;
    std::size_t column = first_;
    for (const Expr& value : saved_.model.parameters[id].values) {
      add_axis(value.type(), entry.at("index"), column);
    }
    if (column + 1 != table.size()) fail_damaged();
  }

  void fill() {
    const Codes sources = find_sources();
    const auto gather = [&](auto& cells) {
      if (cells.empty()) return;
      std::remove_reference_t<decltype(cells)> all(sources.size());
      std::ranges::transform(sources, all.begin(), [&](std::int32_t row) { return cells[row]; });
      cells = std::move(all);
    };
    for (ResultColumn& column : std::span(table_).first(first_)) {
      gather(column.codes);
      gather(column.numbers);
    }
    gather(table_.back().numbers);
    std::size_t stride = values_;
    for (const ValueAxis& axis : axes_) {
      stride /= axis.members.size();
      list_members(table_[axis.column], axis.members, stride, sources.size());
      for (std::size_t i = 0; i < axis.attributes.size(); ++i) {
        list_members(table_[axis.column + 1 + i], axis.attributes[i]->values, stride,
                     sources.size());
      }
    }
  }

 private:
  [[noreturn]] void fail_damaged() const { fail_damaged_result(file_); }

  void add_axis(Type type, const Json& index, std::size_t& column) {
    const Database& database = *saved_.database;
    ValueAxis& axis = axes_.emplace_back(ValueAxis{column++});
    if (column >= table_.size()) fail_damaged();
    axis.members.resize(value_count(database, type, saved_.state));
    std::unordered_map<std::string_view, std::int32_t> numbers;
    for (std::int32_t i = 0; i < std::ssize(axis.members); ++i) {
      numbers[axis.members[i] = database.label(type, i)] = i;
    }
    for (const std::string& label : table_[axis.column].labels) {
      if (!numbers.contains(label)) fail_damaged();
      axis.member_of_code.push_back(numbers[label]);
    }
    for (const Attribute& attribute : database.data().attributes) {
      if (attribute.plate != type.of || column == index.size()) continue;
      if (index.at(column).at("kind") != "label") continue;
      axis.attributes.push_back(&attribute);
      ++column;
    }
    values_ *= axis.members.size();
  }

  /// The row's place among the cells of its instance, or -1 if it stands for the rest.
  [[nodiscard]] std::int64_t cell_of(std::int32_t row) const {
    std::int64_t cell = 0;
    for (const ValueAxis& axis : axes_) {
      const std::int32_t code = table_[axis.column].codes.at(row);
      if (code < 0) return -1;
      cell = cell * std::ssize(axis.members) + axis.member_of_code[code];
    }
    return cell;
  }

  /// For each row of the full table, the file's row that has its value.
  [[nodiscard]] Codes find_sources() const {
    const auto rows = static_cast<std::int32_t>(table_.back().numbers.size());
    Codes sources;
    for (std::int32_t row = 0; row < rows - (has_new_row_ ? 1 : 0);) {
      sources.resize(sources.size() + values_, -1);
      const std::span<std::int32_t> cells = std::span(sources).last(values_);
      for (std::size_t listed = 0; listed < values_; ++listed) {
        if (row == rows) fail_damaged();
        const std::int64_t cell = cell_of(row++);
        if (cell >= 0) {
          cells[cell] = row - 1;
          continue;
        }
        std::ranges::replace(cells, -1, row - 1);
        break;
      }
      if (std::ranges::count(cells, -1) > 0) fail_damaged();
    }
    if (has_new_row_) sources.push_back(rows - 1);
    return sources;
  }

  void list_members(ResultColumn& column, const std::vector<std::string>& labels,
                    std::size_t stride, std::size_t rows) const {
    column.labels.clear();
    Codes of_instance;
    of_instance.reserve(values_);
    for (const std::string& label : labels) {
      const auto code = static_cast<std::int32_t>(column.labels.size());
      of_instance.insert(of_instance.end(), stride, label.empty() ? -1 : code);
      if (!label.empty()) column.labels.push_back(label);
    }
    column.codes.resize(rows, -1);
    for (std::size_t row = 0; row + of_instance.size() <= rows; row += of_instance.size()) {
      std::ranges::copy(of_instance, column.codes.data() + row);
    }
    if (has_new_row_) column.codes.back() = -1;
  }

  const SavedRun saved_;
  std::string file_;
  ResultTable& table_;
  /// The first column of the axes.
  std::size_t first_;
  std::vector<ValueAxis> axes_;
  std::size_t values_ = 1;
  bool has_new_row_ = false;
};

}  // namespace

void fill_rest_rows(const std::filesystem::path& run, const Json& entry, ResultTable& table) {
  if (entry.value("value_columns", 0) == 0) return;
  const auto listed = std::ssize(table.at(table.size() - 1).numbers);
  const auto cells =
      entry.at("instances").get<std::int64_t>() * entry.at("values").get<std::int64_t>();
  // An instance with one unused cell has as many rows either way.
  const std::size_t first = entry.at("index").size() - entry.at("value_columns").get<std::size_t>();
  const Codes& codes = table.at(first).codes;
  const std::span<const std::int32_t> but_new =
      std::span(codes).first(std::min<std::size_t>(codes.size(), cells));
  if (listed < cells || std::ranges::count(but_new, -1) > 0) RestFiller(run, entry, table).fill();
}

}  // namespace gtm
