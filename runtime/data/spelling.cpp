#include "runtime/data/spelling.hpp"

#include <fmt/core.h>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/timestamps.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

std::string replaced(std::string text,
                     std::initializer_list<std::pair<std::string_view, std::string_view>> changes) {
  for (const auto& [from, to] : changes) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos;) {
      text.replace(at, from.size(), to);
    }
  }
  return text;
}

/// East Asian keyboards give U+FF01 to U+FF5E for the characters of ASCII.
std::string narrowed(std::string text) {
  for (std::size_t at = 0; (at = text.find('\xEF', at)) != std::string::npos; ++at) {
    const std::string_view wide = std::string_view(text).substr(at, 3);
    if (wide < "\uFF01" || wide > "\uFF5E") continue;
    text.replace(at, 3, 1, static_cast<char>(' ' + ((wide[1] & 1) << 6 | (wide[2] & 0x3F))));
  }
  return text;
}

}  // namespace

std::string_view without_zero_decimals(std::string_view text) {
  if (!text.ends_with('0')) return text;
  const std::size_t mark = text.find_first_not_of("-0123456789");
  const bool is_whole = mark > 0 && mark != std::string_view::npos &&
                        (text.substr(mark) == ".0" || text.substr(mark) == ".00");
  return is_whole ? text.substr(0, mark) : text;
}

std::string plain_spelling(std::string_view label) {
  if (auto timestamp = normalize_timestamp(label)) return std::move(*timestamp);
  if (is_ascii(label)) return std::string(label);
  return replaced(narrowed(composed(label)), {{"\u00A0", " "},
                                              {"\u202F", " "},
                                              {"\u2018", "'"},
                                              {"\u2019", "'"},
                                              {"\u201C", "\""},
                                              {"\u201D", "\""},
                                              {"\u200B", ""},
                                              {"\uFEFF", ""}});
}

std::string spelling_key(std::string_view label) {
  if (label.size() > 1 && label.ends_with('.')) label.remove_suffix(1);
  return replaced(
      folded(plain_spelling(without_zero_decimals(label))),
      {{"  ", " "}, {"\u2010", "-"}, {"\u2013", "-"}, {"\u2014", "-"}, {"\u2212", "-"}});
}

std::string get_label_key(std::string_view label, bool merges_spellings) {
  return merges_spellings ? spelling_key(label) : plain_spelling(label);
}

bool merges_spellings(const Reading& reading) {
  if (!reading.spellings.empty() && reading.spellings != "merge" && reading.spellings != "keep") {
    fail_usage("--spellings " + printable(reading.spellings) + ": expected merge or keep");
  }
  return reading.spellings == "merge";
}

std::optional<std::string_view> SpellingCheck::twin_of(std::string_view label) {
  const std::string_view first =
      first_with_key_.find_or(spelling_key(label), [&] { return label; });
  return first == label ? std::nullopt : std::optional(first);
}

void fail_on_spellings(std::string_view file, std::int64_t line, std::string_view holder,
                       std::string_view first, std::string_view second) {
  fail_in_file(file, line,
               fmt::format("`{}` has both \"{}\" and \"{}\", which could be one label or two",
                           holder, first, second),
               "add --spellings merge if they are one, or --spellings keep if they are two");
}

}  // namespace gtm
