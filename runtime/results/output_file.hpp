#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <memory>

#include "runtime/results/file_checksum.hpp"

namespace gtm {

/// Buffers formatted text, and throws UserError when it cannot be written.
class OutputFile {
 public:
  /// `checksum`, unless null, is updated with all that is written, and must outlive the file.
  explicit OutputFile(const std::filesystem::path& path, FileChecksum* checksum = nullptr);
  /// Writes to a duplicate of `descriptor`, at its offset. `path` is for messages.
  OutputFile(std::filesystem::path path, int descriptor);

  void write(std::string_view text) {
    if (buffer_.size() >= flush_size) flush();
    const std::size_t end = buffer_.size();
    buffer_.resize(end + text.size());
    std::ranges::copy(text, buffer_.data() + end);
  }
  /// For an array, which the buffer would only copy.
  void write_unbuffered(std::string_view bytes);
  /// Ends the line in place of the comma that was written last.
  void end_row() { buffer_[buffer_.size() - 1] = '\n'; }
  /// In the fewest digits that read back as the same number.
  void write_number(double number);
  void write_number(float number);
  /// Returns once the bytes are on the disk, or have gone to the pipe or device.
  void close();

 private:
  static constexpr std::size_t flush_size = 1 << 16;
  void flush();
  void put(std::string_view bytes);

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  FileChecksum* checksum_ = nullptr;
  fmt::memory_buffer buffer_;
};

/// Throws UserError.
[[noreturn]] void fail_to_write(const std::filesystem::path& path,
                                const std::error_code& error = {errno, std::generic_category()});

}  // namespace gtm
