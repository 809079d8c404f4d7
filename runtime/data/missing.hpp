// Which cells are missing: the empty ones, and those that --missing names.
#pragma once

#include <array>

#include "runtime/data/reading.hpp"

namespace gtm {

/// What R, pandas, spreadsheets and databases write for a missing value.
bool is_missing_marker(std::string_view text);

/// Throws UsageError if --missing or --not-missing names a column that is not among these.
void check_missing_columns(const Reading& reading, const std::vector<std::string>& columns);

/// The missing values of one column.
class MissingValues {
 public:
  /// Notes are columns that the model does not read.
  enum class Holds : std::uint8_t { Ids, Labels, Numbers, Notes };

  /// `names` are those that the column goes by, the one for messages first. A table in memory has a
  /// missing value of its own, so it `has_markers` such as `NA` only where an option says so.
  MissingValues(const Reading& reading, std::string file, const std::vector<std::string>& names,
                Holds holds, bool has_markers = true);

  /// Throws UserError for a cell that could be a label as well.
  [[nodiscard]] bool has(std::string_view cell, std::int64_t line) const {
    return cell.empty() || (may_start_[static_cast<unsigned char>(cell[0])] && decide(cell, line));
  }

 private:
  enum class Verdict : std::uint8_t { Missing, Present, Ambiguous };
  [[nodiscard]] bool decide(std::string_view cell, std::int64_t line) const;

  std::string file_;
  std::string column_;
  Holds holds_;
  /// The first that matches counts.
  std::vector<std::pair<std::string, Verdict>> verdicts_;
  std::array<bool, 256> may_start_{};
};

}  // namespace gtm
