#include "runtime/posterior/latent_summaries.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "runtime/data/roles.hpp"
#include "runtime/results/index_columns.hpp"
#include "runtime/results/members_in_use.hpp"

namespace gtm {
namespace {

/// A latent with more variables than this lists only the most frequent value of each.
constexpr std::int64_t max_variables_in_full = 100'000;
/// A latent whose items make more pairs than this lists the pairs among its first few.
constexpr double max_pairs = 5e6;
constexpr double pairs_of_first_few = 125'000;

/// Each count's share of the draws, ending a line.
std::vector<std::string> shares_of(const DrawList& draws) {
  std::vector<std::string> shares;
  for (std::size_t count = 0; count <= draws.size(); ++count) {
    shares.push_back(
        fmt::format("{:.7g}\n", static_cast<double>(count) / static_cast<double>(draws.size())));
  }
  return shares;
}

/// How often each value of a latent occurs in the draws, for one instance at a time.
class ValueCounter {
 public:
  /// Members of an open plate from `value_count` on are pooled as that number.
  ValueCounter(const DrawList& draws, int latent, std::int32_t value_count)
      : value_count_(value_count), counts_(value_count + 1), values_(draws.size() + 1) {
    for (const AlignedDraw* draw : draws) draws_.push_back(&draw->latents[latent]);
  }

  /// The distinct values of an instance, the most frequent first.
  std::span<const std::int32_t> rank_values(std::int64_t instance) {
    for (const std::int32_t value : std::span(values_).first(distinct_count_)) counts_[value] = 0;
    distinct_count_ = 0;
    for (const PackedCodes* codes : draws_) {
      const std::int32_t value = std::min((*codes)[instance], value_count_);
      values_[distinct_count_] = value;
      distinct_count_ += counts_[value]++ == 0 ? 1 : 0;
    }
    const std::span<std::int32_t> distinct = std::span(values_).first(distinct_count_);
    std::ranges::sort(distinct, {},
                      [&](std::int32_t value) { return std::pair(-counts_[value], value); });
    return distinct;
  }

  /// In the instance that was ranked last.
  [[nodiscard]] std::int32_t get_count(std::int32_t value) const { return counts_[value]; }

 private:
  std::vector<const PackedCodes*> draws_;
  std::int32_t value_count_;
  Codes counts_;
  Codes values_;
  std::size_t distinct_count_ = 0;
};

Json write_marginal(RunFolder& folder, const Database& database, int id, const State& reference,
                    const DrawList& draws) {
  const Latent& latent = database.model().latents[id];
  const IndexColumns index(database, latent.indices, {"value", "probability"});
  const std::int32_t known = value_count(database, latent.type, reference);
  ValueFields labels(database, latent.type);
  const std::vector<std::string> shares = shares_of(draws);
  ValueCounter counter(draws, id, known);

  const std::string name = "posterior/marginals/" + latent.name + ".csv";
  OutputFile file = index.create(folder, name, {"value", "probability"});
  const std::int64_t instances = index.instances();
  const bool all_values = instances <= max_variables_in_full;
  for (std::int64_t instance = 0; instance < instances; ++instance) {
    const std::span<const std::int32_t> values = counter.rank_values(instance);
    for (const std::int32_t value : values.first(all_values ? values.size() : 1)) {
      index.write(file, instance);
      file.write(value < known ? std::string_view(labels[value]) : "new,");
      file.write(shares[counter.get_count(value)]);
    }
  }
  file.close();
  return {{"name", latent.name},
          {"file", name},
          {"index", index.describe()},
          {"instances", instances},
          {"type", database.model().name_of(latent.type)},
          {"all_values", all_values}};
}

/// Some of a latent's indices, and what each combination of them adds to an instance's number.
struct Axes {
  Exprs indices;
  std::int64_t count = 1;
  std::vector<std::pair<std::int64_t, std::int64_t>> extents_and_strides;

  [[nodiscard]] std::int64_t offset(std::int64_t combination) const {
    std::int64_t total = 0;
    for (const auto& [extent, stride] : extents_and_strides) {
      total += combination % extent * stride;
      combination /= extent;
    }
    return total;
  }
};

/// Items are compared within each of the clusters that index them, as voters are within a topic.
std::pair<Axes, Axes> items_and_heads(const Database& database, const Latent& latent) {
  const auto is_head = [&](const Expr& index) {
    return is_cluster(database.model(), index.type());
  };
  const bool has_heads = !std::ranges::all_of(latent.indices, is_head);
  std::pair<Axes, Axes> both;
  std::int64_t stride = 1;
  for (const Expr& index : latent.indices | std::views::reverse) {
    Axes& axes = has_heads && is_head(index) ? both.second : both.first;
    const std::int64_t extent = database.extent(index.type());
    axes.indices.insert(axes.indices.begin(), index);
    axes.count *= extent;
    axes.extents_and_strides.emplace_back(extent, stride);
    stride *= extent;
  }
  return both;
}

std::optional<Json> write_pairs(RunFolder& folder, const Database& database, int id,
                                const DrawList& draws) {
  const Latent& latent = database.model().latents[id];
  const auto [items, heads] = items_and_heads(database, latent);
  const auto items_making = [&, head_count = static_cast<double>(heads.count)](double pairs) {
    return static_cast<std::int64_t>(std::sqrt(2 * pairs / head_count));
  };
  if (!is_cluster(database.model(), latent.type) || heads.count == 0) return std::nullopt;
  const std::int64_t listed =
      items.count <= items_making(max_pairs) ? items.count : items_making(pairs_of_first_few);
  if (listed < 2) return std::nullopt;

  const IndexColumns index(database, concat(concat(items.indices, items.indices), heads.indices),
                           {"probability"});
  const std::vector<std::string> shares = shares_of(draws);
  const std::string name = "posterior/co_membership/" + latent.name + ".csv";
  OutputFile file = index.create(folder, name, {"probability"});
  const std::int64_t length = std::ssize(draws);
  Codes values(listed * length);
  for (std::int64_t head = 0; head < heads.count; ++head) {
    for (std::int64_t item = 0; item < listed; ++item) {
      const std::int64_t instance = items.offset(item) + heads.offset(head);
      for (std::int64_t i = 0; i < length; ++i) {
        values[item * length + i] = draws[i]->latents[id][instance];
      }
    }
    for (std::int64_t first = 0; first < listed; ++first) {
      for (std::int64_t second = first + 1; second < listed; ++second) {
        std::int32_t together = 0;
        for (std::int64_t i = 0; i < length; ++i) {
          together += values[first * length + i] == values[second * length + i] ? 1 : 0;
        }
        if (together == 0) continue;
        index.write(file, (first * items.count + second) * heads.count + head);
        file.write(shares[together]);
      }
    }
  }
  file.close();
  return Json{{"name", latent.name},
              {"file", name},
              {"index", index.describe()},
              {"items", listed},
              {"items_in_all", items.count}};
}

}  // namespace

std::vector<std::optional<LatentModes>> compute_modes(const Database& database,
                                                      const AlignedDraws& draws) {
  std::vector<std::optional<LatentModes>> all(database.model().latents.size());
  for (int id = 0; id < std::ssize(all); ++id) {
    const Latent& latent = database.model().latents[id];
    if (!has_mode(latent)) continue;
    const std::int32_t known = value_count(database, latent.type, draws.reference);
    ValueCounter counter(draws.summary, id, known);
    LatentModes& modes = all[id].emplace(database.instances(latent));
    for (std::int64_t instance = 0; instance < std::ssize(modes); ++instance) {
      const std::int32_t value = counter.rank_values(instance)[0];
      modes[instance] = {value < known ? value : -1, static_cast<float>(counter.get_count(value)) /
                                                         static_cast<float>(draws.summary.size())};
    }
  }
  return all;
}

Json write_marginals(RunFolder& folder, const Database& database, const State& reference,
                     const DrawList& draws) {
  Json written = Json::array();
  for (int id = 0; id < std::ssize(database.model().latents); ++id) {
    written.push_back(write_marginal(folder, database, id, reference, draws));
  }
  return written;
}

Json write_co_membership(RunFolder& folder, const Database& database, const DrawList& draws) {
  Json written = Json::array();
  for (int id = 0; id < std::ssize(database.model().latents); ++id) {
    if (const auto entry = write_pairs(folder, database, id, draws)) written.push_back(*entry);
  }
  return written;
}

}  // namespace gtm
