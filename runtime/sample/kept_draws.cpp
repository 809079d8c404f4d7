#include "runtime/sample/kept_draws.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace gtm {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Chains are compared by as many draws as hold this many values, within these limits.
constexpr std::int64_t values_to_compare = 2'000'000;
constexpr std::int64_t fewest_to_compare = 10;
constexpr std::int64_t most_to_compare = 100;

/// Few values cost nothing to keep, and their labels may switch, which the user must be told.
constexpr std::int64_t values_that_may_switch = 10'000;

/// Summaries use as many draws as hold this many values, within these limits. Each marginal is a
/// share of the draws, so it needs more of them than a mean of counts does.
constexpr std::int64_t summary_value_count = 8'000'000;
constexpr std::int64_t min_draws_for_estimates = 8;
constexpr std::int64_t min_draws_for_modes = 16;
constexpr std::int64_t max_summary_draws = 20'000;
constexpr int max_width = 31;

std::int64_t value_count(const Database& database) {
  std::int64_t values = 0;
  for (const Latent& latent : database.model().latents) values += database.instances(latent);
  return values;
}

std::size_t bytes_for(std::int64_t count, int width) { return (count * width + 7) / 8; }

int width_for(std::span<const std::int32_t> codes) {
  std::uint32_t bits = 0;
  for (const std::int32_t code : codes) bits |= code;
  return static_cast<int>(std::bit_width(bits));
}

std::string pack(const Chain& chain) {
  std::string packed;
  for (int id = 0; id < std::ssize(chain.model().latents); ++id) {
    const PackedCodes codes(chain.latent(id));
    packed += static_cast<char>(codes.width());
    packed += codes.bytes();
  }
  for (const auto& [id, update] : chain.plan().param_updates) {
    packed.append(reinterpret_cast<const char*>(chain.param(id).data()),
                  chain.param(id).size_bytes());
  }
  return packed;
}

std::int64_t get_draw_target(const Database& database, const Schedule& schedule) {
  return std::max(get_diagnostic_draw_target(database, schedule),
                  get_summary_draw_target(database));
}

}  // namespace

PackedCodes::PackedCodes(std::span<const std::int32_t> codes)
    : width_(width_for(codes)), bytes_(bytes_for(std::ssize(codes), width_) + padding, '\0') {
  char* out = bytes_.data();
  const int width = width_;
  std::uint64_t word = 0;
  int held = 0;
  for (const std::int32_t code : codes) {
    word |= static_cast<std::uint64_t>(code) << held;
    held += width;
    if (held < 32) continue;
    std::memcpy(out, &word, 4);
    out += 4;
    word >>= 32;
    held -= 32;
  }
  std::memcpy(out, &word, 4);
}

PackedCodes::PackedCodes(int width, std::string_view bytes) : width_(width), bytes_(bytes) {
  bytes_.append(padding, '\0');
}

Codes PackedCodes::first(std::int64_t count) const {
  Codes codes(count);
  for (std::int64_t i = 0; i < count; ++i) codes[i] = (*this)[i];
  return codes;
}

void KeptDraws::offer(const Chain& chain, std::int64_t sweep, const Schedule& schedule) {
  if (sweep % stride != 0) return;
  const std::int64_t target = get_draw_target(chain.database(), schedule);
  if (target == 0) return;
  if (std::ssize(draws) + 1 >= 2 * target) {
    stride *= 2;
    std::erase_if(draws, [&](const Draw& draw) { return draw.sweep % stride != 0; });
  }
  if (sweep % stride == 0) draws.push_back({sweep, pack(chain)});
}

std::vector<std::size_t> KeptDraws::select_indices(std::int64_t target) const {
  std::vector<std::size_t> indices(target > 0 ? draws.size() : 0);
  std::iota(indices.begin(), indices.end(), 0);
  for (std::int64_t wider = 2 * stride; !indices.empty() && std::ssize(indices) / 2 >= target;
       wider *= 2) {
    std::erase_if(indices, [&](std::size_t index) { return draws[index].sweep % wider != 0; });
  }
  return indices;
}

bool has_mode(const Latent& latent) {
  return std::ranges::all_of(latent.indices, [](const Expr& index) {
    return index.type().kind == Kind::Member || index.type().kind == Kind::MemberPair;
  });
}

std::int64_t get_summary_draw_target(const Database& database) {
  const Model& model = database.model();
  std::int64_t count = value_count(database);
  for (const Param& param : model.params) count += param.log_prior ? std::ssize(param.values) : 0;
  if (count == 0) return 0;
  return std::clamp(
      summary_value_count / count,
      std::ranges::any_of(model.latents, has_mode) ? min_draws_for_modes : min_draws_for_estimates,
      max_summary_draws);
}

std::int64_t get_diagnostic_draw_target(const Database& database, const Schedule& schedule) {
  if (schedule.chains == 1) {
    const bool may_switch = value_count(database) <= values_that_may_switch;
    return std::max(schedule.keep_draws, may_switch ? fewest_to_compare : 0);
  }
  return std::max(schedule.keep_draws, std::clamp(values_to_compare / (value_count(database) + 1),
                                                  fewest_to_compare, most_to_compare));
}

std::optional<State> unpack(const Database& database, std::string_view packed) {
  const Model& model = database.model();
  State state;
  for (const Latent& latent : model.latents) {
    if (packed.empty()) return std::nullopt;
    const int width = static_cast<unsigned char>(packed[0]);
    const std::int64_t count = database.instances(latent);
    const std::size_t bytes = bytes_for(count, width);
    if (width > max_width || packed.size() <= bytes) return std::nullopt;
    const Codes& codes =
        state.latents.emplace_back(PackedCodes(width, packed.substr(1, bytes)).first(count));
    packed.remove_prefix(1 + bytes);
    // The members of an open plate are numbered with a few gaps.
    const std::int64_t limit =
        model.is_open(latent.type) ? 2 * value_count(database) + 16 : database.extent(latent.type);
    if (count > 0 && std::ranges::max(codes) >= limit) return std::nullopt;
  }
  for (const Param& param : model.params) {
    std::vector<double>& values = state.params.emplace_back(param.values);
    if (!param.log_prior) continue;
    const std::size_t bytes = std::span(values).size_bytes();
    if (packed.size() < bytes) return std::nullopt;
    std::memcpy(values.data(), packed.data(), bytes);
    packed.remove_prefix(bytes);
    if (!std::ranges::all_of(values, [](double x) { return std::isfinite(x) && x > 0; })) {
      return std::nullopt;
    }
  }
  return packed.empty() ? std::optional(std::move(state)) : std::nullopt;
}

double bytes_of_draws(const Database& database, const Schedule& schedule) {
  const Model& model = database.model();
  // With what the allocator and the aligned form add.
  std::size_t bytes = 256 + 64 * (model.latents.size() + model.params.size());
  for (const Latent& latent : model.latents) {
    const std::uint64_t values = model.is_open(latent.type) ? 256 : database.extent(latent.type);
    bytes +=
        1 + bytes_for(database.instances(latent), static_cast<int>(std::bit_width(values - 1)));
  }
  for (const Param& param : model.params) {
    if (param.log_prior) bytes += std::span(param.values).size_bytes();
  }
  const double count = std::min(2 * static_cast<double>(get_draw_target(database, schedule)),
                                static_cast<double>(schedule.sweeps));
  return count * static_cast<double>(bytes);
}

}  // namespace gtm
