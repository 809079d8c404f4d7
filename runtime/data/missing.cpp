#include "runtime/data/missing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/cells.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

/// `null`, `nan` and `none` are words, so they are not here.
constexpr std::array<std::string_view, 10> markers = {
    "NA", "N/A", "n/a", "<NA>", "\\N", "#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!"};

struct Values {
  /// Empty for every column.
  std::string column;
  std::vector<std::string> values;
};

Values parse_values(std::string_view option) {
  const std::size_t at = option.starts_with('"') ? std::string_view::npos : option.find('=');
  if (at == std::string_view::npos) return {"", split_list(option)};
  return {std::string(trimmed(option.substr(0, at))), split_list(option.substr(at + 1))};
}

}  // namespace

bool is_missing_marker(std::string_view text) { return std::ranges::count(markers, text) > 0; }

void check_missing_columns(const Reading& reading, const std::vector<std::string>& columns) {
  for (const auto& [option, given] : {std::pair("--missing", &reading.missing),
                                      std::pair("--not-missing", &reading.not_missing)}) {
    for (const std::string& text : *given) {
      const std::string column = parse_values(text).column;
      if (column.empty() || has_name(columns, column)) continue;
      fail_usage(fmt::format("{} {}: no column that is read is called `{}`", option, text, column),
                 suggest(column, columns, "the columns are"));
    }
  }
}

MissingValues::MissingValues(const Reading& reading, std::string file,
                             const std::vector<std::string>& names, Holds holds, bool has_markers)
    : file_(std::move(file)), column_(names[0]), holds_(holds) {
  const auto add = [&](const std::vector<std::string>& given, bool is_scoped, Verdict verdict) {
    for (const std::string& text : given) {
      const auto [column, values] = parse_values(text);
      if (is_scoped ? column.empty() || !has_name(names, column) : !column.empty()) continue;
      for (const std::string& value : values) {
        // A code such as 9 for a missing vote says nothing about roll call 9.
        const bool is_number = value.find_first_not_of("-.0123456789") == std::string::npos;
        if (verdict == Verdict::Ambiguous && is_number) continue;
        verdicts_.emplace_back(without_zero_decimals(value), verdict);
      }
    }
  };
  add(reading.missing, true, Verdict::Missing);
  add(reading.not_missing, true, Verdict::Present);
  if (holds == Holds::Labels || holds == Holds::Numbers) {
    add(reading.missing, false, Verdict::Missing);
  }
  add(reading.not_missing, false, Verdict::Present);
  if (holds == Holds::Ids) add(reading.missing, false, Verdict::Ambiguous);
  if (has_markers && (holds == Holds::Ids || holds == Holds::Labels)) {
    for (const std::string_view marker : markers) {
      verdicts_.emplace_back(marker, Verdict::Ambiguous);
    }
  }
  for (const auto& [value, verdict] : verdicts_) {
    may_start_[static_cast<unsigned char>(value[0])] = true;
  }
  for (const unsigned char space : std::string_view(" \t\n\v\f\r\xC2")) may_start_[space] = true;
}

bool MissingValues::decide(std::string_view cell, std::int64_t line) const {
  cell = trimmed(cell);
  const std::string_view value = without_zero_decimals(cell);
  const auto found =
      std::ranges::find_if(verdicts_, [&](const auto& each) { return each.first == value; });
  if (cell.empty() || found == verdicts_.end()) return cell.empty();
  if (found->second != Verdict::Ambiguous) return found->second == Verdict::Missing;
  const std::string scoped = shell_word(fmt::format("{}={}", column_, cell));
  fail_in_file(
      file_, line,
      fmt::format("column `{}` holds \"{}\", which could be a missing value or a label{}", column_,
                  cell, cell == "NA" ? ", such as Namibia's code" : ""),
      fmt::format("add --missing {} if it is missing, or --not-missing {} if it is a label",
                  holds_ == Holds::Ids ? scoped : shell_word(cell), scoped));
}

}  // namespace gtm
