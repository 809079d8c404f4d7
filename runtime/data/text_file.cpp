#include "runtime/data/text_file.hpp"

#include <algorithm>

#include "compiler/plan/process_memory.hpp"
#include "compiler/syntax/errors.hpp"
#include "runtime/data/file_format.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {

TextFile::TextFile(std::string path, const std::string& encoding) : file_(std::move(path)) {
  append_block();
  reject_binary_format(text_, file_.path());
  // Other encodings come from spreadsheets, whose files are small enough to convert whole.
  if (has_other_encoding(text_) || !encoding.empty()) {
    while (append_block()) {
    }
  }
  text_ = to_utf8(std::move(text_), file_.path(), encoding);
}

void TextFile::check_memory(std::size_t block_bytes) {
  constexpr std::size_t bytes_between_checks = 1 << 20;
  // A row of a few bytes can become a new label, with its string and its entry in a hash table.
  constexpr double max_expansion = 16;
  unchecked_bytes_ += block_bytes;
  if (unchecked_bytes_ < bytes_between_checks) return;
  unchecked_bytes_ = 0;
  const double used = get_memory_budget().used;
  // A vector that grows is held twice, so part of what has been read may be needed again.
  const double growth = std::max(used - used_at_first_check_.value_or(used), 0.0);
  if (!used_at_first_check_) used_at_first_check_ = used;
  require_memory(growth + max_expansion * bytes_between_checks, "reading " + printable(path()));
}

bool TextFile::append_block() {
  const std::string_view block = file_.next_block();
  check_memory(block.size());
  digest_.add(block);
  text_ += block;
  return !block.empty();
}

bool TextFile::read_more() {
  std::size_t searched = text_.size();
  while (append_block() && text_.find('\n', searched) == std::string::npos) searched = text_.size();
  const std::size_t end = searched == text_.size() ? searched : text_.rfind('\n') + 1;
  const std::string_view lines = std::string_view(text_).substr(held_, end - held_);
  try {
    check_text(lines, path(), lines_read_ + 1);
  } catch (const UserError&) {
    // Damage to a gzip file shows only at its end, and is the better explanation.
    while (!file_.next_block().empty()) {
    }
    throw;
  }
  lines_read_ += std::ranges::count(lines, '\n');
  held_ = end;
  return !lines.empty();
}

void TextFile::read_lines(std::int64_t count) {
  while (lines_read_ < count && read_more()) {
  }
}

void TextFile::read_all() {
  while (read_more()) {
  }
}

void TextFile::drop(std::size_t bytes) {
  text_.erase(0, bytes);
  held_ -= bytes;
}

void TextFile::for_each_line(const std::function<void(std::string_view, std::int64_t)>& visit) {
  std::int64_t line_number = 0;
  do {
    for (std::string_view rest = held(); !rest.empty();) visit(take_line(rest), ++line_number);
    drop(held_);
  } while (read_more());
}

std::string TextFile::finish() {
  while (read_more()) drop(held_);
  return digest_.finish();
}

}  // namespace gtm
