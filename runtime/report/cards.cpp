// A card for each cluster, with its top labels and its members.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/unicode.hpp"
#include "runtime/report/figures.hpp"
#include "runtime/report/grid.hpp"

namespace gtm::report {
namespace {

using Measure = Membership::Measure;

constexpr std::size_t max_cards = 200;
constexpr std::int64_t top_labels = 30;
/// Over all clusters. A few broad ones differ only well down their lists.
constexpr std::int64_t labels_read = 4000;
constexpr std::size_t max_labels_listed = 100;
constexpr std::size_t words_in_a_name = 3;
/// Of one variable, over all cards.
constexpr std::size_t max_members_listed = 6000;

/// Each cluster's members. Of a mixture, a member counts where it has its largest share.
std::vector<std::vector<Share>> members_by_cluster(const Membership& membership,
                                                   std::size_t count) {
  std::vector<std::vector<Share>> members(count);
  std::int32_t previous = -1;
  for (const auto& [member, cluster, weight] : membership.entries) {
    if (membership.measure != Measure::Mixed || member != previous) {
      members[cluster].push_back({member, weight});
    }
    previous = member;
  }
  // Probabilities near 1 differ by nothing that a reader cares for, so they keep the input's order.
  const auto rank = [&](const Share& it) {
    return membership.measure == Measure::Assigned ? std::round(100 * it.weight) : it.weight;
  };
  for (auto& each : members) std::ranges::stable_sort(each, std::greater(), rank);
  return members;
}

std::vector<std::vector<Share>> top_labels_of(const Results& results, const Membership& drawn) {
  const Clusters& clusters = results.clusters[drawn.clusters];
  std::int64_t top =
      std::max(top_labels, labels_read / std::max<std::int64_t>(std::ssize(clusters.sizes), 1));
  // A whole distribution would come with the labels that the cluster never used.
  if (const std::int64_t all = results.extent(drawn.members); all > 10) {
    top = std::min(top, all - 1);
  }
  const Model& model = results.model();
  return results.top_estimates(model.parameters[find_named(model.parameters, drawn.source->name)],
                               top);
}

/// Words stand in one column of the data, where the nodes that they describe stand in several.
std::int64_t columns_of(const Model& model, Type members) {
  std::int64_t count = 0;
  for (const Table& table : model.tables) {
    count += std::ranges::count(table.columns, members, &Column::type);
  }
  return count;
}

/// By their top labels, passing over those that are about as common everywhere.
void name_clusters(Clusters& clusters, const Directory& directory, const Membership& drawn,
                   std::vector<std::vector<Share>> tops) {
  constexpr double least_lift = 1.5;
  double all = 0;
  for (const Membership::Entry& entry : drawn.entries) all += entry.weight;
  const auto stands_out = [&](const Share& it) {
    double draws = 0;
    for (const Membership::Entry& entry :
         std::ranges::equal_range(drawn.entries, it.member, {}, &Membership::Entry::member)) {
      draws += entry.weight;
    }
    return it.weight * all >= least_lift * draws;
  };
  for (std::size_t k = 0; k < tops.size(); ++k) {
    std::ranges::stable_partition(tops[k], stands_out);
    for (const Share& each : tops[k]) {
      if (clusters.sizes[k] == 0 || clusters.words[k].size() == words_in_a_name) break;
      clusters.words[k].push_back(shortened(directory.label(each.member), 60));
    }
  }
}

Json list(const Membership& membership, const Directory& directory, std::vector<Share> members,
          std::span<const Share> listed) {
  Json items = Json::array();
  for (const Share& each : listed) items.push_back(weighted_item(directory, each));
  if (membership.measure == Measure::Assigned || membership.measure == Measure::Mixed) {
    for (Share& each : members) each.weight = 1;
  }
  return {{"count", members.size()}, {"items", items}, {"make_up", directory.make_up(members)}};
}

/// Puts an interval beside each top label, where the run has one.
void add_intervals(Json& lists, const Results& results, const Membership& drawn, const Codes& shown,
                   const std::vector<std::vector<Share>>& tops) {
  std::set<std::int32_t> used;
  for (const std::int32_t k : shown) {
    for (const Share& each : tops[k]) used.insert(each.member);
  }
  const Codes members(used.begin(), used.end());
  const Grid grid{{{results.clusters[drawn.clusters].type, shown}, {drawn.members, members}}};
  for (const Intervals& intervals : read_intervals(grid, results, drawn.source->name)) {
    for (std::size_t i = 0; i < shown.size(); ++i) {
      Json& items = lists[i]["items"];
      for (std::size_t j = 0; j < items.size(); ++j) {
        const std::size_t cell =
            i * members.size() +
            (std::ranges::lower_bound(members, tops[shown[i]][j].member) - members.begin());
        if (std::isnan(intervals.lower[cell])) continue;
        items[j]["interval"] = {rounded(intervals.lower[cell]), rounded(intervals.upper[cell])};
      }
    }
  }
}

}  // namespace

Json cards(Results& results, int of, const Memberships& memberships) {
  std::vector<const Membership*> parts;
  for (const Membership& each : memberships) {
    if (each.clusters == of && !each.within) parts.push_back(&each);
  }
  if (parts.empty()) return nullptr;
  std::ranges::stable_sort(parts, {}, [&](const Membership* it) {
    return std::pair(it->measure != Measure::Drawn, columns_of(results.model(), it->members));
  });

  Clusters& clusters = results.clusters[of];
  const Codes shown = clusters.largest(max_cards);
  Json made = figure("cards", {clusters.name});
  made.update({{"clusters", of}, {"shown", shown}, {"parts", Json::array()}});
  if (shown.size() < clusters.sizes.size()) {
    made["notes"].push_back(fmt::format("These are the {} largest of {}.", shown.size(),
                                        counted(std::ssize(clusters.sizes), "cluster")));
  }
  for (const Membership* part : parts) {
    const Directory& directory = results.directory(part->members);
    const auto members = members_by_cluster(*part, clusters.sizes.size());
    const bool is_drawn = part->measure == Measure::Drawn;
    const auto listed = is_drawn ? top_labels_of(results, *part) : members;
    if (is_drawn && part == parts[0]) name_clusters(clusters, directory, *part, listed);
    Json lists = Json::array();
    for (const std::int32_t k : shown) {
      const std::size_t count = std::min(
          listed[k].size(), is_drawn ? max_labels_listed : max_members_listed / shown.size());
      lists.push_back(list(*part, directory, members[k], std::span(listed[k]).first(count)));
    }
    if (is_drawn) add_intervals(lists, results, *part, shown, listed);
    made["parts"].push_back({{"name", part->source->name},
                             {"doc", part->source->doc},
                             {"plate", directory.name},
                             {"measure", part->measure_name()},
                             {"lists", lists}});
  }
  return made;
}

}  // namespace gtm::report
