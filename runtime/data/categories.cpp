#include "runtime/data/categories.hpp"

#include <algorithm>

namespace gtm {

std::map<std::string_view, std::int64_t> count_categories(std::span<const std::string> values) {
  constexpr std::size_t max_value_count = 64;
  constexpr std::size_t max_value_length = 60;
  constexpr std::size_t max_short_length = 16;
  constexpr std::size_t max_long_value_count = 8;
  std::map<std::string_view, std::int64_t> counts;
  for (const std::string& value : values) {
    if (!value.empty()) ++counts[value];
    if (counts.size() > max_value_count || value.size() > max_value_length) return {};
  }
  if (counts.size() < 2 || 2 * counts.size() > values.size()) return {};
  const auto is_long = [](const auto& entry) { return entry.first.size() > max_short_length; };
  // Many long values are titles that recur.
  if (counts.size() > max_long_value_count &&
      2 * std::ranges::count_if(counts, is_long) > std::ssize(counts)) {
    return {};
  }
  return counts;
}

bool has_shared_categories(std::span<const std::string> values) {
  std::int64_t filled_count = 0;
  std::int64_t unique_count = 0;
  const std::map<std::string_view, std::int64_t> counts = count_categories(values);
  for (const auto& [value, count] : counts) {
    filled_count += count;
    unique_count += count == 1 ? 1 : 0;
  }
  // Neither empty cells nor a frequent placeholder such as `none` may make unique values pass.
  return filled_count >= 2 * std::ssize(counts) && 2 * unique_count < std::ssize(counts);
}

}  // namespace gtm
