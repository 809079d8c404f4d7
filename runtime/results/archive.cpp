#include "runtime/results/archive.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>

#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

constexpr std::size_t head_size = 9;
constexpr std::size_t checksum_size = 64;
/// A mapped file is released in blocks of this size, so that it is never all resident.
constexpr std::size_t mapped_block_size = 1 << 22;
/// Anything longer is not worth copying to the file's buffer.
constexpr std::size_t longest_buffered = 1 << 14;

/// Drops the pages once they are hashed, so that verifying a file does not make it all resident.
std::string hash_mapped_bytes(char* mapping, std::size_t size) {
  Sha256 digest;
  for (std::size_t offset = 0; offset < size; offset += mapped_block_size) {
    const std::size_t length = std::min(mapped_block_size, size - offset);
    digest.add({mapping + offset, length});
    madvise(mapping + offset, length, MADV_DONTNEED);
  }
  return digest.finish();
}

}  // namespace

ArchiveWriter::ArchiveWriter(OutputFile file, std::string_view kind) : file_(std::move(file)) {
  put_bytes(kind);
  write(archive_version);
}

void ArchiveWriter::put(std::string_view bytes) {
  digest_.add(bytes);
  bytes.size() > longest_buffered ? file_.write_unbuffered(bytes) : file_.write(bytes);
}

void ArchiveWriter::put(ItemKind item, std::uint64_t number) {
  std::array<char, head_size> head = {static_cast<char>(item)};
  for (std::size_t i = head_size - 1; i > 0; --i, number >>= 8) head[i] = static_cast<char>(number);
  put({head.data(), head.size()});
}

void ArchiveWriter::put_bytes(std::string_view bytes) {
  put(ItemKind::Bytes, bytes.size());
  put(bytes);
}

std::string ArchiveWriter::finish() {
  put(ItemKind::Bytes, checksum_size);
  std::string checksum = digest_.finish();
  file_.write(checksum);
  file_.close();
  return checksum;
}

void ArchiveReader::Unmap::operator()(char* memory) const { munmap(memory, bytes); }

void ArchiveReader::map_file() {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path_, error);
  if (error) fail_in_file(path_, 0, "cannot open the file: " + error.message());
  require(size > 0);
  const int descriptor = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  void* memory =
      descriptor < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  error.assign(errno, std::generic_category());
  if (descriptor >= 0) close(descriptor);
  if (memory == MAP_FAILED) fail_in_file(path_, 0, "cannot open the file: " + error.message());
  mapped_ = {static_cast<char*>(memory), {size}};
  rest_ = {mapped_.get(), size};
}

ArchiveReader::ArchiveReader(const std::filesystem::path& path, std::string_view kind)
    : path_(path.string()), mapped_(nullptr, {0}) {
  map_file();
  const std::string_view whole = rest_;
  require(take_bytes() == kind);
  const std::uint64_t version = take(ItemKind::Whole);
  if (version > archive_version) {
    fail_in_file(
        path_, 0,
        fmt::format("this was written by a later version of gtm: its format is version {}, "
                    "and this gtm reads up to {}",
                    version, archive_version),
        "upgrade gtm to open it");
  }
  require(version > 0 && rest_.size() >= head_size + checksum_size);
  checksum_ = hash_mapped_bytes(mapped_.get(), whole.size() - checksum_size);
  require(whole.ends_with(checksum_));
  rest_.remove_suffix(head_size + checksum_size);
}

void ArchiveReader::require(bool holds) const {
  if (holds) return;
  fail_in_file(path_, 0, "the file is damaged or cut short",
               "if it was copied, copy it again; if not, fit again");
}

std::uint64_t ArchiveReader::take(ItemKind item) {
  require(rest_.size() >= head_size && rest_[0] == static_cast<char>(item));
  std::uint64_t number = 0;
  for (const unsigned char byte : rest_.substr(1, head_size - 1)) number = number << 8 | byte;
  rest_.remove_prefix(head_size);
  return number;
}

void ArchiveReader::release_consumed_pages() {
  const std::size_t consumed =
      (rest_.data() - mapped_.get()) / mapped_block_size * mapped_block_size;
  if (consumed == released_bytes_) return;
  madvise(mapped_.get() + released_bytes_, consumed - released_bytes_, MADV_DONTNEED);
  released_bytes_ = consumed;
}

std::string_view ArchiveReader::take_bytes() {
  const std::uint64_t size = take(ItemKind::Bytes);
  require(size <= rest_.size());
  release_consumed_pages();
  return std::exchange(rest_, rest_.substr(size)).substr(0, size);
}

std::string ArchiveReader::finish() const {
  require(rest_.empty());
  return checksum_;
}

}  // namespace gtm
