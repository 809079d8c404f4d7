#include "compiler/syntax/errors.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace gtm {
namespace {

std::size_t count_characters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

std::string help_line(std::string_view help) {
  return help.empty() ? "" : fmt::format("\n  help: {}", help);
}

/// Levenshtein distance, blind to letter case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

void fail(const Span& span, std::string_view message, std::string_view help) {
  const std::string_view text = span.source->text;
  const std::size_t start = text.substr(0, span.begin).rfind('\n') + 1;
  const std::size_t stop = std::min(text.find_first_of("\r\n", span.begin), text.size());
  const std::size_t indent = count_characters(text.substr(start, span.begin - start));
  const std::size_t width = count_characters(span.text().substr(0, stop - span.begin));
  const std::string number = std::to_string(span.line());
  throw UserError(fmt::format(
      "{}:{}: error: {}\n  {} | {}\n  {:{}} | {}^{}{}", span.place(), indent + 1, message, number,
      printable(text.substr(start, stop - start)), "", number.size(), std::string(indent, ' '),
      std::string(std::max<std::size_t>(width, 1) - 1, '~'), help_line(help)));
}

void fail_in_file(std::string_view file, std::int64_t line, std::string_view message,
                  std::string_view help) {
  const std::string place = line > 0 ? fmt::format("{}:{}", file, line) : std::string(file);
  throw UserError(
      fmt::format("{}: error: {}{}", place, printable(message), help_line(printable(help))));
}

void fail_usage(std::string_view message, std::string_view help) {
  throw UsageError(fmt::format("error: {}{}", message, help_line(help)));
}

std::string suggest(std::string_view name, const std::vector<std::string>& choices,
                    std::string_view intro) {
  if (choices.empty()) return {};
  const auto distance = [&](const std::string& choice) { return edit_distance(name, choice); };
  const std::string& nearest = *std::ranges::min_element(choices, {}, distance);
  if (distance(nearest) <= (name.size() + 1) / 3) return fmt::format("did you mean `{}`?", nearest);
  return fmt::format("{} `{}`", intro, fmt::join(choices, "`, `"));
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  // Terminals also obey the controls U+0080 to U+009F, and the marks that reorder the rest of a
  // line: U+202A to U+202E, and U+2066 to U+2069.
  for (std::size_t at = 0; at < result.size(); ++at) {
    const std::string_view rest = std::string_view(result).substr(at, 3);
    if (rest >= "\xC2\x80" && rest < "\xC2\xA0") {
      result.replace(at, 2, " ");
    } else if ((rest >= "\xE2\x80\xAA" && rest <= "\xE2\x80\xAE") ||
               (rest >= "\xE2\x81\xA6" && rest <= "\xE2\x81\xA9")) {
      result.replace(at, 3, " ");
    }
  }
  return result;
}

std::string counted(std::int64_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(digits.begin() + at, ',');
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

}  // namespace gtm
