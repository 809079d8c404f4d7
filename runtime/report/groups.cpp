// The groups that one latent makes in each context, and who moves between them.
#include <fmt/format.h>

#include <algorithm>

#include "compiler/syntax/errors.hpp"
#include "runtime/report/figures.hpp"

namespace gtm::report {
namespace {

constexpr std::size_t max_group_members = 12000;
constexpr std::size_t max_movers = 30;
/// Below this, a member's group is more a guess than a finding: it had few votes there, or none.
constexpr double least_sure = 0.9;

class Groups {
 public:
  Groups(const Results& results, std::span<const Membership> contexts)
      : contexts_(contexts),
        directory_(results.directory(contexts[0].members)),
        members_(static_cast<std::int32_t>(contexts[0].entries.size())),
        groups_(results.clusters[contexts[0].clusters].sizes.size()) {
    for (std::size_t context = 0; context < contexts.size(); ++context) {
      orders_.push_back(order(context));
    }
  }

  /// A member's colour is that of its category or, without one, of its group in the first context.
  [[nodiscard]] Json legend() const {
    if (directory_.categories.empty()) return nullptr;
    return {{"name", directory_.categories[0].name}, {"values", directory_.categories[0].values}};
  }

  [[nodiscard]] Json column(std::size_t context) const {
    std::vector<std::vector<Share>> members(groups_);
    for (const auto& [member, cluster, weight] : contexts_[context].entries) {
      members[cluster].push_back({member, weight});
    }
    Json all = Json::array();
    for (const std::int32_t k : orders_[context]) {
      std::ranges::stable_sort(members[k], {}, [&](const Share& it) {
        return std::pair(it.weight < least_sure,
                         directory_.categories.empty() ? 0 : colour(it.member));
      });
      const std::size_t limit = max_group_members / contexts_.size() / orders_[context].size();
      Json items = Json::array();
      std::map<std::int32_t, std::int64_t> colours;
      for (Share& each : members[k]) {
        ++colours[colour(each.member)];
        if (items.size() < limit) items.push_back(weighted_item(directory_, each));
        each.weight = 1;
      }
      all.push_back({{"cluster", k},
                     {"count", members[k].size()},
                     {"colours", colours},
                     {"items", items},
                     {"make_up", directory_.make_up(members[k])}});
    }
    return all;
  }

  /// [group, next group, colour] and how many members go that way, from one context to the next.
  [[nodiscard]] Json flows(std::size_t context) const {
    std::map<std::array<std::int32_t, 3>, std::int64_t> counts;
    for (std::int32_t member = 0; member < members_; ++member) {
      ++counts[{group(context, member), group(context + 1, member), colour(member)}];
    }
    return counts;
  }

  /// Group numbers mean nothing from one context to another, so a move is a change of company: one
  /// less the Jaccard index of a member's two sets of fellows, averaged over pairs of contexts.
  [[nodiscard]] std::vector<double> changes_of_company() const {
    std::vector<double> totals(members_);
    for (std::size_t a = 0; a < contexts_.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) add_changes(a, b, totals);
    }
    const auto contexts = static_cast<double>(contexts_.size());
    for (double& total : totals) total /= std::max(1.0, contexts * (contexts - 1) / 2);
    return totals;
  }

  [[nodiscard]] Json mover(std::int32_t member, double change) const {
    Json described = directory_.describe(member);
    described["change"] = rounded(change);
    for (const Membership& context : contexts_) {
      described["groups"].push_back(context.entries[member].cluster);
      described["weights"].push_back(rounded(context.entries[member].weight));
    }
    return described;
  }

 private:
  [[nodiscard]] std::int32_t group(std::size_t context, std::int32_t member) const {
    return contexts_[context].entries[member].cluster;
  }
  [[nodiscard]] std::int32_t colour(std::int32_t member) const {
    return directory_.categories.empty() ? group(0, member)
                                         : directory_.categories[0].codes[member];
  }

  /// The groups in use, each placed near where its members come from, so that few bands cross.
  [[nodiscard]] Codes order(std::size_t context) const {
    std::vector<double> places(groups_);
    for (std::size_t i = 0; context > 0 && i < orders_.back().size(); ++i) {
      places[orders_.back()[i]] = static_cast<double>(i);
    }
    std::vector<double> totals(groups_);
    std::vector<double> counts(groups_);
    for (std::int32_t member = 0; member < members_; ++member) {
      ++counts[group(context, member)];
      totals[group(context, member)] +=
          context > 0 ? places[group(context - 1, member)] : colour(member);
    }
    Codes used = first_codes(std::ssize(counts));
    std::erase_if(used, [&](std::int32_t k) { return counts[k] == 0; });
    std::ranges::stable_sort(used, {}, [&](std::int32_t k) { return totals[k] / counts[k]; });
    return used;
  }

  void add_changes(std::size_t a, std::size_t b, std::vector<double>& totals) const {
    Codes sure = first_codes(members_);
    std::erase_if(sure, [&](std::int32_t member) {
      return std::min(contexts_[a].entries[member].weight, contexts_[b].entries[member].weight) <
             least_sure;
    });
    std::vector<double> in_a(groups_);
    std::vector<double> in_b(groups_);
    std::map<std::pair<std::int32_t, std::int32_t>, double> in_both;
    for (const std::int32_t member : sure) {
      ++in_a[group(a, member)];
      ++in_b[group(b, member)];
      ++in_both[{group(a, member), group(b, member)}];
    }
    for (const std::int32_t member : sure) {
      const double kept = in_both[{group(a, member), group(b, member)}] - 1;
      const double either = in_a[group(a, member)] + in_b[group(b, member)] - 2 - kept;
      if (either > 0) totals[member] += 1 - kept / either;
    }
  }

  std::span<const Membership> contexts_;
  const Directory& directory_;
  std::int32_t members_;
  std::size_t groups_;
  std::vector<Codes> orders_;
};

}  // namespace

Json groups(const Results& results, std::span<const Membership> contexts) {
  const Groups groups(results, contexts);
  const Type within = *contexts[0].within;
  Codes shown;
  Json columns = Json::array();
  Json flows = Json::array();
  for (std::size_t i = 0; i < contexts.size(); ++i) {
    shown.push_back(contexts[i].context);
    columns.push_back(groups.column(i));
    if (i > 0) flows.push_back(groups.flows(i - 1));
  }
  const std::vector<double> changes = groups.changes_of_company();
  Json movers = Json::array();
  for (const std::int32_t member : heaviest(changes, max_movers)) {
    if (changes[member] > 0) movers.push_back(groups.mover(member, changes[member]));
  }
  Json made = figure("groups", *contexts[0].source);
  made.update({{"clusters", contexts[0].clusters},
               {"plate", results.directory(contexts[0].members).name},
               {"contexts", axis(results, within, shown)},
               {"legend", groups.legend()},
               {"columns", columns},
               {"flows", flows},
               {"movers", movers}});
  if (std::ssize(shown) < results.extent(within)) {
    made["notes"].push_back(fmt::format("This shows {} of the {} of {}.", shown.size(),
                                        counted(results.extent(within), "member"),
                                        results.model().name_of(within)));
  }
  return made;
}

}  // namespace gtm::report
