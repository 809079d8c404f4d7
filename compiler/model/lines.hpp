#pragma once

#include <cstdint>
#include <vector>

namespace gtm {

/// The line of a file that each row came from, or 0 for none. Only messages read them, so they are
/// kept as runs: rows on successive lines, or the words of one text.
class Lines {
 public:
  /// Starts with this many rows that have no line.
  explicit Lines(std::int64_t rows = 0) { append(0, rows); }

  void append(std::int64_t line, std::int64_t rows = 1);
  [[nodiscard]] std::int64_t at(std::int64_t row) const;

 private:
  struct Run {
    std::int32_t first_row;
    std::int32_t first_line;
    std::int32_t step;

    [[nodiscard]] std::int64_t line_of(std::int64_t row) const {
      return first_line + step * (row - first_row);
    }
  };
  std::vector<Run> runs_;
  std::int64_t rows_ = 0;
};

}  // namespace gtm
