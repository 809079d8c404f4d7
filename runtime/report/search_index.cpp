// What the search box looks through. It is most of a large report, so it is kept in columns.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/unicode.hpp"
#include "runtime/report/figures.hpp"
#include "runtime/report/grid.hpp"

namespace gtm::report {
namespace {

using Measure = Membership::Measure;

/// Of one plate.
constexpr std::size_t max_members = 100000;
/// Members times the variables that place them.
constexpr std::size_t max_places = 300000;
constexpr std::size_t max_text_bytes = 3000000;
constexpr std::size_t max_text_length = 300;
constexpr std::size_t clusters_for_each_member = 4;

/// For each member: its draws or rows, then its largest clusters and their shares in thousandths.
Json places(const Membership& membership, const Codes& kept, const std::vector<double>& totals) {
  const bool counts =
      membership.measure == Measure::Drawn || membership.measure == Measure::Counted;
  const auto& entries = membership.marginals.empty() ? membership.entries : membership.marginals;
  Json all = Json::array();
  for (const std::int32_t member : kept) {
    Codes place = {counts ? static_cast<std::int32_t>(totals[member]) : 0};
    auto entry = std::ranges::lower_bound(entries, member, {}, &Membership::Entry::member);
    for (std::size_t i = 0;
         i < clusters_for_each_member && entry != entries.end() && entry->member == member;
         ++i, ++entry) {
      const double share = entry->weight / (counts ? totals[member] : 1);
      place.insert(place.end(),
                   {entry->cluster, static_cast<std::int32_t>(std::lround(1000 * share))});
    }
    all.push_back(place);
  }
  return all;
}

/// Of the parameters that are a number for each member, such as a player's skill.
Json own_estimates(const Results& results, Type type, const Codes& kept) {
  Json all = Json::array();
  for (const Parameter& parameter : results.model().parameters) {
    const Json* entry = results.entry("estimates", parameter.name);
    std::optional<Grid> grid = entry != nullptr ? outline(parameter, *entry) : std::nullopt;
    if (!grid || grid->sides.size() != 1 || grid->sides[0].type != type) continue;
    grid->sides[0].shown = kept;
    fill(*grid, results, *entry);
    for (std::size_t i = 0; i < grid->names.size(); ++i) {
      for (double& value : grid->cells[i]) value = rounded(value);
      all.push_back(
          {{"name", parameter.name}, {"estimate", grid->names[i]}, {"values", grid->cells[i]}});
    }
  }
  return all;
}

Json index_of(const Results& results, Type type, const std::vector<const Membership*>& sources) {
  const Directory& directory = results.directory(type);
  std::vector<std::vector<double>> totals(sources.size(),
                                          std::vector<double>(results.extent(type)));
  std::vector<double> uses(results.extent(type));
  for (std::size_t i = 0; i < sources.size(); ++i) {
    for (const auto& [member, cluster, weight] : sources[i]->entries) {
      totals[i][member] += weight;
      if (sources[i]->measure >= Measure::Drawn) uses[member] += weight;
    }
  }
  const Codes kept =
      heaviest(uses, std::min(max_members, max_places / std::max<std::size_t>(sources.size(), 1)));
  const auto column = [&](const auto& value_of) {
    Json values = Json::array();
    for (const std::int32_t member : kept) values.push_back(value_of(member));
    return values;
  };

  Json index = {{"name", directory.name},
                {"count", uses.size()},
                {"labels", column([&](std::int32_t member) {
                   return shortened(directory.label(member), max_text_length);
                 })},
                {"categories", Json::array()},
                {"texts", Json::array()},
                {"estimates", own_estimates(results, type, kept)},
                {"sources", Json::array()}};
  for (const Category& category : directory.categories) {
    index["categories"].push_back(
        {{"name", category.name},
         {"values", category.values},
         {"codes", column([&](std::int32_t i) { return category.codes[i]; })}});
  }
  for (const Attribute* text : directory.texts) {
    const std::size_t length =
        std::min(max_text_length,
                 max_text_bytes / std::max<std::size_t>(kept.size() * directory.texts.size(), 1));
    index["texts"].push_back({{"name", text->name}, {"values", column([&](std::int32_t i) {
                                                       return shortened(text->values[i], length);
                                                     })}});
  }
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const Membership& source = *sources[i];
    index["sources"].push_back(
        {{"name", source.source->name},
         {"measure", source.measure_name()},
         {"clusters", source.clusters},
         {"within", source.within ? axis(results, *source.within, {source.context}) : Json()},
         {"places", places(source, kept, totals[i])}});
  }
  return index;
}

}  // namespace

Json search_index(const Results& results, const Memberships& memberships) {
  std::map<Type, std::vector<const Membership*>> sources;
  for (int plate = 0; plate < std::ssize(results.model().plates); ++plate) {
    if (results.model().plates[plate].members == Plate::Members::FromData) {
      sources[{Kind::Member, plate}];
    }
  }
  for (const Membership& each : memberships) sources[each.members].push_back(&each);
  Json all = Json::array();
  for (const auto& [type, its] : sources) all.push_back(index_of(results, type, its));
  return all;
}

}  // namespace gtm::report
