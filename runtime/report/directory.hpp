// What a plate's members or a table's rows are called, and what `--labels` says of them.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <unordered_map>

#include "compiler/model/database.hpp"

namespace gtm::report {

/// An attribute with few values, such as a party.
struct Category {
  std::string name;
  /// The commonest come first, since only the first few get colours.
  std::vector<std::string> values;
  /// For each member, its value's position, or -1.
  Codes codes;
};

/// A member, and how much of it is meant.
struct Share {
  std::int32_t member = 0;
  double weight = 0;
};

class Directory {
 public:
  Directory(const Database& database, Type type, std::int64_t count);

  [[nodiscard]] std::string label(std::int64_t member) const;
  /// The member with this label, or -1.
  [[nodiscard]] std::int32_t find(const std::string& label) const;
  /// Its label, with its title and its first category where it has them.
  [[nodiscard]] nlohmann::ordered_json describe(std::int64_t member) const;
  /// How some members divide among the values of the first few categories.
  [[nodiscard]] nlohmann::ordered_json make_up(const std::vector<Share>& members) const;

  std::string name;
  std::vector<Category> categories;
  /// The attributes that are no categories.
  std::vector<const Attribute*> texts;
  const Attribute* title = nullptr;

 private:
  const Database& database_;
  Type type_;
  std::int64_t count_;
  mutable std::unordered_map<std::string, std::int32_t> members_;
};

std::string cell_text(const Database& database, int table, int column, std::int64_t row);

}  // namespace gtm::report
