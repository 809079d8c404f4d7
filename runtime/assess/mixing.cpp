#include "runtime/assess/mixing.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

#include "compiler/model/expr.hpp"

namespace gtm {
namespace {

using Points = std::vector<double>;

using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

double count_of(const auto& range) { return static_cast<double>(range.size()); }

double mean_of(const Points& points) {
  // Exact for a constant series, whose variance must come to 0.
  double excess = 0;
  for (const double point : points) excess += point - points[0];
  return points[0] + excess / count_of(points);
}

double variance_of(const Points& points) {
  const double mean = mean_of(points);
  double total = 0;
  for (const double point : points) total += (point - mean) * (point - mean);
  return total / (count_of(points) - 1);
}

Points for_each_chain(const Series& chains, double (*statistic)(const Points&)) {
  Points results(chains.size());
  std::ranges::transform(chains, results.begin(), statistic);
  return results;
}

Series transformed(Series chains, const auto& function) {
  for (Points& chain : chains) std::ranges::transform(chain, chain.begin(), function);
  return chains;
}

Points in_order(const Series& chains) {
  Points all;
  for (const Points& chain : chains) all.insert(all.end(), chain.begin(), chain.end());
  std::ranges::sort(all);
  return all;
}

double quantile(const Points& sorted, double share) {
  const double place = share * (count_of(sorted) - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(sorted[below], sorted[below + 1], place - static_cast<double>(below));
}

Series halves_of(const Series& chains) {
  Series halves;
  for (const Points& chain : chains) {
    halves.emplace_back(chain.begin(), chain.begin() + std::ssize(chain) / 2);
    halves.emplace_back(chain.end() - std::ssize(chain) / 2, chain.end());
  }
  return halves;
}

/// Ties share their mean rank, and ranks become normal scores with Blom's offset.
Series rank_normalised(const Series& chains) {
  const Points all = in_order(chains);
  return transformed(chains, [&](double point) {
    const auto [first, last] = std::ranges::equal_range(all, point);
    const double rank = static_cast<double>((first - all.begin()) + (last - all.begin()) + 1) / 2;
    const double share = (rank - 0.375) / (count_of(all) + 0.25);
    return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * share, InDoubles());
  });
}

double plain_rhat(const Series& chains) {
  const double length = count_of(chains[0]);
  const double within = mean_of(for_each_chain(chains, variance_of));
  return std::sqrt((length - 1) / length + variance_of(for_each_chain(chains, mean_of)) / within);
}

/// Sums autocorrelations in pairs, for as long as the pairs are positive, and makes them fall:
/// Geyer's initial monotone sequence.
double effective_size(Series chains) {
  const std::ptrdiff_t length = std::ssize(chains[0]);
  const double size = count_of(chains) * count_of(chains[0]);
  const Points means = for_each_chain(chains, mean_of);
  const double within = mean_of(for_each_chain(chains, variance_of));
  const double pooled = within * (1 - 1 / count_of(chains[0])) + variance_of(means);
  if (pooled == 0) return size;
  for (std::size_t i = 0; i < chains.size(); ++i) {
    for (double& point : chains[i]) point -= means[i];
  }
  const auto correlation = [&](std::ptrdiff_t lag) {
    double total = 0;
    for (const Points& chain : chains) {
      total += std::transform_reduce(chain.begin() + lag, chain.end(), chain.begin(), 0.0);
    }
    return 1 - (within - total / size) / pooled;
  };

  double even = 1;
  double pair = even + correlation(1);
  double least_pair = pair;
  double time = -1;
  for (std::ptrdiff_t lag = 2; lag < length - 2 && pair > 0; lag += 2) {
    least_pair = std::min(least_pair, pair);
    time += 2 * least_pair;
    even = correlation(lag);
    pair = even + correlation(lag + 1);
  }
  if (even > 0 || pair >= 0) time += even;
  return size / std::max(time, 1 / std::log10(size));
}

}  // namespace

Mixing mixing_of(const Series& chains) {
  if (chains.empty() || chains[0].size() < 4) return {not_a_number, not_a_number, not_a_number};
  const Series halves = halves_of(chains);
  const Points used = in_order(halves);
  if (used.front() == used.back()) return {not_a_number, not_a_number, not_a_number};

  const double median = quantile(used, 0.5);
  const Series bulk = rank_normalised(halves);
  const Series folded =
      rank_normalised(transformed(halves, [&](double point) { return std::abs(point - median); }));
  const Points all = in_order(chains);
  const auto tail = [&](double share) {
    const double limit = quantile(all, share);
    return effective_size(transformed(halves, [&](double x) { return x <= limit ? 1.0 : 0.0; }));
  };
  return {std::fmax(plain_rhat(bulk), plain_rhat(folded)), effective_size(bulk),
          std::min(tail(0.05), tail(0.95))};
}

}  // namespace gtm
