#include "runtime/results/overview.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/data/csv.hpp"
#include "runtime/data/numbers.hpp"
#include "runtime/data/text_map.hpp"
#include "runtime/data/unicode.hpp"
#include "runtime/results/last_place.hpp"
#include "runtime/results/result_file.hpp"

namespace gtm {
namespace {

using Strings = std::vector<std::string>;

/// A title may run to a paragraph.
constexpr std::size_t max_attribute = 64;

/// An index column, and the columns of kind "label" that follow it.
struct IndexField {
  std::size_t column = 0;
  std::string name;
  std::string kind;
  std::vector<std::size_t> attributes;
};
using IndexFields = std::vector<IndexField>;

IndexFields fields_of(const Json& index, std::size_t begin, std::size_t end) {
  IndexFields fields;
  for (std::size_t i = begin; i < end; ++i) {
    if (index.at(i).at("kind") == "label" && !fields.empty()) {
      fields.back().attributes.push_back(i);
    } else {
      fields.push_back({i, index.at(i).at("name"), index.at(i).at("kind"), {}});
    }
  }
  return fields;
}

bool holds_clusters(const IndexField& field) { return field.kind == "cluster"; }

Key key_of(const IndexFields& fields, Fields row) {
  Key key;
  for (const IndexField& field : fields) {
    Label& label = key.emplace_back(Label{field.name, std::string(from_field(row[field.column]))});
    for (const std::size_t column : field.attributes) {
      if (row[column].empty()) continue;
      label.attributes.push_back(shortened(std::string(from_field(row[column])), max_attribute));
    }
  }
  return key;
}

/// Numbers by size, and other labels after them in the order of their text.
bool in_natural_order(const Key& a, const Key& b) {
  const auto rank = [](const Label& label) {
    return std::pair<std::size_t, std::string_view>(
        has_only_digits(label.text) ? label.text.size() : std::string::npos, label.text);
  };
  return std::ranges::lexicographical_compare(a, b, {}, rank, rank);
}

/// The highest estimates of one instance, kept as its rows go by.
class Ranking {
 public:
  explicit Ranking(std::int64_t limit) : limit_(limit) {}

  void offer(double weight, const IndexFields& fields, Fields row) {
    last_.offer(weight);
    ++count_;
    const auto place = std::ranges::upper_bound(top_, weight, std::greater(), &Weighted::weight);
    if (place - top_.begin() >= limit_) return;
    top_.insert(place, {key_of(fields, row), weight});
    if (std::ssize(top_) > limit_) top_.pop_back();
  }

  /// Labels that an instance never used tie for last place, and say nothing about it.
  std::vector<Weighted> finish(std::int64_t values, bool keeps_ties) && {
    if (!keeps_ties && count_ == values && last_.is_tied() && last_.ties < count_) {
      std::erase_if(top_, [&](const Weighted& item) { return item.weight == last_.least; });
    }
    // A prior has ruled these out.
    std::erase_if(top_, [](const Weighted& item) { return item.weight == 0; });
    return std::move(top_);
  }

 private:
  std::int64_t limit_;
  std::vector<Weighted> top_;
  LastPlace last_;
  std::int64_t count_ = 0;
};

}  // namespace

std::string text_of(const Key& key, std::string_view separator) {
  Strings parts;
  for (const auto& [column, text, attributes] : key) {
    parts.push_back(attributes.empty() ? text
                                       : fmt::format("{} ({})", text, fmt::join(attributes, ", ")));
  }
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string title_of(const Key& key) {
  Strings parts;
  for (const Label& label : key) parts.push_back(label.column + " " + text_of({label}));
  return fmt::format("{}", fmt::join(parts, ", "));
}

EstimateOverview read_estimate(const std::filesystem::path& run, const Json& entry,
                               const OverviewLimits& limits) {
  const Json& index = entry.at("index");
  const std::size_t width = index.size();
  const std::size_t split = width - std::min(entry.at("value_columns").get<std::size_t>(), width);
  const IndexFields keys = fields_of(index, 0, split);
  const IndexFields values = fields_of(index, split, width);
  EstimateOverview result{entry.at("name"),      entry.at("doc"),
                          entry.at("prior"),     entry.at("file"),
                          entry.at("instances"), entry.at("values"),
                          !values.empty(),       std::ranges::all_of(values, holds_clusters)};
  // Lists of labels, such as each class's answers to each question, are what a fit is read for.
  const bool shows_all =
      std::ranges::all_of(keys, holds_clusters) ||
      result.instance_count <= (result.values_are_clusters ? 4 : 20) * limits.other_instances;
  const std::int64_t wanted = shows_all ? limits.clusters : limits.other_instances;

  Strings header;
  Strings current;
  std::vector<Ranking> rankings;
  read_result(run / result.file, width + 1, header, [&](Fields row) {
    if (result.instances.empty() || !std::ranges::equal(current, row.first(split))) {
      if (std::ssize(result.instances) == wanted) return false;
      current.assign(row.begin(), row.begin() + static_cast<std::ptrdiff_t>(split));
      result.instances.push_back({key_of(keys, row), {}});
      rankings.emplace_back(limits.top);
    }
    if (values.empty()) {
      for (std::size_t i = width; i < std::min(row.size(), header.size()); ++i) {
        result.instances.back().top.push_back({{{"", header[i], {}}}, to_number(row[i])});
      }
    } else if (!row[split].empty()) {
      rankings.back().offer(to_number(row[width]), values, row);
    }
    return true;
  });
  const bool keeps_ties =
      result.values_are_clusters || result.value_count <= std::max<std::int64_t>(limits.top, 2);
  for (std::size_t i = 0; i < rankings.size() && result.has_values; ++i) {
    result.instances[i].top = std::move(rankings[i]).finish(result.value_count, keeps_ties);
  }
  return result;
}

std::size_t get_summary_column(const Json& entry) {
  return entry.at("index").size() + (entry.value("has_mode", false) ? 2 : 0);
}

LatentOverview read_latent(const std::filesystem::path& run, const Json& entry,
                           const OverviewLimits& limits) {
  const std::size_t width = entry.at("index").size();
  const IndexFields index = fields_of(entry.at("index"), 0, width);
  LatentOverview result{entry.at("name"), entry.at("doc"), entry.at("type"), entry.at("file"),
                        width > 0};
  result.lists_members = std::ranges::count(index, "row", &IndexField::kind) == 0 ||
                         entry.at("instances") <= limits.rows;
  // Clusters among the indices head the lists, as in the groups of each topic.
  IndexFields heads;
  IndexFields members;
  const bool has_members = !std::ranges::all_of(index, holds_clusters);
  for (const IndexField& field : index) {
    (has_members && holds_clusters(field) ? heads : members).push_back(field);
  }
  const std::size_t column = get_summary_column(entry);
  heads.push_back({column, result.type == "bool" ? result.name : result.type, "cluster", {}});

  TextMap<std::size_t> known;
  std::string joined;
  Strings header;
  read_result(run / result.file, column + 2, header, [&](Fields row) {
    joined.clear();
    for (const IndexField& head : heads) joined.append(row[head.column]).push_back('\0');
    LatentOverview::Cluster& cluster = result.clusters[known.find_or(joined, [&] {
      result.clusters.push_back({key_of(heads, row), 0, {}});
      return result.clusters.size() - 1;
    })];
    if (cluster.size++ < limits.members && result.lists_members && !members.empty()) {
      cluster.members.push_back({key_of(members, row), to_number(row[column + 1])});
    }
    return true;
  });
  std::ranges::sort(result.clusters, in_natural_order, &LatentOverview::Cluster::key);
  result.cluster_count = std::ssize(result.clusters);
  result.clusters.resize(std::min(result.cluster_count, limits.clusters));
  return result;
}

}  // namespace gtm
