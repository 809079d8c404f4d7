#include "runtime/data/draft.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/data/roles.hpp"

namespace gtm {
namespace {

using Numbering = std::vector<std::int32_t>;

/// `numbers` gives each member its new number, or -1.
void apply(Draft& draft, int plate, const Numbering& numbers) {
  std::vector<std::string> labels(numbers.size() - std::ranges::count(numbers, -1));
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i] >= 0) labels[numbers[i]] = std::move(draft.labels[plate][i]);
  }
  draft.labels[plate] = std::move(labels);
  for (int id = 0; id < std::ssize(draft.tables); ++id) {
    DraftTable& table = draft.tables[id];
    for (const int column : draft.columns_of(id, plate)) {
      for (std::int32_t& code : table.rows.columns[column].codes) code = numbers[code];
      for (auto& [row, codes] : table.blanks) {
        if (column < std::ssize(codes) && codes[column] >= 0) {
          codes[column] = numbers[codes[column]];
        }
      }
    }
  }
}

}  // namespace

std::vector<int> Draft::columns_of(int table, int plate) const {
  std::vector<int> found;
  const std::vector<Column>& columns = model.tables[table].columns;
  for (int i = 0; i < std::ssize(columns); ++i) {
    if (columns[i].type == Type{Kind::Member, plate} && !tables[table].patterns.contains(i)) {
      found.push_back(i);
    }
  }
  return found;
}

bool Draft::has_words(int table) const {
  const Table& declared = model.tables[table];
  const Input* input = tables[table].input;
  return input != nullptr && input->reference_columns.empty() &&
         (holds_words(model, declared) ||
          (input->file().has_text() && declared.columns.size() > 1 &&
           declared.columns[0].type.kind == Kind::Member));
}

Marks Draft::members_in(int table, int column) const {
  Marks found(labels[model.tables[table].columns[column].type.of].size());
  for (const std::int32_t code : tables[table].rows.columns[column].codes) found[code] = true;
  for (const auto& [row, codes] : tables[table].blanks) {
    if (column < std::ssize(codes)) found[codes[column]] = true;
  }
  return found;
}

std::int64_t Draft::drop_rows(int table, const std::vector<int>& columns, const Marks& marked) {
  if (columns.empty()) return 0;
  auto& [rows, blanks, lost_keys, input, patterns] = tables[table];
  std::erase_if(blanks, [&](const DraftTable::Blank& blank) {
    return std::ranges::any_of(
        columns, [&](int i) { return i < std::ssize(blank.codes) && marked[blank.codes[i]]; });
  });
  const int looked_up = lookup_column(model, table);
  Lines lines;
  std::int64_t kept = 0;
  auto blank = blanks.begin();
  for (std::int64_t row = 0; row < rows.count; ++row) {
    for (; blank != blanks.end() && blank->row == row; ++blank) blank->row = kept;
    if (std::ranges::any_of(columns, [&](int i) { return marked[rows.columns[i].codes[row]]; })) {
      if (looked_up >= 0) lost_keys.push_back(rows.columns[looked_up].codes[row]);
      continue;
    }
    for (auto& [codes, numbers] : rows.columns) {
      codes.empty() ? void(numbers[kept] = numbers[row]) : void(codes[kept] = codes[row]);
    }
    lines.append(rows.lines.at(row));
    ++kept;
  }
  for (; blank != blanks.end(); ++blank) blank->row = kept;
  for (auto& [codes, numbers] : rows.columns) {
    codes.empty() ? numbers.resize(kept) : codes.resize(kept);
  }
  rows.lines = std::move(lines);
  return std::exchange(rows.count, kept) - kept;
}

void Draft::renumber() {
  for (int plate = 0; plate < std::ssize(labels); ++plate) {
    if (labels[plate].empty()) continue;
    Numbering numbers(labels[plate].size(), -1);
    std::int32_t next = known[plate];
    std::iota(numbers.begin(), numbers.begin() + next, 0);
    const auto meet = [&](std::int32_t code) {
      if (numbers[code] < 0) numbers[code] = next++;
    };
    for (int id = 0; id < std::ssize(tables); ++id) {
      const std::vector<int> columns = columns_of(id, plate);
      const DraftTable& table = tables[id];
      auto blank = table.blanks.begin();
      for (std::int64_t row = 0; row <= table.rows.count && !columns.empty(); ++row) {
        for (; blank != table.blanks.end() && blank->row == row; ++blank) {
          for (const int i : columns) {
            if (i < std::ssize(blank->codes)) meet(blank->codes[i]);
          }
        }
        for (const int i : columns) {
          if (row < table.rows.count) meet(table.rows.columns[i].codes[row]);
        }
      }
    }
    apply(*this, plate, numbers);
  }
}

void Draft::forget(int plate, const Marks& marked) {
  Numbering numbers;
  std::int32_t next = 0;
  for (const bool is_marked : marked) numbers.push_back(is_marked ? -1 : next++);
  apply(*this, plate, numbers);
}

}  // namespace gtm
