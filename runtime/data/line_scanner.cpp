#include "runtime/data/line_scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

bool is_blank(char character) { return character == ' ' || character == '\t'; }

std::string describe_field(std::string_view field) {
  constexpr std::size_t max_bytes = 40;
  return field.empty() ? "the end of the line"
                       : fmt::format("\"{}\"", shortened(std::string(field), max_bytes));
}

}  // namespace

bool LineScanner::is_at_end() {
  while (!rest_.empty() && is_blank(rest_[0])) rest_.remove_prefix(1);
  return rest_.empty();
}

std::string_view LineScanner::take_field() {
  if (is_at_end()) return {};
  if (rest_[0] == '"') {
    const std::size_t end = rest_.find('"', 1);
    if (end == std::string_view::npos) fail("a quote on this line is never closed");
    const std::string_view field = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return field;
  }
  const std::string_view field(rest_.begin(), std::ranges::find_if(rest_, is_blank));
  rest_.remove_prefix(field.size());
  return field;
}

std::int64_t LineScanner::take_integer(std::string_view description, std::int64_t min,
                                       std::int64_t max) {
  return parse_integer(take_field(), description, min, max);
}

std::int64_t LineScanner::parse_integer(std::string_view field, std::string_view description,
                                        std::int64_t min, std::int64_t max) const {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  if (error != std::errc() || end != field.data() + field.size() || value < min || value > max) {
    fail(fmt::format("expected {} from {} to {}, and found {}", description, min, max,
                     describe_field(field)));
  }
  return value;
}

void LineScanner::expect_end() {
  if (!is_at_end()) fail("expected the end of the line, and found " + describe_field(take_field()));
}

void LineScanner::fail(std::string_view message, std::string_view help) const {
  fail_in_file(path_, line_number_, message, help);
}

}  // namespace gtm
