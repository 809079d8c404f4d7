#include "runtime/data/files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <zlib.h>

#include <array>
#include <filesystem>
#include <utility>

#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

/// Small enough to stay in cache while it is hashed, checked and parsed.
constexpr std::size_t block_size = 1 << 17;

void delete_stream(z_stream* stream) {
  inflateEnd(stream);
  delete stream;
}

}  // namespace

InputFile::InputFile(std::string path)
    : path_(std::move(path)),
      file_(nullptr, std::fclose),
      stored_block_(block_size, 0),
      stream_(nullptr, delete_stream) {
  if (std::filesystem::is_directory(path_)) fail_in_file(path_, 0, "this is a folder, not a file");
  file_.reset(std::fopen(path_.c_str(), "rb"));
  if (!file_) {
    fail_in_file(path_, 0, "cannot open the file: " + std::generic_category().message(errno));
  }
  pending_ = read_stored_block();
  if (!pending_.starts_with("\x1F\x8B")) return;
  constexpr int gzip_window_bits = MAX_WBITS + 16;
  stream_.reset(new z_stream{});
  if (inflateInit2(stream_.get(), gzip_window_bits) != Z_OK) throw std::bad_alloc();
  inflated_block_.resize(block_size);
}

std::string_view InputFile::read_stored_block() {
  const std::size_t count = std::fread(stored_block_.data(), 1, block_size, file_.get());
  if (std::ferror(file_.get()) != 0) {
    fail_in_file(path_, 0, "cannot read the file: " + std::generic_category().message(errno));
  }
  return {stored_block_.data(), count};
}

std::string_view InputFile::inflate_block() {
  z_stream& stream = *stream_;
  stream.next_out = reinterpret_cast<Bytef*>(inflated_block_.data());
  stream.avail_out = block_size;
  while (stream.avail_out > 0) {
    if (pending_.empty()) pending_ = read_stored_block();
    if (is_between_members_) {
      if (pending_.empty()) break;
      if (pending_[0] != '\x1F') {
        fail_in_file(path_, 0, "other bytes follow the gzip data, as if text was appended to it",
                     "decompress the parts separately, and then join them");
      }
      inflateReset(&stream);
    }
    stream.next_in = reinterpret_cast<const Bytef*>(pending_.data());
    stream.avail_in = pending_.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) {
      fail_in_file(path_, 0, "the file is damaged or cut short, so it cannot be read to its end");
    }
    pending_.remove_prefix(pending_.size() - stream.avail_in);
    is_between_members_ = status == Z_STREAM_END;
  }
  return {inflated_block_.data(), block_size - stream.avail_out};
}

std::string_view InputFile::next_block() {
  if (stream_) return inflate_block();
  return pending_.empty() ? read_stored_block() : std::exchange(pending_, {});
}

std::string read_bytes(const std::string& path) {
  InputFile file(path);
  std::string bytes;
  for (std::string_view block; !(block = file.next_block()).empty();) bytes += block;
  return bytes;
}

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (!context_ || EVP_DigestInit(context_.get(), EVP_sha256()) == 0) {
    throw InternalError("OpenSSL offers no SHA-256");
  }
}

void Sha256::add(std::string_view bytes) {
  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
}

std::string Sha256::finish() {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  EVP_DigestFinal(context_.get(), digest.data(), nullptr);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string sha256(std::string_view bytes) {
  Sha256 digest;
  digest.add(bytes);
  return digest.finish();
}

}  // namespace gtm
