// Numbers in text, spelt plainly: with no spaces, separators or plus sign.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace gtm {

/// Doubles hold every whole number up to here.
constexpr double max_exact_whole = 0x1p53;

/// Nothing unless all of `text` is a number. `inf` and `nan` are numbers.
inline std::optional<double> parse_number(std::string_view text,
                                          std::chars_format form = std::chars_format::general) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, form);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// Whether it has only the characters of a number, in any locale. True of an empty text.
inline bool looks_like_number(std::string_view text) {
  return text.find_first_not_of("+-.,0123456789eE") == std::string_view::npos;
}

/// True of an empty text.
inline bool has_only_digits(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace gtm
