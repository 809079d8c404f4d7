#include "runtime/posterior/top_values.hpp"

#include <algorithm>

#include "runtime/results/last_place.hpp"
#include "runtime/results/members_in_use.hpp"

namespace gtm {
namespace {

using Ranked = std::vector<std::pair<double, std::int32_t>>;

Codes highest(Ranked& ranked, std::int64_t count) {
  const auto end = ranked.begin() + std::min(count, std::ssize(ranked));
  std::ranges::partial_sort(ranked, end, {},
                            [](const auto& item) { return std::pair(-item.first, item.second); });
  Codes values;
  for (auto item = ranked.begin(); item != end; ++item) values.push_back(item->second);
  return values;
}

/// Where each instance is stored, since an open plate has room for more than its members.
std::vector<std::int64_t> stored_instances(const Chain& chain, const Parameter& parameter) {
  const std::map<int, int> sizes = open_sizes(chain);
  std::vector<std::int64_t> places = {0};
  for (const Expr& index : parameter.indices) {
    const Type type = index.type();
    const std::int64_t room = chain.plan().ranges.extent(type);
    const std::int64_t used = extent_in_use(chain.database(), type, sizes);
    std::vector<std::int64_t> longer;
    for (const std::int64_t place : places) {
      for (std::int64_t value = 0; value < used; ++value) longer.push_back(place * room + value);
    }
    places = std::move(longer);
  }
  return places;
}

}  // namespace

std::vector<Codes> top_values(const Sampled& sampled, int parameter, std::int64_t count) {
  const Plan& plan = sampled.chain->plan();
  const Parameter& declared = sampled.chain->model().parameters[parameter];
  const auto estimate = std::ranges::find_if(plan.estimates, [&](const PlannedEstimate& each) {
    return each.parameter == parameter && each.indices.size() > declared.indices.size();
  });
  if (estimate == plan.estimates.end()) return {};
  const Means& means = sampled.estimates.at(estimate - plan.estimates.begin());
  std::int64_t values = 1;
  for (const Expr& value : declared.values) values *= plan.ranges.extent(value.type());

  std::vector<Codes> tops;
  Ranked ranked;
  for (const std::int64_t instance : stored_instances(*sampled.chain, declared)) {
    ranked.clear();
    if (estimate->used) {
      for (const auto& [value, excess] : means.used[instance]) ranked.emplace_back(excess, value);
    } else if (values > 0) {
      const auto cells = std::span(means.cells).subspan(instance * values, values);
      LastPlace last;
      for (const double cell : cells) last.offer(cell);
      for (std::int32_t value = 0; value < values; ++value) {
        if (!last.is_tied() || cells[value] > last.least) ranked.emplace_back(cells[value], value);
      }
    }
    tops.push_back(highest(ranked, count));
  }
  return tops;
}

}  // namespace gtm
