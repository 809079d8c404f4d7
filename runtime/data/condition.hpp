// A condition of --where, and its test of one cell.
#pragma once

#include "runtime/data/cells.hpp"
#include "runtime/data/missing.hpp"

namespace gtm {

class Condition {
 public:
  /// Throws UsageError unless `text` is COLUMN, an operator, and values.
  explicit Condition(std::string text);

  /// As written, perhaps with a table or plate and a dot in front.
  [[nodiscard]] const std::string& column() const { return column_; }
  /// The option, for messages.
  [[nodiscard]] std::string shown() const;

  /// A column that it is tested on.
  struct Subject {
    std::string file;
    CellReader numbers;
    MissingValues missing;
    TextMap<bool> answers;
  };
  bool holds(Subject& subject, std::string_view cell, std::int64_t line) {
    return subject.answers.find_or(cell, [&] { return decide(subject, cell, line); });
  }

  /// Throws UsageError for a value that no cell had, or if no cell passed.
  void check_matched() const;

 private:
  enum class Test : std::uint8_t { In, NotIn, Less, AtMost, Greater, AtLeast };
  bool decide(Subject& subject, std::string_view cell, std::int64_t line);
  bool is_listed(std::string_view cell);
  bool is_in_range(Subject& subject, std::string_view cell, std::int64_t line) const;

  std::string text_;
  std::string column_;
  Test test_ = Test::In;
  std::vector<std::string> values_;
  std::vector<std::string> keys_;
  std::vector<bool> was_met_;
  /// Of a comparison: a number, or a year and then perhaps a month and a day.
  std::vector<double> bound_;
  std::vector<std::string> cells_met_;
  bool has_held_ = false;
};

}  // namespace gtm
