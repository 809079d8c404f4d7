#include "compiler/model/lines.hpp"

#include <algorithm>

namespace gtm {

void Lines::append(std::int64_t line, std::int64_t rows) {
  if (rows == 0) return;
  Run* last = runs_.empty() ? nullptr : &runs_.back();
  if (last != nullptr && rows == 1 && last->first_row + 1 == rows_) {
    last->step = static_cast<std::int32_t>(line - last->first_line);
  } else if (last == nullptr || rows > 1 || last->line_of(rows_) != line) {
    runs_.push_back({static_cast<std::int32_t>(rows_), static_cast<std::int32_t>(line), 0});
  }
  rows_ += rows;
}

std::int64_t Lines::at(std::int64_t row) const {
  return std::prev(std::ranges::upper_bound(runs_, row, {}, &Run::first_row))->line_of(row);
}

}  // namespace gtm
