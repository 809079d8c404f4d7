// The ids of rows that should each be about another member: those of texts, and of a matrix.
#pragma once

#include "runtime/data/cells.hpp"
#include "runtime/data/input.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {

/// Throws UserError for an id that an earlier row has, unless --join-rows allows that.
class RepeatedIdCheck {
 public:
  RepeatedIdCheck(const Input& input, bool merges_spellings)
      : input_(input), ids_({}, merges_spellings) {}

  void check_id(std::string_view id, std::int64_t line) {
    check_member(ids_.number(trimmed(id)), id, line);
  }
  /// For a caller that has numbered the ids already.
  void check_member(std::int32_t member, std::string_view id, std::int64_t line);

 private:
  const Input& input_;
  MemberNumbers ids_;
  /// For each member, or -1.
  std::vector<std::int64_t> first_lines_;
};

/// The rows of a matrix between the members of one plate, which should match its headings.
class AdjacencyRows {
 public:
  AdjacencyRows(const Input& input, std::vector<std::string> headings, bool merges_spellings);

  /// Is given every row's id in turn, and gives the member that the row is about.
  std::string_view add_row(std::string_view id);
  /// Throws UserError if the rows should match the headings, and do not.
  void check_rows() const;

 private:
  const Input& input_;
  std::vector<std::string> headings_;
  MemberNumbers heading_numbers_;
  /// With `@row`, each row is about the heading at its position.
  bool is_numbered_;
  std::size_t row_count_ = 0;
  std::size_t matched_row_count_ = 0;
  std::string first_unmatched_id_;
};

}  // namespace gtm
