#include "compiler/model/relation.hpp"

#include <fmt/core.h>

#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

/// Either form then takes at most 64 MB, beside the rows themselves.
constexpr std::int64_t max_words = 1 << 24;

std::int64_t first_new_of(const Database& database, Type type) {
  const auto first = database.first_new().find(type);
  return first == database.first_new().end() ? database.extent(type) : first->second;
}

}  // namespace

Relation::Relation(const Database& database, const Expr& has) {
  const Rows& rows = database.data().tables[has.id()];
  const RowPattern pattern = pattern_of_row(has);
  positions_.resize(rows.count);
  std::vector<bool> is_seen(first_new_of(database, {Kind::Row, has.id()}), true);
  is_seen.resize(rows.count);
  double cells = 1;
  for (std::size_t column = 0; column < pattern.size(); ++column) {
    if (!pattern[column]) continue;
    const Table& table = database.model().tables[has.id()];
    const std::int64_t extent = extents_.emplace_back(database.extent(table.columns[column].type));
    cells *= static_cast<double>(extent);
    if (cells > 0x1p62) {
      fail(table.span,
           fmt::format("`has` would search {:.3g} possible rows of `{}`", cells, table.name),
           "the limit is 4.6e+18; match fewer columns");
    }
    const std::int64_t first_new = first_new_of(database, table.columns[column].type);
    for (std::int64_t row = 0; row < rows.count; ++row) {
      positions_[row] = positions_[row] * extent + rows.columns[column].codes[row];
      if (rows.columns[column].codes[row] >= first_new) is_seen[row] = true;
    }
  }
  for (std::int64_t row = 0; row < rows.count; ++row) {
    if (!is_seen[row]) positions_[row] = -1;
  }
  std::erase(positions_, -1);
  std::ranges::sort(positions_);
  positions_.erase(std::unique(positions_.begin(), positions_.end()), positions_.end());
  positions_.shrink_to_fit();
}

std::int64_t Relation::rows_without(std::size_t column) const {
  std::int64_t rows = 1;
  for (std::size_t i = 0; i < extents_.size(); ++i) rows *= i == column ? 1 : extents_[i];
  return rows;
}

std::pair<std::int64_t, std::int32_t> Relation::split(std::int64_t position,
                                                      std::size_t column) const {
  std::int64_t stride = 1;
  for (std::size_t i = column + 1; i < extents_.size(); ++i) stride *= extents_[i];
  return {position / stride / extents_[column] * stride + position % stride,
          static_cast<std::int32_t>(position / stride % extents_[column])};
}

bool Relation::can_index(std::size_t column) const { return rows_without(column) <= max_words; }

const Index& Relation::index(std::size_t column) const {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = indexes_.try_emplace(column);
  if (is_new) {
    entry->second =
        file_by_key(std::ssize(positions_), std::max<std::int64_t>(rows_without(column), 1),
                    [&](std::int32_t i) { return split(positions_[i], column); });
  }
  return entry->second;
}

std::int64_t Relation::words_in_row(std::size_t column) const { return extents_[column] / 32 + 1; }

bool Relation::fits_in_bits(std::size_t column) const {
  return rows_without(column) <= max_words / words_in_row(column);
}

const Codes& Relation::bits(std::size_t column) const {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = bits_.try_emplace(column);
  Codes& words = entry->second;
  if (!is_new) return words;
  words.resize(std::max<std::int64_t>(rows_without(column), 1) * words_in_row(column));
  for (const std::int64_t position : positions_) {
    const auto [row, value] = split(position, column);
    words[row * words_in_row(column) + value / 32] |= static_cast<std::int32_t>(1U << value % 32);
  }
  return words;
}

Exprs other_operands(const Expr& expr, std::size_t left_out) {
  Exprs others = expr.operands();
  others.erase(others.begin() + static_cast<std::ptrdiff_t>(left_out));
  return others;
}

}  // namespace gtm
