#pragma once

#include <tsl/robin_map.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <memory_resource>
#include <string_view>

namespace gtm {

/// A hash map from text, with its keys packed side by side.
template <class Value>
class TextMap {
 public:
  TextMap() {
    short_values_.max_load_factor(0.8F);
    values_.max_load_factor(0.8F);
  }

  /// The value of `text`, which `make` gives the first time.
  template <class Make>
  Value find_or(std::string_view text, Make make) {
    if (text.size() < sizeof(std::uint64_t)) {
      const std::uint64_t key = pack_short_text(text);
      if (const auto found = short_values_.find(key); found != short_values_.end()) {
        return found->second;
      }
      const Value value = make();
      short_values_.emplace(key, value);
      return value;
    }
    if (const auto found = values_.find(text); found != values_.end()) return found->second;
    const Value value = make();
    char* key = static_cast<char*>(keys_->allocate(text.size() + 1, 1));
    std::ranges::copy(text, key);
    values_.emplace(std::string_view(key, text.size()), value);
    return value;
  }

 private:
  /// The map takes the low bits of a hash, so the high bits of the product are folded into them.
  struct IntegerHash {
    std::size_t operator()(std::uint64_t key) const {
      constexpr std::uint64_t multiplier = 0x9E3779B97F4A7C15;
      key = (key ^ (key >> 32)) * multiplier;
      return key ^ (key >> 32);
    }
  };

  /// Up to 7 bytes and their number, in one integer.
  static std::uint64_t pack_short_text(std::string_view text) {
    const std::uint64_t size = text.size();
    const auto load = [&](auto part, std::size_t offset) {
      std::memcpy(&part, text.data() + offset, sizeof(part));
      return std::uint64_t{part} << (8 * offset);
    };
    static_assert(std::endian::native == std::endian::little);
    // Overlapping loads need no loop over the bytes.
    const std::uint64_t bytes =
        size >= 4  ? load(std::uint32_t{}, 0) | load(std::uint32_t{}, size - 4)
        : size > 0 ? load(std::uint8_t{}, 0) | load(std::uint8_t{}, size / 2) |
                         load(std::uint8_t{}, size - 1)
                   : 0;
    return bytes | size << 56;
  }

  /// Most words and ids are short, and are then found with one cache miss in place of two.
  tsl::robin_map<std::uint64_t, Value, IntegerHash> short_values_;
  using Arena = std::pmr::monotonic_buffer_resource;
  std::unique_ptr<Arena> keys_ = std::make_unique<Arena>();
  /// It stores each hash, so that growing and most misses read no key.
  tsl::robin_map<std::string_view, Value, std::hash<std::string_view>, std::equal_to<>,
                 std::allocator<std::pair<std::string_view, Value>>, true>
      values_;
};

}  // namespace gtm
