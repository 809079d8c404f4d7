// Applies --recode, which replaces values before anything else reads them.
#pragma once

#include <functional>
#include <map>

#include "runtime/data/reading.hpp"
#include "runtime/data/text_map.hpp"

namespace gtm {

struct RecodeRule {
  /// The option's value, for messages.
  std::string text;
  std::string column;
  std::vector<std::string> values;
  /// Empty for a missing value.
  std::string replacement;
  bool is_bound = false;
  bool has_matched = false;
};

/// The replacements of one column.
class Recoder {
 public:
  using KeyFunction = std::function<std::string(std::string_view)>;

  Recoder() = default;
  /// Values with equal keys are equal. Throws UsageError if one has two replacements.
  Recoder(const std::vector<RecodeRule*>& rules, KeyFunction get_key);

  [[nodiscard]] bool is_empty() const { return rules_by_key_.empty(); }
  std::string_view recode(std::string_view value);

 private:
  KeyFunction get_key_;
  std::map<std::string, RecodeRule*> rules_by_key_;
  TextMap<RecodeRule*> rules_by_value_;
};

/// All --recode options. It must outlive its recoders.
class Recoding {
 public:
  /// Throws UsageError for a malformed option.
  explicit Recoding(const Reading& reading);

  /// For a column of `table` that has any of `names`.
  Recoder bind_column(const std::string& table, const std::vector<std::string>& names);
  /// Likewise, for the words of a text.
  Recoder bind_words(const std::string& table, const std::vector<std::string>& names);

  /// Throws UsageError for a rule that no column was bound to. `columns` are the suggestions.
  void check_bound(const std::vector<std::string>& columns) const;
  /// A note for each rule that matched no value.
  [[nodiscard]] std::string describe_unmatched() const;

 private:
  std::vector<RecodeRule*> bind_rules(const std::string& table, std::vector<std::string> names);

  std::vector<RecodeRule> rules_;
  bool merges_spellings_;
};

}  // namespace gtm
