#include "runtime/report/directory.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/data/categories.hpp"
#include "runtime/data/unicode.hpp"
#include "runtime/report/results.hpp"

namespace gtm::report {
namespace {

constexpr std::size_t max_make_ups = 3;
constexpr std::size_t max_label_length = 200;

std::optional<Category> as_category(const Attribute& attribute) {
  const auto counts = count_categories(attribute.values);
  if (counts.empty()) return {};
  std::vector<std::pair<std::string_view, std::int64_t>> ranked(counts.begin(), counts.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& it) { return it.second; });
  // Two parties keep their colours from one study to the next, whichever is larger.
  if (ranked[1] < ranked[0]) std::swap(ranked[0], ranked[1]);
  Category category{attribute.name};
  for (const auto& [value, count] : ranked) category.values.emplace_back(value);
  for (const std::string& value : attribute.values) {
    const auto found = std::ranges::find(category.values, value);
    category.codes.push_back(
        value.empty() ? -1 : static_cast<std::int32_t>(found - category.values.begin()));
  }
  return category;
}

/// Names and titles, as against dates and codes.
bool reads_as_words(const Attribute* attribute) {
  const auto is_code = [](const std::string& value) {
    return value.find(' ') == std::string::npos &&
           value.find_first_of("0123456789") != std::string::npos;
  };
  return 2 * std::ranges::count_if(attribute->values, is_code) < std::ssize(attribute->values);
}

}  // namespace

Directory::Directory(const Database& database, Type type, std::int64_t count)
    : name(database.model().name_of(type)), database_(database), type_(type), count_(count) {
  for (const Attribute& attribute : database.data().attributes) {
    if (type != Type{Kind::Member, attribute.plate}) continue;
    if (auto category = as_category(attribute)) {
      categories.push_back(std::move(*category));
    } else {
      texts.push_back(&attribute);
    }
  }
  if (const auto found = std::ranges::find_if(texts, reads_as_words); found != texts.end()) {
    title = *found;
  }
}

std::string Directory::label(std::int64_t member) const {
  if (type_.kind != Kind::Row) return database_.label(type_, static_cast<double>(member));
  std::vector<std::string> parts(database_.model().tables[type_.of].columns.size());
  for (int column = 0; column < std::ssize(parts); ++column) {
    parts[column] = cell_text(database_, type_.of, column, member);
  }
  return fmt::format("row {} ({})", member + 1, fmt::join(parts, ", "));
}

std::int32_t Directory::find(const std::string& text) const {
  if (members_.empty()) {
    for (std::int32_t member = 0; member < count_; ++member) {
      members_.emplace(label(member), member);
    }
  }
  const auto found = members_.find(text);
  return found == members_.end() ? -1 : found->second;
}

Json Directory::describe(std::int64_t member) const {
  Json described = {{"label", shortened(label(member), max_label_length)}};
  if (title != nullptr && !title->values[member].empty()) {
    described["title"] = shortened(title->values[member], max_label_length);
  }
  if (!categories.empty() && categories[0].codes[member] >= 0) {
    described["tag"] = categories[0].values[categories[0].codes[member]];
    described["colour"] = categories[0].codes[member];
  }
  return described;
}

Json Directory::make_up(const std::vector<Share>& members) const {
  Json all = Json::array();
  for (const Category& category : categories) {
    std::vector<double> amounts(category.values.size());
    for (const auto& [member, weight] : members) {
      if (category.codes[member] >= 0) amounts[category.codes[member]] += weight;
    }
    Json parts = Json::array();
    for (std::size_t i = 0; i < amounts.size(); ++i) {
      if (amounts[i] == 0) continue;
      parts.push_back({{"tag", category.values[i]}, {"colour", i}, {"amount", amounts[i]}});
    }
    if (!parts.empty()) all.push_back({{"name", category.name}, {"parts", parts}});
    if (all.size() == max_make_ups) break;
  }
  return all;
}

std::string cell_text(const Database& database, int table, int column, std::int64_t row) {
  const Type type = database.model().tables[table].columns[column].type;
  const Cells& cells = database.data().tables[table].columns[column];
  return database.label(type, type.is_finite() ? cells.codes[row] : cells.numbers[row]);
}

}  // namespace gtm::report
