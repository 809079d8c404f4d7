#include "runtime/data/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/csv.hpp"
#include "runtime/data/numbers.hpp"
#include "runtime/data/reading.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

/// Leaves room to sum the squares of a column.
constexpr double max_real = 1e100;

/// Whether the mark at `at` could as well separate thousands, as in 1,500.
bool could_group_digits(std::string_view text, std::size_t at) {
  const std::size_t first = text.starts_with('-') ? 1 : 0;
  return at + 4 == text.size() && at > first && at <= first + 3 && text[first] != '0';
}

/// A space before each three digits, as in 1 500, has only one meaning.
void join_thousands(std::string& digits) {
  if (digits.find(' ') == std::string::npos) return;
  for (std::size_t end = std::min(digits.find_first_of(",."), digits.size());
       end > 4 && digits[end - 4] == ' '; end -= 4) {
    digits.erase(end - 4, 1);
  }
}

/// A code such as 9 or -99, or text that is no badly written number.
bool may_be_marker(std::string_view text) {
  return text.starts_with('#') || text.find_first_of("0123456789") == std::string_view::npos ||
         has_only_digits(text.substr(text.starts_with('-') ? 1 : 0));
}

std::string describe_allowed(const Model& model, Type type) {
  if (type == real_type) return "a finite number (within 1e100 of 0)";
  if (type == int_type) return "a whole number";
  if (type == bool_type) return "a bool (true or false, yes or no, 1 or 0)";
  const Plate& plate = model.plates[type.of];
  return fmt::format("a member of `{}`{}", plate.name,
                     plate.is_fixed() ? fmt::format(" (1 to {})", plate.fixed_size) : "");
}

}  // namespace

MemberNumbers::MemberNumbers(std::vector<std::string> known, bool merges_spellings)
    : labels_(std::move(known)),
      known_count_(static_cast<std::int32_t>(labels_.size())),
      merges_spellings_(merges_spellings) {
  for (std::int32_t i = 0; i < std::ssize(labels_); ++i) {
    numbers_.find_or(plain_spelling(labels_[i]), [&] { return i; });
    if (merges_spellings) numbers_by_key_.find_or(spelling_key(labels_[i]), [&] { return i; });
  }
}

std::int32_t MemberNumbers::number(std::string_view label) {
  if (is_repeating_ && labels_[latest_] == label) return latest_;
  const auto add = [&] {
    labels_.push_back(is_ascii(label) ? std::string(label) : composed(label));
    return static_cast<std::int32_t>(labels_.size() - 1);
  };
  const auto merge_or_add = [&] {
    return merges_spellings_ ? numbers_by_key_.find_or(spelling_key(label), add) : add();
  };
  const std::int32_t member = numbers_.find_or(label, [&] {
    const std::string plain = plain_spelling(label);
    return plain == label ? merge_or_add() : numbers_.find_or(plain, merge_or_add);
  });
  is_repeating_ = member == latest_;
  return latest_ = member;
}

CellReader::CellReader(const Model& model, Type type, MemberNumbers* members, std::string file,
                       std::string column, char separator)
    : type_(type),
      plate_(type.kind == Kind::Member ? &model.plates[type.of] : nullptr),
      members_(members),
      file_(std::move(file)),
      column_(std::move(column)),
      allowed_(describe_allowed(model, type)),
      separator_(separator) {}

void CellReader::refuse(std::string_view text, std::int64_t line, std::string_view allowed) const {
  fail_in_file(file_, line,
               fmt::format("column `{}` holds \"{}\", where {} is needed", column_, text, allowed),
               may_be_marker(text)
                   ? "if that marks a missing value, add --missing " + shell_word(text)
                   : "");
}

double CellReader::read_number(std::string_view text, std::int64_t line) {
  constexpr std::string_view minus_sign = "\u2212";
  std::string digits = plain_spelling(text.starts_with('+') ? text.substr(1) : text);
  if (digits.starts_with(minus_sign)) digits.replace(0, minus_sign.size(), "-");
  join_thousands(digits);
  const std::size_t at = digits.find_first_of(",.");
  if (at != std::string::npos) {
    // Semicolons go with decimal commas; elsewhere a comma before three digits may mean thousands.
    const char mark = std::exchange(digits[at], '.');
    const bool may_group = mark == ',' ? separator_ != ';' || type_ != real_type
                                       : separator_ == ';' && type_ != real_type;
    if ((may_group && decimal_mark_ != mark && could_group_digits(digits, at)) ||
        (decimal_mark_ != 0 && decimal_mark_ != mark)) {
      fail_in_file(
          file_, line,
          fmt::format("in column `{}`, the `{}` of \"{}\" could mark decimals or thousands",
                      column_, mark, text),
          "save numbers without separators of thousands, and with one decimal mark throughout");
    }
    decimal_mark_ = mark;
  }
  const double value = parse_number(digits).value_or(not_a_number);
  const bool is_whole = value == std::floor(value) && std::abs(value) < max_exact_whole;
  if (!(std::abs(value) <= max_real) || (type_ != real_type && !is_whole)) {
    refuse(text, line, allowed_);
  }
  return value;
}

bool CellReader::read_bool(std::string_view text, std::int64_t line) const {
  const std::string word = folded(text);
  if (word == "1" || word == "true" || word == "t" || word == "yes" || word == "1.0") return true;
  if (word == "0" || word == "false" || word == "f" || word == "no" || word == "0.0") return false;
  refuse(text, line, allowed_);
}

double CellReader::read(std::string_view text, std::int64_t line) {
  text = trimmed(text);
  if (type_ == bool_type) {
    return bools_.find_or(text, [&] { return read_bool(text, line); }) ? 1 : 0;
  }
  if (type_.is_number()) return read_number(text, line);
  if (!plate_->is_fixed()) return members_->number(from_field(text));
  const double member = read_number(text, line);
  if (member < 1 || member > plate_->fixed_size) refuse(text, line, allowed_);
  return member - 1;
}

}  // namespace gtm
