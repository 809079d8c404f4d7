#include "runtime/data/memory_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <deque>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/numbers.hpp"
#include "runtime/data/sheet.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

using Digits = std::array<char, 32>;

/// The shortest text that reads back as `number`; a whole one has no exponent.
std::string_view spell(double number, Digits& digits) {
  if (std::isnan(number)) return {};
  char* const begin = digits.data();
  char* const end = begin + digits.size();
  // It covers every 64-bit integer, whose label must be that of the equal double.
  constexpr double max_without_exponent = 1e20;
  if (number != std::trunc(number) || std::abs(number) >= max_without_exponent) {
    return {begin, std::to_chars(begin, end, number).ptr};
  }
  return {begin, std::abs(number) < max_exact_whole
                     ? std::to_chars(begin, end, static_cast<std::int64_t>(number)).ptr
                     : std::to_chars(begin, end, number, std::chars_format::fixed, 0).ptr};
}

template <class Number>
std::string_view bytes_of(std::span<const Number> array) {
  return {reinterpret_cast<const char*>(array.data()), array.size_bytes()};
}

class MemorySheet : public Sheet {
 public:
  MemorySheet(const std::string& name, const MemoryTable& table) : table_(table) {
    for (const auto& [column, cells, type, holds_positions] : table.columns) {
      const auto* text = std::get_if<MemoryTable::Text>(&cells);
      const std::size_t rows =
          text != nullptr ? text->codes.size() : std::get<MemoryTable::Numbers>(cells).size();
      if (!header_.names.empty() && rows != rows_) {
        fail_usage(fmt::format("{}: column `{}` has {}, and the one before it has {}", name, column,
                               counted(static_cast<std::int64_t>(rows), "cell"), rows_));
      }
      rows_ = rows;
      header_.names.emplace_back(trimmed(column));
      std::vector<std::string_view>& fields = fields_.emplace_back();
      if (text == nullptr) continue;
      if (std::ranges::any_of(text->codes, [&](std::int32_t code) {
            return code < -1 || code >= std::ssize(text->values);
          })) {
        fail_usage(fmt::format("{}: column `{}` has a code that names no value", name, column));
      }
      fields.reserve(text->values.size());
      for (const std::string& value : text->values) {
        check_text(value, name, 0);
        // Readers take a guard off a label such as `'=x`, so it gets another.
        fields.emplace_back(from_field(value) == value ? value
                                                       : guarded_.emplace_back("'" + value));
      }
    }
  }

  Header header(const std::vector<std::string>& /*wanted*/) override {
    Header header = header_;
    visit_rows(std::min(rows_, Header::sample_rows),
               [&](const Record& record) { header.add_sample_row(record); });
    return header;
  }

  void for_each_row(const Header& /*header*/, const Visit& visit) override {
    visit_rows(rows_, visit);
  }

  [[nodiscard]] bool holds_positions(int field) const override {
    return table_.columns[field].holds_positions;
  }

  std::string finish() override {
    Sha256 digest;
    for (const auto& [name, cells, type, holds_positions] : table_.columns) {
      digest.add({name.c_str(), name.size() + 1});
      if (const auto* text = std::get_if<MemoryTable::Text>(&cells)) {
        digest.add(bytes_of(text->codes));
        for (const std::string& value : text->values) digest.add({value.c_str(), value.size() + 1});
      } else {
        digest.add(bytes_of(std::get<MemoryTable::Numbers>(cells)));
      }
    }
    return digest.finish();
  }

 private:
  void visit_rows(std::size_t rows, const Visit& visit) const {
    std::vector<std::string_view> fields(table_.columns.size());
    std::vector<Digits> digits(fields.size());
    for (std::size_t row = 0; row < rows; ++row) {
      std::size_t size = 0;
      for (std::size_t i = 0; i < fields.size(); ++i) {
        const auto& cells = table_.columns[i].cells;
        if (const auto* text = std::get_if<MemoryTable::Text>(&cells)) {
          const std::int32_t code = text->codes[row];
          fields[i] = code < 0 ? std::string_view() : fields_[i][code];
        } else {
          fields[i] = spell(std::get<MemoryTable::Numbers>(cells)[row], digits[i]);
        }
        size += fields[i].size();
      }
      if (size > 0) visit({static_cast<std::int64_t>(row) + 1, fields});
    }
  }

  const MemoryTable& table_;
  Header header_;
  /// For each column of text, its values as a file would hold them.
  std::vector<std::vector<std::string_view>> fields_;
  std::deque<std::string> guarded_;
  std::size_t rows_ = 0;
};

}  // namespace

std::string format_number_label(double number) {
  Digits digits;
  return std::string(spell(number, digits));
}

bool has_row_numbers(const TableFile& file) {
  if (!file.memory || file.memory->columns.empty()) return false;
  const MemoryTable::Column& first = file.memory->columns[0];
  return first.name.empty() && first.type == LabelType::Int;
}

std::unique_ptr<Sheet> open_memory(const std::string& name, const MemoryTable& table) {
  return std::make_unique<MemorySheet>(name, table);
}

}  // namespace gtm
