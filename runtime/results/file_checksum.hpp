// The size and CRC-32 of a result file, computed as its bytes are written or read.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace gtm {

struct FileChecksum {
  void update(std::string_view bytes);
  /// The size at which the last element of `prefix_crcs` is final.
  [[nodiscard]] std::uint64_t get_prefix_size() const;

  std::uint64_t size = 0;
  /// Of the first 1, 2, 4, ... MiB, and last of all `size` bytes. A reader that stops early can
  /// verify its input after at most twice as many bytes.
  std::vector<std::uint32_t> prefix_crcs = {0};
};

}  // namespace gtm
