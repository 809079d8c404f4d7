#include "runtime/data/timestamps.hpp"

#include <fmt/chrono.h>

#include <ctime>

namespace gtm {

std::optional<std::string> normalize_timestamp(std::string_view label) {
  constexpr std::size_t date_length = 10;
  constexpr std::size_t timestamp_length = 19;
  if (label.size() < timestamp_length || (label[date_length] != ' ' && label[date_length] != 'T')) {
    return std::nullopt;
  }
  std::string text(label.substr(0, timestamp_length));
  text[date_length] = ' ';
  std::tm time{};
  if (strptime(text.c_str(), "%F %T", &time) != text.c_str() + text.size()) return std::nullopt;

  const std::string_view suffix = label.substr(timestamp_length);
  std::string_view fraction =
      suffix.substr(0, suffix.starts_with('.') ? suffix.find_first_not_of("0123456789", 1) : 0);
  const std::string offset(suffix.substr(fraction.size()));
  fraction = fraction.substr(0, fraction.find_last_not_of(".0") + 1);
  if (offset.empty()) {
    const bool is_midnight = fraction.empty() && text.ends_with(" 00:00:00");
    return is_midnight ? text.substr(0, date_length) : text.append(fraction);
  }
  if (strptime(offset.c_str(), "%z", &time) != offset.c_str() + offset.size()) return std::nullopt;
  // timegm carries the seconds over into the other fields.
  time.tm_sec -= static_cast<int>(time.tm_gmtoff);
  timegm(&time);
  return fmt::format("{:%F %T}{}+00:00", time, fraction);
}

}  // namespace gtm
