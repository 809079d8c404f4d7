// A table that the caller holds in memory, such as a data frame.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "runtime/data/label_type.hpp"

namespace gtm {

/// It is read as the same table would be from a CSV file, except that text needs no guard against
/// spreadsheets and `NA` is a label. Messages count its rows from 1. The arrays are the caller's,
/// and must outlive the call that reads them.
struct MemoryTable {
  struct Text {
    /// For each row, a place in `values`, or -1 for an empty cell.
    std::span<const std::int32_t> codes;
    /// In UTF-8. Their order changes no result, and nor do those that no row uses.
    std::vector<std::string> values;
  };
  /// NaN is an empty cell. As a label, 7.0 is spelt `7`.
  using Numbers = std::span<const double>;

  struct Column {
    std::string name;
    std::variant<Text, Numbers> cells;
    /// What the cells were before they became text or doubles, so that labels can go back to that.
    LabelType type = LabelType::Text;
    /// Whether the cells only number the rows of the caller's container. In `score` and `predict`
    /// they then name new members.
    bool holds_positions = false;
  };
  /// All of one length.
  std::vector<Column> columns;
  /// Of the names of a matrix's columns.
  LabelType heading_type = LabelType::Text;
};

/// The label of a cell of `MemoryTable::Numbers`, for a caller that gives numbers as `Text`.
std::string format_number_label(double number);

struct TableFile;

/// Whether it is in memory and starts with whole numbers that have no name, as a data frame does
/// whether or not its index means anything.
bool has_row_numbers(const TableFile& file);

}  // namespace gtm
