#include "runtime/predict/particle_count.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/predict/moments.hpp"
#include "runtime/predict/particle_filter.hpp"

namespace gtm {
namespace {

/// The variance of a case's log-likelihood, divided by its size, that is accepted.
constexpr double variance_tolerance = 0.008;
constexpr std::int64_t min_particle_count = 32;
constexpr std::int64_t max_particle_count = 2048;
/// The particles of one case then take 64 MB for each latent of a block, and as much to resample.
constexpr std::int64_t max_particle_values = 1 << 24;
/// Small inputs get more particles than they need, up to this total of particles times size.
constexpr std::int64_t min_total_work = 1 << 14;
/// The pilot's cases have at least this total size, and it has this many degrees of freedom.
constexpr std::int64_t pilot_size = 3000;
constexpr std::int64_t pilot_degrees_of_freedom = 8;

double measure_variance(Forward& forward, std::span<const NewCase* const> cases,
                        std::int64_t particle_count, Random& random) {
  const std::int64_t run_count = 2 + (pilot_degrees_of_freedom - 1) / std::ssize(cases);
  double variance = 0;
  std::int64_t size = 0;
  for (const NewCase* new_case : cases) {
    RunningMoments totals;
    for (std::int64_t run = 0; run < run_count; ++run) {
      const std::vector<double> logs =
          run_particle_filter(forward, *new_case, static_cast<int>(particle_count), random);
      totals.add_value(std::accumulate(logs.begin(), logs.end(), 0.0));
    }
    // A case that is possible in some runs only has too few particles.
    if (totals.count > 0 && totals.count < run_count) return infinity;
    variance += totals.get_variance();
    size += get_case_size(*new_case);
  }
  return variance / static_cast<double>(size);
}

}  // namespace

std::int64_t get_case_size(const NewCase& new_case) {
  std::int64_t variable_count = 0;
  for (const Item& item : new_case) variable_count += std::ssize(item.variables);
  return std::max(variable_count, std::ssize(new_case));
}

ParticleCount choose_particle_count(Forward& forward, std::span<const NewCase* const> cases,
                                    Random random) {
  std::int64_t total_size = 0;
  std::int64_t largest_size = 1;
  std::size_t pilot_case_count = 0;
  for (const NewCase* new_case : cases) {
    pilot_case_count += total_size < pilot_size ? 1 : 0;
    total_size += get_case_size(*new_case);
    largest_size = std::max(largest_size, get_case_size(*new_case));
  }
  const std::int64_t limit =
      std::clamp(max_particle_values / largest_size, min_particle_count, max_particle_count);
  const std::int64_t pilot_particle_count =
      std::clamp(min_total_work / total_size, min_particle_count, limit);
  // The variance is extrapolated as 1 / count. A pilot with many particles would cost as much as
  // the estimate, and its variance would depend on a few rare runs.
  const double variance =
      measure_variance(forward, cases.first(pilot_case_count), pilot_particle_count, random);
  const double needed_count =
      static_cast<double>(pilot_particle_count) * std::max(variance / variance_tolerance, 1.0);
  return {static_cast<int>(std::min(needed_count, static_cast<double>(limit))),
          needed_count <= static_cast<double>(limit)};
}

}  // namespace gtm
