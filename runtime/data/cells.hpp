// Turns the text of a cell into a member, a number or a bool.
#pragma once

#include "compiler/model/dataset.hpp"
#include "compiler/model/model.hpp"
#include "runtime/data/spelling.hpp"

namespace gtm {

/// The members of a plate, numbered and spelt as they first appear.
class MemberNumbers {
 public:
  /// With `merges_spellings`, labels with one `spelling_key` are one member.
  explicit MemberNumbers(std::vector<std::string> known = {}, bool merges_spellings = false);
  std::int32_t number(std::string_view label);
  /// Whether a label is among those that were known at the start. It adds the label if it is new.
  bool is_fitted(std::string_view label) {
    return known_count_ > 0 && number(label) < known_count_;
  }
  [[nodiscard]] std::vector<std::string> labels() && { return std::move(labels_); }

 private:
  std::vector<std::string> labels_;
  std::int32_t known_count_;
  TextMap<std::int32_t> numbers_;
  bool merges_spellings_;
  TextMap<std::int32_t> numbers_by_key_;
  /// Files are often sorted by an id. Among words, comparing with the latest would miss the cache.
  std::int32_t latest_ = -1;
  bool is_repeating_ = false;
};

/// Reads one column of one file. A bad cell is a UserError that says what is allowed.
class CellReader {
 public:
  /// `members` is used when `type` is a plate whose members come from the data.
  CellReader(const Model& model, Type type, MemberNumbers* members, std::string file,
             std::string column, char separator);

  double read(std::string_view text, std::int64_t line);
  [[noreturn]] void refuse(std::string_view text, std::int64_t line,
                           std::string_view allowed) const;

 private:
  double read_number(std::string_view text, std::int64_t line);
  [[nodiscard]] bool read_bool(std::string_view text, std::int64_t line) const;

  Type type_;
  const Plate* plate_;
  MemberNumbers* members_;
  std::string file_;
  std::string column_;
  /// What a cell must hold, in words.
  std::string allowed_;
  TextMap<bool> bools_;
  char separator_;
  char decimal_mark_ = 0;
};

}  // namespace gtm
