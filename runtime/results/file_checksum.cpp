#include "runtime/results/file_checksum.hpp"

#include <zlib.h>

namespace gtm {

std::uint64_t FileChecksum::get_prefix_size() const {
  constexpr std::uint64_t first_prefix_size = 1 << 20;
  return first_prefix_size << (prefix_crcs.size() - 1);
}

void FileChecksum::update(std::string_view bytes) {
  while (!bytes.empty()) {
    if (size == get_prefix_size()) prefix_crcs.push_back(prefix_crcs.back());
    const std::string_view part = bytes.substr(0, get_prefix_size() - size);
    prefix_crcs.back() =
        crc32_z(prefix_crcs.back(), reinterpret_cast<const Bytef*>(part.data()), part.size());
    size += part.size();
    bytes.remove_prefix(part.size());
  }
}

}  // namespace gtm
