// The states that a chain keeps from its sampling phase.
#pragma once

#include <cstring>

#include "runtime/sample/chain.hpp"
#include "runtime/sample/schedule.hpp"

namespace gtm {

/// Numbers that are not negative, each in as many bits as the highest needs, lowest bit first.
class PackedCodes {
 public:
  explicit PackedCodes(std::span<const std::int32_t> codes);
  PackedCodes(int width, std::string_view bytes);

  [[nodiscard]] std::int32_t operator[](std::int64_t i) const {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes_.data() + i * width_ / 8, sizeof word);
    return static_cast<std::int32_t>((word >> (i * width_ % 8)) & ((1ULL << width_) - 1));
  }
  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] std::string_view bytes() const { return {bytes_.data(), bytes_.size() - padding}; }
  [[nodiscard]] Codes first(std::int64_t count) const;

 private:
  /// Lets the last number be read as part of a whole word.
  static constexpr std::size_t padding = 8;

  int width_;
  std::string bytes_;
};

/// Which states are kept does not depend on how many sweeps are still to come, so a run that is
/// extended keeps the same ones as a run that was longer from the start.
struct KeptDraws {
  struct Draw {
    /// Counted from 1, within the sampling phase.
    std::int64_t sweep = 0;
    /// For each latent, a byte that gives a width and then its PackedCodes; then the elements of
    /// the sampled params, as little-endian doubles.
    std::string packed;
  };

  /// Call it after every sweep of sampling. It holds fewer than twice the larger target below.
  void offer(const Chain& chain, std::int64_t sweep, const Schedule& schedule);

  /// The indices of the draws that a store with this target would hold. So the results that come
  /// from them do not depend on any other target.
  [[nodiscard]] std::vector<std::size_t> select_indices(std::int64_t target) const;

  std::int64_t stride = 1;
  std::vector<Draw> draws;
};

/// The draws for diagnostics and posterior/: those that the user asked for, but several chains, or
/// a small one, always keep enough to be compared.
std::int64_t get_diagnostic_draw_target(const Database& database, const Schedule& schedule);

/// The draws that estimates and modes are computed from.
std::int64_t get_summary_draw_target(const Database& database);

/// Whether a run gives the latent's `mode` and `marginal`: it is indexed by plates, and by no rows.
bool has_mode(const Latent& latent);

/// Gives nothing unless the bytes are a state of this model and data.
std::optional<State> unpack(const Database& database, std::string_view packed);

/// The most that the draws of one chain can take, if no open plate passes 256 members.
double bytes_of_draws(const Database& database, const Schedule& schedule);

}  // namespace gtm
