// The form of a run's binary files: a CBOR sequence of a name, a version, values and a checksum.
// A struct is saved as the members that `fields(value)` ties together.
#pragma once

#include <bit>
#include <functional>
#include <limits>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "runtime/data/files.hpp"
#include "runtime/results/output_file.hpp"

namespace gtm {

static_assert(std::endian::native == std::endian::little,
              "arrays are saved as little-endian bytes");

/// Raise it with any change to what is saved, and go on reading every earlier one.
constexpr std::uint64_t archive_version = 1;

/// Each item starts with one of these, and then a number in 8 bytes, the highest first.
enum class ItemKind : std::uint8_t { Whole = 0x1B, Bytes = 0x5B, Real = 0xFB };

class ArchiveWriter {
 public:
  ArchiveWriter(OutputFile file, std::string_view kind);

  void operator()(const auto&... values) { (write(values), ...); }
  /// Closes the file, and gives its checksum.
  std::string finish();

 private:
  void put(std::string_view bytes);
  void put(ItemKind item, std::uint64_t number);
  void put_bytes(std::string_view bytes);

  void write(const std::string& text) { put_bytes(text); }
  template <class T>
  void write(const std::vector<T>& values) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      put_bytes({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
    } else {
      write(values.size());
      for (const T& value : values) write(value);
    }
  }
  void write(const std::map<int, int>& map) {
    write(map.size());
    for (const auto& [key, value] : map) (*this)(key, value);
  }
  template <class T>
  void write(const T& value) {
    if constexpr (std::is_integral_v<T>) {
      put(ItemKind::Whole, value);
    } else if constexpr (std::is_same_v<T, double>) {
      put(ItemKind::Real, std::bit_cast<std::uint64_t>(value));
    } else {
      const auto members = fields(value);
      std::apply(std::ref(*this), members);
    }
  }

  OutputFile file_;
  Sha256 digest_;
};

/// Throws UserError for anything that ArchiveWriter would not have written.
class ArchiveReader {
 public:
  /// Checks the kind, the version and the checksum.
  ArchiveReader(const std::filesystem::path& path, std::string_view kind);

  void operator()(auto&... values) { (read(values), ...); }
  /// Checks that nothing is left, and gives the checksum.
  [[nodiscard]] std::string finish() const;

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(char* memory) const;
  };

  void map_file();
  void require(bool holds) const;
  std::uint64_t take(ItemKind item);
  void release_consumed_pages();
  std::string_view take_bytes();

  void read(std::string& text) { text = take_bytes(); }
  template <class T>
  void read(std::vector<T>& values) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      const std::string_view bytes = take_bytes();
      require(bytes.size() % sizeof(T) == 0);
      values.resize(bytes.size() / sizeof(T));
      std::ranges::copy(bytes, reinterpret_cast<char*>(values.data()));
    } else {
      // One at a time, so that a wrong count cannot ask for more than the file holds.
      for (std::uint64_t left = take(ItemKind::Whole); left > 0; --left)
        read(values.emplace_back());
    }
  }
  void read(std::map<int, int>& map) {
    for (std::uint64_t left = take(ItemKind::Whole); left > 0; --left) {
      int key = 0;
      read(key);
      read(map[key]);
    }
  }
  template <class T>
  void read(T& value) {
    if constexpr (std::is_integral_v<T>) {
      const std::uint64_t number = take(ItemKind::Whole);
      require(number <= static_cast<std::uint64_t>(std::numeric_limits<T>::max()));
      value = static_cast<T>(number);
    } else if constexpr (std::is_same_v<T, double>) {
      value = std::bit_cast<double>(take(ItemKind::Real));
    } else {
      auto members = fields(value);
      std::apply(std::ref(*this), members);
    }
  }

  std::string path_;
  std::unique_ptr<char, Unmap> mapped_;
  std::string_view rest_;
  std::size_t released_bytes_ = 0;
  std::string checksum_;
};

}  // namespace gtm
