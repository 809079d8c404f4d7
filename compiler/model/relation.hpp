// The distinct rows that `has` can find in some columns of a table:
// as a sorted list, as an index, and as rows of bits.
#pragma once

#include <algorithm>

#include "compiler/model/database.hpp"

namespace gtm {

class Relation {
 public:
  Relation(const Database& database, const Expr& has);

  /// The row-major position of each among all values of the columns, in order.
  [[nodiscard]] const std::vector<std::int64_t>& positions() const { return positions_; }
  [[nodiscard]] bool contains(std::int64_t position) const {
    return std::ranges::binary_search(positions_, position);
  }

  // These two list one column's values by the row-major position of the others.

  [[nodiscard]] bool can_index(std::size_t column) const;
  [[nodiscard]] const Index& index(std::size_t column) const;

  /// A row of bits takes a whole number of 32-bit words.
  [[nodiscard]] std::int64_t words_in_row(std::size_t column) const;
  [[nodiscard]] bool fits_in_bits(std::size_t column) const;
  [[nodiscard]] const Codes& bits(std::size_t column) const;

 private:
  [[nodiscard]] std::int64_t rows_without(std::size_t column) const;
  /// The position of the other columns, and this column's value.
  [[nodiscard]] std::pair<std::int64_t, std::int32_t> split(std::int64_t position,
                                                            std::size_t column) const;

  std::vector<std::int64_t> extents_;
  std::vector<std::int64_t> positions_;
  mutable std::mutex mutex_;
  mutable std::map<std::size_t, Index> indexes_;
  mutable std::map<std::size_t, Codes> bits_;
};

Exprs other_operands(const Expr& expr, std::size_t left_out);

}  // namespace gtm
