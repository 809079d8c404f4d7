#include "runtime/results/output_file.hpp"

#include <fcntl.h>
#include <fmt/compile.h>
#include <unistd.h>

#include "compiler/syntax/errors.hpp"

namespace gtm {

void fail_to_write(const std::filesystem::path& path, const std::error_code& error) {
  fail_in_file(path.string(), 0, "cannot write here: " + error.message());
}

OutputFile::OutputFile(const std::filesystem::path& path, FileChecksum* checksum)
    : path_(path), file_(std::fopen(path.c_str(), "wbe"), std::fclose), checksum_(checksum) {
  if (!file_) fail_to_write(path_);
}

OutputFile::OutputFile(std::filesystem::path path, int descriptor)
    : path_(std::move(path)),
      file_(fdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "wb"), std::fclose) {
  if (!file_) fail_to_write(path_);
}

void OutputFile::write_number(double number) {
  fmt::format_to(fmt::appender(buffer_), FMT_COMPILE("{}"), number);
}

void OutputFile::write_number(float number) {
  fmt::format_to(fmt::appender(buffer_), FMT_COMPILE("{}"), number);
}

void OutputFile::write_unbuffered(std::string_view bytes) {
  flush();
  put(bytes);
}

void OutputFile::flush() {
  put({buffer_.data(), buffer_.size()});
  buffer_.clear();
}

void OutputFile::put(std::string_view bytes) {
  if (bytes.empty()) return;
  if (checksum_ != nullptr) checksum_->update(bytes);
  if (std::fwrite(bytes.data(), bytes.size(), 1, file_.get()) != 1) fail_to_write(path_);
}

void OutputFile::close() {
  flush();
  // fdatasync gives EINVAL for a pipe, a socket or a character device.
  if (std::fflush(file_.get()) != 0 || (fdatasync(fileno(file_.get())) != 0 && errno != EINVAL) ||
      std::fclose(file_.release()) != 0) {
    fail_to_write(path_);
  }
}

}  // namespace gtm
