// Files that say what the members of a plate are: titles, parties and the like.
#pragma once

#include <unordered_map>

#include "runtime/data/input.hpp"

namespace gtm {

/// The rows of such a file that meet its filters.
class LabelTable {
 public:
  LabelTable(Input& input, const Reading& reading);

  [[nodiscard]] Input& input() const { return *input_; }
  /// For each of `members`, whether a row that was kept describes it.
  [[nodiscard]] std::vector<bool> describes(const std::vector<std::string>& members) const;
  /// How many of `members` no row names, whether it was kept or not.
  [[nodiscard]] std::int64_t unlisted(const std::vector<std::string>& members) const;
  /// How many ids have a row that was kept.
  [[nodiscard]] std::int64_t ids_kept() const { return ids_kept_; }
  /// Throws UserError if no row names any of `members`.
  void check_overlap(const std::vector<std::string>& members) const;
  [[nodiscard]] std::vector<Attribute> attributes(const std::vector<std::string>& members) const;

 private:
  [[nodiscard]] std::string get_key(std::string_view id) const;

  Input* input_;
  bool merges_spellings_;
  std::string first_id_;
  std::int64_t ids_kept_ = 0;
  /// For each id, its value in each column; none if its rows were dropped.
  std::unordered_map<std::string, std::optional<std::vector<std::string>>> values_;
};

/// Unless --columns chose them, keeps only the titles and categories among the `attributes` of
/// `input`, since a file that is given for a filter may hold personal data.
std::vector<Attribute> select_attributes(Input& input, std::vector<Attribute> attributes);

}  // namespace gtm
