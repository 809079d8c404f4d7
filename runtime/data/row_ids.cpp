#include "runtime/data/row_ids.hpp"

#include <fmt/format.h>
#include <utility>

#include "compiler/syntax/errors.hpp"

namespace gtm {

void RepeatedIdCheck::check_member(std::int32_t member, std::string_view id, std::int64_t line) {
  if (member >= std::ssize(first_lines_)) first_lines_.resize(2 * std::int64_t{member} + 1, -1);
  std::int64_t& first_line = first_lines_[member];
  const TableFile& file = input_.file();
  if (first_line < 0 || file.joins_rows) {
    first_line = line;
    return;
  }
  const std::string numbering =
      file.has_text()
          ? "--columns " +
                shell_word(fmt::format("{}=@row,{}", file.table,
                                       to_quoted(input_.header.names[input_.fields.back()])))
          : format_row_id_option(input_, 1 - input_.heading_column, "@row");
  fail_in_file(
      file.path, line, fmt::format("the id \"{}\" is on line {} too", trimmed(id), first_line),
      fmt::format("add --join-rows {} if rows with one id are about one member{}", file.table,
                  file.has_text() && input_.fields.size() != 2
                      ? ""
                      : fmt::format(", or {} to number the rows", numbering)));
}

AdjacencyRows::AdjacencyRows(const Input& input, std::vector<std::string> headings,
                             bool merges_spellings)
    : input_(input),
      headings_(std::move(headings)),
      heading_numbers_({}, merges_spellings),
      is_numbered_(input.is_row_number(input.fields[1 - input.heading_column])) {
  std::erase(headings_, "");
  heading_numbers_ = MemberNumbers(headings_, merges_spellings);
}

std::string_view AdjacencyRows::add_row(std::string_view id) {
  if (trimmed(id).empty()) return id;
  if (is_numbered_ && row_count_ < headings_.size()) id = headings_[row_count_];
  ++row_count_;
  if (std::cmp_less(heading_numbers_.number(from_field(trimmed(id))), headings_.size())) {
    ++matched_row_count_;
  } else if (first_unmatched_id_.empty()) {
    first_unmatched_id_ = trimmed(id);
  }
  return id;
}

void AdjacencyRows::check_rows() const {
  const TableFile& file = input_.file();
  if (is_numbered_ && row_count_ != headings_.size()) {
    fail_in_file(file.path, input_.header.line,
                 fmt::format("`@row` needs a row for each heading, and the matrix has {} and {}",
                             counted(static_cast<std::int64_t>(row_count_), "row"),
                             counted(std::ssize(headings_), "heading")),
                 "leave out the columns that hold no cells with --wide-from or --wide-to");
  }
  // Without ids, a square matrix has lost its first column to them.
  const bool is_square = row_count_ == headings_.size() ||
                         (row_count_ == headings_.size() + 1 && matched_row_count_ == 0);
  if (!is_square || matched_row_count_ == row_count_) return;
  const int row_axis = 1 - input_.heading_column;
  const bool has_id_column =
      row_count_ == headings_.size() && !input_.header.names[input_.fields[row_axis]].empty();
  fail_in_file(
      file.path, input_.header.line,
      fmt::format(
          "the headings of this square matrix differ from its row ids: \"{}\" is no heading",
          first_unmatched_id_),
      fmt::format(
          "add {}{} if the rows are in the order of the headings; if they are other "
          "members, give the pairs with --data",
          format_row_id_option(input_, row_axis, "@row"),
          has_id_column ? " --wide-from " + shell_word(file.table + "=" + headings_[0]) : ""));
}

}  // namespace gtm
