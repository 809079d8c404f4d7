#include "tests/support/judge.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <unordered_map>

#include "runtime/sample/probabilities.hpp"
#include "runtime/verify/states.hpp"

namespace gtm::test {
namespace {

constexpr int units_checked = 4;

/// The log joint of every state that differs from the chain's in one variable alone.
Distribution neighbours(const Chain& chain, int block, std::int64_t unit) {
  Distribution found;
  const State state = chain.state();
  for (std::int64_t candidate = 0; candidate < chain.plan().kernels[block].candidates();
       ++candidate) {
    const State other = with_candidate(chain, state, block, unit, candidate);
    const auto [entry, is_new] = found.emplace(canonical(chain.model(), other.latents), 0);
    if (is_new) entry->second = log_joint_of(chain.database(), other);
  }
  return found;
}

/// How often a chain was seen in each state.
class Visits {
 public:
  void add(Chain& chain) {
    // Unoptimised code hashes bytes far sooner than it compares vectors.
    bytes_.clear();
    for (int id = 0; id < std::ssize(chain.model().latents); ++id) {
      const std::span<const std::byte> values = std::as_bytes(chain.latent(id));
      bytes_.append(reinterpret_cast<const char*>(values.data()), values.size());
    }
    auto& [latents, count] = seen_[bytes_];
    if (count++ == 0) latents = canonical(chain.model(), chain.state().latents);
    ++total_;
  }

  /// For each state, how far its share of the visits is from its probability.
  [[nodiscard]] std::vector<double> gaps_from(Distribution expected) const {
    for (const auto& [bytes, seen] : seen_) expected[seen.first] -= seen.second / total_;
    std::vector<double> gaps;
    gaps.reserve(expected.size());
    for (const auto& [latents, excess] : expected) gaps.push_back(std::abs(excess));
    return gaps;
  }

 private:
  std::string bytes_;
  std::unordered_map<std::string, std::pair<Latents, int>> seen_;
  double total_ = 0;
};

double worst_over_units(Chain& chain, Random& random,
                        const std::function<double(int, std::int64_t)>& error) {
  double worst = 0;
  for (int block = 0; block < std::ssize(chain.plan().kernels); ++block) {
    const std::int64_t units = chain.plan().kernels[block].units;
    for (std::int64_t i = 0; i < std::min<std::int64_t>(units, units_checked); ++i) {
      chain.set_state(chain.state());  // Makes room for new members.
      const double found = error(block, units <= units_checked ? i : random.below(units));
      worst = std::isnan(found) ? infinity : std::max(worst, found);
    }
  }
  return worst;
}

std::vector<double> tally_values(const Chain& chain) {
  std::vector<double> values;
  const auto append = [&](const Buffer& buffer) {
    for (std::int64_t i = 0; i < buffer.count; ++i) values.push_back(chain.read(buffer, i));
  };
  for (const TallyLayout& tally : chain.plan().layout.tallies) {
    append(tally.entries);
    append(tally.lengths);
    for (const Arrangement& copy : tally.copies) std::ranges::for_each(copy.fields, append);
    append(tally.marks);
    append(tally.touched_count);
  }
  return values;
}

}  // namespace

double weight_error(Chain& chain, Random& random) {
  return worst_over_units(chain, random, [&](int block, std::int64_t unit) -> double {
    chain.remove(block, unit);
    const std::span<const double> log_weights = chain.log_weights(block, unit);
    const std::int64_t current = current_candidate(chain, block, unit);
    std::vector<double> gaps;
    for (std::int64_t candidate = 0; candidate < std::ssize(log_weights); ++candidate) {
      // One candidate weighed alone must differ from its place in the vectors by a constant.
      set_candidate(chain, block, unit, candidate);
      if (std::isfinite(log_weights[candidate])) {
        gaps.push_back(chain.weigh(block, unit).log_weight - log_weights[candidate]);
      }
    }
    set_candidate(chain, block, unit, current);
    chain.add(block, unit);
    if (!(std::ranges::max(gaps) - std::ranges::min(gaps) < 100 * weight_tolerance)) {
      return infinity;
    }
    return compiled_weights(chain, block, unit, random).error();
  });
}

double draw_error(Chain& chain, Random& random, int uniforms) {
  return worst_over_units(chain, random, [&](int block, std::int64_t place) {
    const std::int64_t unit = chain.plan().kernels[block].unit_at(place);
    Distribution expected = neighbours(chain, block, unit);
    normalise(expected);
    Visits picks;
    const std::int64_t start = current_candidate(chain, block, unit);
    for (int i = 0; i < uniforms; ++i) {
      // A draw in two stages reads its second uniform from the low bits, so those are spread too.
      std::array uniform = {
          (std::floor((i + 0.5) / uniforms * 0x1p24) + std::fmod(i * std::numbers::phi, 1)) *
          0x1p-24};
      chain.resample(block, place, uniform);
      picks.add(chain);
      // Which uniforms lead to a candidate may depend on where the variable was, so it is put back.
      chain.remove(block, unit);
      set_candidate(chain, block, unit, start);
      chain.add(block, unit);
    }
    return std::ranges::max(picks.gaps_from(expected));
  });
}

double batch_error(Chain& chain, Random& random) {
  double differences = 0;
  for (int block = 0; block < std::ssize(chain.plan().kernels); ++block) {
    // An overlapped sweep has an order of its own; the frequencies of states judge it.
    if (chain.plan().kernels[block].overlap) continue;
    std::vector<double> uniforms(chain.plan().kernels[block].units);
    for (double& uniform : uniforms) uniform = random.uniform();
    const State start = chain.state();
    chain.set_state(start);
    std::vector<double> copy = uniforms;
    chain.resample(block, 0, copy);
    const State together = chain.state();
    chain.set_state(start);
    for (std::int64_t unit = 0; unit < std::ssize(uniforms); ++unit) {
      chain.resample(block, unit, std::span(uniforms).subspan(unit, 1));
    }
    differences += chain.state() == together ? 0 : 1;
  }
  return differences;
}

double probability_error(Chain& chain) {
  const Model& model = chain.model();
  double worst = 0;
  for (int block = 0; block < std::ssize(model.blocks); ++block) {
    const std::vector<std::vector<float>> reported = conditional_probabilities(chain, block);
    for (std::size_t i = 0; i < reported.size(); ++i) {
      for (std::size_t instance = 0; instance < reported[i].size(); ++instance) {
        State state = chain.state();
        Distribution expected;
        for (std::int32_t value = 0; value < chain.plan().kernels[block].extents[i]; ++value) {
          state.latents[model.blocks[block][i]][instance] = value;
          expected[canonical(model, state.latents)] = log_joint_of(chain.database(), state);
        }
        normalise(expected);
        const double error =
            std::abs(expected.at(canonical(model, chain.state().latents)) - reported[i][instance]);
        worst = std::isnan(error) ? infinity : std::max(worst, error);
      }
    }
  }
  return worst;
}

double recount_error(Chain& chain, Random& random, int sweeps) {
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (int block = 0; block < std::ssize(chain.plan().kernels); ++block) {
      chain.sweep_block(block, random);
    }
  }
  const std::vector<double> kept = tally_values(chain);
  chain.recount();
  const std::vector<double> counted = tally_values(chain);
  double worst = 0;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    worst = std::isnan(kept[i]) ? infinity : std::max(worst, std::abs(kept[i] - counted[i]));
  }
  return worst;
}

double frequency_error(Chain& chain, int steps, const std::function<void(Random&)>& step) {
  const Distribution posterior = exact_posterior(chain.database(), chain.state());
  double expected = 0;
  for (const auto& [latents, p] : posterior) {
    expected += std::min(2 * p, std::sqrt(2 * p * (1 - p) / (std::numbers::pi * steps)));
  }

  Random random(7);
  Visits visits;
  for (int i = 0; i < steps; ++i) {
    step(random);
    visits.add(chain);
  }
  const std::vector<double> gaps = visits.gaps_from(posterior);
  return std::accumulate(gaps.begin(), gaps.end(), 0.0) / expected;
}

Mean mean_log_joint(Chain& chain, int sweeps) {
  constexpr int batches = 40;
  Random random(11);
  double total = 0;
  double squares = 0;
  // The first batch is thrown away.
  for (int batch = -1; batch < batches; ++batch) {
    double mean = 0;
    for (int sweep = 0; sweep < sweeps / batches; ++sweep) {
      chain.sweep(random);
      mean += chain.log_joint() * batches / sweeps;
    }
    total += batch < 0 ? 0 : mean;
    squares += batch < 0 ? 0 : mean * mean;
  }
  const double mean = total / batches;
  return {mean, std::sqrt((squares / batches - mean * mean) / (batches - 1))};
}

}  // namespace gtm::test
