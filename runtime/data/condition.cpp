#include "runtime/data/condition.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/csv.hpp"
#include "runtime/data/numbers.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

constexpr const char* examples =
    "write it in quotes, as in 'party=D,R', 'party!=I', 'year>=2000' or 'date<2001-09-11'";

/// The year, the month and any day of a date that starts with its year; empty for other text.
std::vector<double> parse_date(std::string_view text) {
  std::vector<double> parts;
  const char* at = text.begin();
  for (const unsigned limit : {9999U, 12U, 31U}) {
    unsigned part = 0;
    const auto [end, error] = std::from_chars(at, text.end(), part);
    if (error != std::errc() || part < 1 || part > limit || (parts.empty() && end != at + 4)) break;
    parts.push_back(part);
    if (end == text.end() || (parts.size() == 3 && (*end == ' ' || *end == 'T'))) {
      return parts.size() > 1 ? parts : std::vector<double>{};
    }
    if (*end != '-' && *end != '/') break;
    at = end + 1;
  }
  return {};
}

/// A date or a number; empty for other text.
std::vector<double> parse_bound(std::string_view text) {
  const double number = parse_number(text).value_or(not_a_number);
  return std::isfinite(number) ? std::vector{number} : parse_date(text);
}

}  // namespace

Condition::Condition(std::string text) : text_(std::move(text)) {
  constexpr std::array<std::pair<std::string_view, Test>, 7> operators = {{{"==", Test::In},
                                                                           {"!=", Test::NotIn},
                                                                           {"<=", Test::AtMost},
                                                                           {">=", Test::AtLeast},
                                                                           {"=", Test::In},
                                                                           {"<", Test::Less},
                                                                           {">", Test::Greater}}};
  const std::string_view whole = text_;
  const std::size_t at = std::min({whole.find_first_of("=<>"), whole.find("!="), whole.size()});
  const auto* found = std::ranges::find_if(
      operators, [&](const auto& each) { return whole.substr(at).starts_with(each.first); });
  column_ = trimmed(whole.substr(0, at));
  if (found == operators.end() || column_.empty()) {
    fail_usage(shown() + ": expected a column, one of = != < <= > >=, and a value", examples);
  }
  test_ = found->second;
  values_ = split_list(whole.substr(at + found->first.size()));
  for (const std::string& value : values_) keys_.push_back(spelling_key(value));
  was_met_.resize(values_.size());
  if (test_ == Test::In || test_ == Test::NotIn) return;
  bound_ = parse_bound(values_[0]);
  if (values_.size() > 1 || bound_.empty()) {
    fail_usage(fmt::format("{}: `{}` needs one number, or one date with its year first", shown(),
                           found->first),
               std::string(examples) + "; for a range, give --where twice");
  }
}

std::string Condition::shown() const { return "--where " + printable(shell_word(text_)); }

bool Condition::decide(Subject& subject, std::string_view cell, std::int64_t line) {
  constexpr std::size_t max_cells_kept = 100'000;
  cell = from_field(trimmed(cell));
  if (!cell.empty() && cells_met_.size() < max_cells_kept) {
    cells_met_.push_back(printable(cell.substr(0, 80)));
  }
  const bool answer =
      bound_.empty() ? is_listed(cell) == (test_ == Test::In) : is_in_range(subject, cell, line);
  has_held_ = has_held_ || answer;
  return answer;
}

bool Condition::is_listed(std::string_view cell) {
  const std::string key = spelling_key(cell);
  const std::vector<double> date = parse_date(cell);
  bool is_there = false;
  for (std::size_t i = 0; i < values_.size(); ++i) {
    // A year or a month stands for each of its days.
    const std::vector<double> period = date.empty() ? date : parse_bound(values_[i]);
    if (key == keys_[i] ||
        (!period.empty() && std::ranges::mismatch(period, date).in1 == period.end())) {
      is_there = true;
      was_met_[i] = true;
    }
  }
  return is_there;
}

bool Condition::is_in_range(Subject& subject, std::string_view cell, std::int64_t line) const {
  if (is_missing_marker(cell) || subject.missing.has(cell, line)) return false;
  std::vector<double> value = parse_date(cell);
  if (value.empty() && bound_.size() == 1 && std::ranges::count(cell, '/') != 2) {
    value = {subject.numbers.read(cell, line)};
  }
  if (value.size() < bound_.size()) {
    fail_in_file(
        subject.file, line,
        fmt::format("{} cannot place \"{}\" before or after {}", shown(), cell, values_[0]),
        "save dates as YYYY-MM-DD, which cannot be read in two ways");
  }
  value.resize(bound_.size());
  return test_ == Test::Less      ? value < bound_
         : test_ == Test::AtMost  ? value <= bound_
         : test_ == Test::Greater ? value > bound_
                                  : value >= bound_;
}

void Condition::check_matched() const {
  constexpr std::size_t max_listed = 20;
  const auto few = std::span(cells_met_).first(std::min(cells_met_.size(), max_listed));
  const std::string listed =
      few.empty()
          ? ""
          : fmt::format("its {}values are `{}`", few.size() < cells_met_.size() ? "first " : "",
                        fmt::join(few, "`, `"));
  for (std::size_t i = 0; i < values_.size() && bound_.empty(); ++i) {
    // Nothing is wrong with a column that has no empty cell to drop.
    if (was_met_[i] || values_[i].empty()) continue;
    const std::string close = suggest(values_[i], cells_met_, "");
    fail_usage(fmt::format("{}: `{}` never holds \"{}\"", shown(), column_, printable(values_[i])),
               close.starts_with(' ') ? listed : close);
  }
  if (!has_held_) fail_usage(shown() + ": no row meets this", listed);
}

}  // namespace gtm
