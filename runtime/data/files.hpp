// The bytes of a file, through zlib, and their checksum, through OpenSSL.
#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

struct z_stream_s;
struct evp_md_ctx_st;

namespace gtm {

/// The bytes of a file, gunzipped if need be. Throws UserError when they cannot be read.
class InputFile {
 public:
  explicit InputFile(std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }
  /// Empty at the end of the file, and valid until the next call.
  std::string_view next_block();

 private:
  /// The next bytes as they are stored.
  std::string_view read_stored_block();
  std::string_view inflate_block();

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::string stored_block_;
  /// The part of `stored_block_` that has not been returned or inflated.
  std::string_view pending_;
  /// Null unless the file is gzipped. zlib's gzread would drop bytes that follow a member.
  std::unique_ptr<z_stream_s, void (*)(z_stream_s*)> stream_;
  std::string inflated_block_;
  bool is_between_members_ = false;
};

/// All of an InputFile.
std::string read_bytes(const std::string& path);

class Sha256 {
 public:
  Sha256();
  void add(std::string_view bytes);
  /// In hexadecimal. Nothing can be added afterwards.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256(std::string_view bytes);

}  // namespace gtm
