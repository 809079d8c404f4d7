#pragma once

#include <cstdint>

namespace gtm {

/// SplitMix64. Streams are keyed, not carried along, so no result depends on the order in which
/// threads run, or on the standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// A generator that is seeded with this goes on from here.
  [[nodiscard]] std::uint64_t state() const { return state_; }

  /// An independent stream.
  [[nodiscard]] Random keyed(std::uint64_t key) const {
    return Random(mix(mix(state_ + step) ^ key));
  }

  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()() { return mix(state_ += step); }

  /// In [0, 1).
  double uniform() {
    return static_cast<double>(static_cast<std::int64_t>((*this)() >> 11)) * 0x1p-53;
  }
  /// In 0 to count - 1.
  std::int64_t below(std::int64_t count) {
    return static_cast<std::int64_t>(uniform() * static_cast<double>(count));
  }

 private:
  static constexpr std::uint64_t step = 0x9E3779B97F4A7C15;

  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  std::uint64_t state_;
};

}  // namespace gtm
