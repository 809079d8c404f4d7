#include "runtime/report/memberships.hpp"

#include <tsl/robin_map.h>

#include <algorithm>

#include "compiler/model/evaluate.hpp"
#include "runtime/data/roles.hpp"
#include "runtime/report/certainty.hpp"
#include "runtime/report/figure_parts.hpp"

namespace gtm::report {
namespace {

using Measure = Membership::Measure;

constexpr std::int64_t max_contexts = 24;
/// A larger plate is no set of topics or years.
constexpr std::int64_t max_context_plate = 100;
constexpr std::int64_t shares_kept = 4;
/// Rows of words say nothing one by one, unless there are only a few.
constexpr std::int64_t max_rows_of_labels = 200;

/// How often each member meets each cluster.
class MeetingCounts {
 public:
  void add(std::int64_t member, std::int64_t cluster) { ++counts_[member << 32 | cluster]; }

  [[nodiscard]] std::vector<Membership::Entry> entries() const {
    std::vector<Membership::Entry> all;
    all.reserve(counts_.size());
    for (const auto& [key, count] : counts_) {
      all.push_back({static_cast<std::int32_t>(key >> 32), static_cast<std::int32_t>(key),
                     static_cast<double>(count)});
    }
    std::ranges::sort(all, {}, [](const Membership::Entry& it) {
      return std::tuple(it.member, -it.weight, it.cluster);
    });
    return all;
  }

 private:
  struct Scatter {
    std::size_t operator()(std::uint64_t key) const { return key * 0x9E3779B97F4A7C15 >> 32; }
  };
  tsl::robin_map<std::int64_t, std::int64_t, Scatter> counts_;
};

bool is_member(const Expr& index) { return index.type().kind == Kind::Member; }
bool is_one_plate(const Exprs& indices) { return indices.size() == 1 && is_member(indices[0]); }

/// Empty unless the column has each member of its plate just once.
Codes row_of_each(const Codes& column, std::int64_t members) {
  if (std::ssize(column) != members) return {};
  Codes rows(members, -1);
  for (std::int32_t row = 0; row < members; ++row) rows[column[row]] = row;
  return std::ranges::count(rows, -1) == 0 ? rows : Codes();
}

class MembershipFinder {
 public:
  explicit MembershipFinder(const Results& results) : results_(results), model_(results.model()) {}

  Memberships find() && {
    for (int id = 0; id < std::ssize(model_.parameters); ++id) {
      if (describes_clusters(results_, model_.parameters[id])) add_drawn(id);
      if (mixes_clusters(results_, model_.parameters[id])) add_mixed(model_.parameters[id]);
    }
    for (const auto add : {&MembershipFinder::add_assigned, &MembershipFinder::add_counted,
                           &MembershipFinder::add_rows}) {
      for (int id = 0; id < std::ssize(model_.latents); ++id) {
        const int clusters = results_.clusters_of(results_.type_of(id));
        if (clusters >= 0) (this->*add)(id, clusters);
      }
    }
    return std::move(found_);
  }

 private:
  void add_drawn(int id) {
    const Parameter& parameter = model_.parameters[id];
    Evaluator evaluate(results_.database, &results_.state);
    MeetingCounts counts;
    for (const Draw& draw : model_.draws) {
      // Pairs of rows are too many to visit one by one.
      if (draw.parameter != id || draw.scope.variables.size() != 1) continue;
      evaluate.for_each(draw.scope, [&] {
        counts.add(static_cast<std::int64_t>(evaluate(draw.values[0])),
                   static_cast<std::int64_t>(evaluate(draw.keys[0])));
      });
    }
    found_.push_back({Measure::Drawn, &parameter, parameter.values[0].type(),
                      results_.clusters_of(parameter.indices[0].type()), counts.entries()});
  }

  void add_mixed(const Parameter& parameter) {
    const Type members = parameter.indices[0].type();
    const Type clusters = parameter.values[0].type();
    Membership mixed{Measure::Mixed, &parameter, members, results_.clusters_of(clusters)};
    const std::vector<std::vector<Share>> tops = results_.top_estimates(parameter, shares_kept);
    for (std::int32_t member = 0; member < std::ssize(tops); ++member) {
      for (const auto& [cluster, weight] : tops[member]) {
        mixed.entries.push_back({member, cluster, weight});
      }
    }
    found_.push_back(std::move(mixed));
  }

  /// `instance_of` gives each member's instance of the latent.
  void assign(int id, int clusters, Type members, const Certainty& certainty,
              const std::function<std::int64_t(std::int32_t)>& instance_of = std::identity()) {
    Membership assigned{Measure::Assigned, &model_.latents[id], members, clusters};
    for (std::int32_t member = 0; member < results_.extent(members); ++member) {
      const std::int64_t at = instance_of(member);
      assigned.entries.push_back(
          {member, results_.state.latents[id][at], certainty.probabilities[at]});
      if (certainty.marginals.empty()) continue;
      for (const auto& [value, probability] : certainty.marginals[at]) {
        assigned.marginals.push_back({member, value, probability});
      }
    }
    found_.push_back(std::move(assigned));
  }

  void add_assigned(int id, int clusters) {
    const Exprs& indices = model_.latents[id].indices;
    if (is_one_plate(indices)) {
      return assign(id, clusters, indices[0].type(), read_certainty(results_, id));
    }
    if (indices.size() != 2 || !std::ranges::all_of(indices, is_member)) return;
    // The context is a plate of clusters if one is, and otherwise the smaller.
    const auto rank = [&](const Expr& index) {
      return std::pair(results_.clusters_of(index.type()) < 0, results_.extent(index.type()));
    };
    const bool is_first = rank(indices[0]) < rank(indices[1]);
    const Type within = indices[is_first ? 0 : 1].type();
    const Type members = indices[is_first ? 1 : 0].type();
    const std::int64_t contexts = results_.extent(within);
    const int of = results_.clusters_of(within);
    if (within == members || (of < 0 && contexts > max_context_plate)) return;
    const Certainty certainty = read_certainty(results_, id);
    for (const std::int32_t context : of >= 0 ? results_.clusters[of].largest(max_contexts)
                                              : first_codes(std::min(contexts, max_contexts))) {
      assign(id, clusters, members, certainty, [&](std::int64_t member) {
        return is_first ? context * results_.extent(members) + member : member * contexts + context;
      });
      found_.back().within = within;
      found_.back().context = context;
    }
  }

  [[nodiscard]] bool is_over_rows(int id) const {
    const Exprs& indices = model_.latents[id].indices;
    return indices.size() == 1 && indices[0].type().kind == Kind::Row;
  }

  void add_counted(int id, int clusters) {
    if (!is_over_rows(id)) return;
    const int table = model_.latents[id].indices[0].type().of;
    const std::vector<Column>& columns = model_.tables[table].columns;
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const Type members = columns[column].type;
      const auto covers = [&](const Membership& it) {
        return it.members == members && it.clusters == clusters;
      };
      if (members.kind != Kind::Member || std::ranges::any_of(found_, covers)) continue;
      const Codes& codes = results_.database.data().tables[table].columns[column].codes;
      if (const Codes rows = row_of_each(codes, results_.extent(members)); !rows.empty()) {
        assign(id, clusters, members, read_certainty(results_, id),
               [&](std::int32_t member) { return rows[member]; });
        continue;
      }
      MeetingCounts counts;
      for (std::size_t row = 0; row < codes.size(); ++row) {
        counts.add(codes[row], results_.state.latents[id][row]);
      }
      found_.push_back(
          {Measure::Counted, &model_.latents[id], members, clusters, counts.entries()});
    }
  }

  /// Rows are the members where nothing else is, as in a mixture of points.
  void add_rows(int id, int clusters) {
    if (!is_over_rows(id) || std::ranges::count(found_, clusters, &Membership::clusters) > 0) {
      return;
    }
    const Type rows = model_.latents[id].indices[0].type();
    const auto is_number = [](const Column& column) { return !column.type.is_finite(); };
    if (results_.extent(rows) <= max_rows_of_labels ||
        std::ranges::any_of(model_.tables[rows.of].columns, is_number)) {
      assign(id, clusters, rows, read_certainty(results_, id));
    }
  }

  const Results& results_;
  const Model& model_;
  Memberships found_;
};

bool maps_plate_to_plate(const Results& results, const Parameter& parameter) {
  const Json* entry = results.entry("estimates", parameter.name);
  return entry != nullptr && entry->at("value_columns") > 0 && is_one_plate(parameter.indices) &&
         is_one_plate(parameter.values);
}

}  // namespace

const char* Membership::measure_name() const {
  return std::array{"assigned", "mixed", "drawn", "counted"}.at(static_cast<std::size_t>(measure));
}

bool describes_clusters(const Results& results, const Parameter& parameter) {
  return maps_plate_to_plate(results, parameter) &&
         results.clusters_of(parameter.indices[0].type()) >= 0 &&
         results.clusters_of(parameter.values[0].type()) < 0;
}

bool mixes_clusters(const Results& results, const Parameter& parameter) {
  if (!maps_plate_to_plate(results, parameter)) return false;
  const Type index = parameter.indices[0].type();
  return index != parameter.values[0].type() &&
         (is_from_data(results.model(), index) || results.clusters_of(index) < 0) &&
         results.clusters_of(parameter.values[0].type()) >= 0;
}

Memberships find_memberships(const Results& results) { return MembershipFinder(results).find(); }

}  // namespace gtm::report
