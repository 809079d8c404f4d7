#include "runtime/posterior/quantities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/data/roles.hpp"
#include "runtime/results/members_in_use.hpp"
#include "runtime/results/write.hpp"

namespace gtm {
namespace {

/// A latent is known by the sizes of this many of its clusters, the largest.
constexpr std::size_t max_clusters = 100;
/// A share is estimated closely enough from this many variables.
constexpr std::int64_t variables_compared = 50'000;

constexpr std::int64_t batches = 5;
/// Student's t with 4 degrees of freedom passes this once in a thousand times.
constexpr double clear_t = 7.2;
constexpr double least_gap = 0.01;

/// One state has log joints that differ in their last bits, as its labels change the order of a
/// sum. Ranks would magnify that.
void merge_rounding(Series& series) {
  std::vector<double*> points;
  for (std::vector<double>& chain : series) {
    for (double& point : chain) points.push_back(&point);
  }
  std::ranges::sort(points, {}, [](const double* point) { return *point; });
  for (std::size_t i = 1; i < points.size(); ++i) {
    if (*points[i] - *points[i - 1] <= 1e-11 * std::abs(*points[i])) *points[i] = *points[i - 1];
  }
}

Series series_of(const AlignedDraws& draws, const auto& read) {
  Series series;
  for (const DrawList& chain : draws.chains) {
    std::ranges::transform(chain, std::back_inserter(series.emplace_back()), read);
  }
  return series;
}

/// A cluster is a value within the clusters that index the latent, as a group is within a topic.
class ClusterSizes {
 public:
  ClusterSizes(const Database& database, int id, const State& reference)
      : database_(database),
        id_(id),
        latent_(database.model().latents[id]),
        count_(database.instances(latent_)),
        values_(value_count(database, latent_.type, reference)) {
    std::int64_t stride = count_;
    for (const Expr& index : latent_.indices) {
      const std::int64_t extent = database.extent(index.type());
      stride /= std::max<std::int64_t>(extent, 1);
      if (head_ || index.type().kind != Kind::Member ||
          !is_cluster(database.model(), index.type())) {
        continue;
      }
      head_ = index.type();
      heads_ = extent;
      stride_ = stride;
    }
    const Codes sizes = sizes_of(reference.latents[id]);
    largest_.resize(sizes.size());
    std::iota(largest_.begin(), largest_.end(), 0);
    std::ranges::stable_sort(largest_, std::greater(), [&](std::int32_t i) { return sizes[i]; });
    largest_.resize(std::min(largest_.size(), max_clusters));
  }

  void add_to(std::vector<Quantity>& quantities, const AlignedDraws& draws) const {
    const std::size_t first = quantities.size();
    for (const std::int32_t cluster : largest_) {
      quantities.push_back({name_of(cluster), id_, Series(draws.chains.size())});
    }
    for (const DrawList& chain : draws.chains) {
      for (const AlignedDraw* draw : chain) {
        const Codes sizes = sizes_of(draw->latents[id_]);
        for (std::size_t i = 0; i < largest_.size(); ++i) {
          quantities[first + i].series[draw->chain].push_back(sizes[largest_[i]]);
        }
      }
    }
  }

 private:
  [[nodiscard]] Codes sizes_of(const auto& values) const {
    Codes sizes(heads_ * values_);
    for (std::int64_t i = 0; i < count_; ++i) {
      const std::int32_t value = values[i];
      if (value < values_) ++sizes[(head_ ? i / stride_ % heads_ * values_ : 0) + value];
    }
    return sizes;
  }

  [[nodiscard]] std::string name_of(std::int32_t cluster) const {
    const std::string where =
        head_ ? fmt::format(" in {} {}", database_.model().name_of(*head_), cluster / values_ + 1)
              : "";
    return fmt::format("the count of {} = {}{}", latent_.name,
                       database_.label(latent_.type, cluster % values_), where);
  }

  const Database& database_;
  int id_;
  const Latent& latent_;
  std::int64_t count_;
  std::int32_t values_;
  std::optional<Type> head_;
  std::int64_t heads_ = 1;
  std::int64_t stride_ = 1;
  Codes largest_;
};

double share_that_differs(const PackedCodes& a, const PackedCodes& b, std::int64_t count) {
  // Steps of a large prime meet every index evenly, whatever the latent's shape.
  constexpr std::int64_t prime = 2'147'483'647;
  const std::int64_t step = count > variables_compared ? prime % count : 1;
  const std::int64_t compared = std::min(count, variables_compared);
  std::int64_t differing = 0;
  for (std::int64_t i = 0, at = 0; i < compared; ++i) {
    differing += a[at] != b[at] ? 1 : 0;
    at += at + step < count ? step : step - count;
  }
  return static_cast<double>(differing) / static_cast<double>(compared);
}

/// If two chains sample one distribution, a draw is no further from the other chain's than from a
/// distant one of its own. Means of batches allow for the correlation of successive draws.
ChainDistance compare(const DrawList& own, const DrawList& best, int latent, std::int64_t count) {
  const std::int64_t half = std::ssize(own) / 2;
  const std::int64_t batch = half / batches;
  ChainDistance result{latent, own[0]->chain};
  std::array<double, batches> gaps{};
  for (std::int64_t i = 0; i < batch * batches; ++i) {
    const auto distance = [&](const auto& early, const auto& late) {
      return share_that_differs(early[i]->latents[latent], late[i + half]->latents[latent], count) /
             static_cast<double>(2 * batch);
    };
    const double within = distance(own, own) + distance(best, best);
    const double between = distance(own, best) + distance(best, own);
    result.within += within / batches;
    result.between += between / batches;
    gaps[i / batch] += between - within;
  }
  const double gap = result.between - result.within;
  double squares = 0;
  for (const double each : gaps) squares += (each - gap) * (each - gap);
  result.differs =
      gap > std::max(least_gap, clear_t * std::sqrt(squares / (batches - 1) / batches));
  return result;
}

}  // namespace

Series get_trace_column(const Sampled& sampled, const Schedule& schedule, std::size_t column) {
  Series series;
  for (const auto& [sweeps, values] : sampled.traces) {
    std::vector<double>& points = series.emplace_back();
    for (std::size_t row = 0; row < sweeps.size(); ++row) {
      if (sweeps[row] <= schedule.warmup) continue;
      points.push_back(values[row * (values.size() / sweeps.size()) + column]);
    }
  }
  return series;
}

std::vector<Quantity> quantities_of(const Sampled& sampled, const Schedule& schedule,
                                    const AlignedDraws& draws) {
  const Plan& plan = sampled.chain->plan();
  const Model& model = sampled.chain->model();
  std::size_t column = 0;
  std::vector<Quantity> quantities = {
      {"the log joint", -1, get_trace_column(sampled, schedule, column++)}};
  merge_rounding(quantities[0].series);
  for (const OpenPlate& open : plan.joint.open_plates) {
    quantities.push_back({"the size of " + model.plates[open.plate].name, -1,
                          get_trace_column(sampled, schedule, column++)});
  }
  for (const auto& entry : plan.param_updates) {
    const int id = entry.first;
    const std::vector<std::string> names = param_columns(model, model.params[id]);
    for (std::size_t i = 0; i < names.size(); ++i, ++column) {
      quantities.push_back(
          {names[i], -1,
           draws.relabelled_params.contains(id)
               ? series_of(draws, [&](const AlignedDraw* draw) { return draw->params[id][i]; })
               : get_trace_column(sampled, schedule, column)});
    }
  }
  for (int id = 0; id < std::ssize(draws.reference.latents); ++id) {
    if (draws.reference.latents[id].empty()) continue;
    ClusterSizes(*plan.database, id, draws.reference).add_to(quantities, draws);
  }
  return quantities;
}

std::vector<ChainDistance> compare_with_best(const Database& database, const AlignedDraws& draws,
                                             int best) {
  std::vector<ChainDistance> comparisons;
  if (std::ssize(draws.chains[best]) < 2 * batches) return comparisons;
  for (int id = 0; id < std::ssize(database.model().latents); ++id) {
    const std::int64_t count = database.instances(database.model().latents[id]);
    for (int chain = 0; chain < std::ssize(draws.chains) && count > 0; ++chain) {
      if (chain == best) continue;
      comparisons.push_back(compare(draws.chains[chain], draws.chains[best], id, count));
    }
  }
  return comparisons;
}

}  // namespace gtm
