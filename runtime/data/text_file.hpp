// Reads a file as UTF-8, a block of whole lines at a time, so that its size does not matter.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "runtime/data/files.hpp"

namespace gtm {

/// Throws UserError for a file that cannot be read or is not text.
class TextFile {
 public:
  /// `encoding` is that of the file if it is not Unicode.
  explicit TextFile(std::string path, const std::string& encoding = {});

  [[nodiscard]] const std::string& path() const { return file_.path(); }
  /// The lines that have been read and not dropped. Valid until more are read or dropped.
  [[nodiscard]] std::string_view held() const { return {text_.data(), held_}; }
  /// Gives false when there was nothing left.
  bool read_more();
  void read_lines(std::int64_t count);
  void read_all();
  void drop(std::size_t bytes);

  /// Visits each line that is left, with its number counted from the first of them.
  void for_each_line(const std::function<void(std::string_view, std::int64_t)>& visit);

  /// Checks the rest of the file, and gives the SHA-256 of all its bytes.
  std::string finish();

 private:
  bool append_block();
  /// Refuses a file before it takes the process past its memory limit.
  void check_memory(std::size_t block_bytes);

  InputFile file_;
  Sha256 digest_;
  /// The lines that are held, and then what has not been checked yet.
  std::string text_;
  std::size_t held_ = 0;
  std::int64_t lines_read_ = 0;
  std::size_t unchecked_bytes_ = 0;
  std::optional<double> used_at_first_check_;
};

}  // namespace gtm
