// The data coloured by cluster: histograms, scatter plots and sequences.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "compiler/model/evaluate.hpp"
#include "compiler/syntax/errors.hpp"
#include "runtime/data/unicode.hpp"
#include "runtime/report/figures.hpp"

namespace gtm::report {
namespace {

/// One for each colour.
constexpr std::size_t max_clusters_coloured = 8;
constexpr double max_bins = 48;
constexpr std::size_t max_points = 3000;
constexpr std::size_t max_histograms = 12;
constexpr std::size_t max_sequences = 8;
constexpr std::size_t max_sequence_length = 60;

/// Numbers that are observed under a parameter which a cluster picks. Where a plate of features
/// indexes the parameter too, each feature has its own.
struct Measured {
  const Draw* draw = nullptr;
  /// The draw's key that is a cluster.
  const Expr* cluster = nullptr;
  int clusters = 0;
  std::string name;
  std::vector<double> values;
  Codes of;
  /// What each value was measured on: a member that has the cluster, or else the row.
  Codes items;
};

std::vector<Measured> measure(const Results& results, const Draw& draw) {
  const auto is_cluster = [&](const Expr& key) { return results.clusters_of(key.type()) >= 0; };
  if (draw.of != Draw::Of::Observation || draw.values[0].type().is_finite() ||
      draw.keys.size() > 2 || draw.scope.variables.size() != 1 ||
      std::ranges::count_if(draw.keys, is_cluster) != 1) {
    return {};
  }
  const Expr& cluster = *std::ranges::find_if(draw.keys, is_cluster);
  const auto feature = std::ranges::find_if_not(draw.keys, is_cluster);
  const bool has_features = feature != draw.keys.end();
  if (has_features && feature->type().kind != Kind::Member) return {};
  std::vector<Measured> all(
      has_features ? std::min<std::size_t>(results.extent(feature->type()), max_histograms) : 1,
      {&draw, &cluster, results.clusters_of(cluster.type())});
  for (std::int64_t i = 0; i < std::ssize(all); ++i) {
    all[i].name = has_features                    ? results.directory(feature->type()).label(i)
                  : draw.values[0].is(Op::Column) ? draw.values[0].name()
                                                  : draw.target;
  }
  const bool has_items = has_features && cluster.is(Op::Latent) && cluster.operands().size() == 1;
  Evaluator evaluate(results.database, &results.state);
  std::int32_t row = 0;
  evaluate.for_each(draw.scope, [&] {
    const auto at = static_cast<std::size_t>(has_features ? evaluate(*feature) : 0);
    if (at >= all.size()) return;
    all[at].values.push_back(evaluate(draw.values[0]));
    all[at].of.push_back(static_cast<std::int32_t>(evaluate(cluster)));
    all[at].items.push_back(has_items ? static_cast<std::int32_t>(evaluate(cluster[0])) : row++);
  });
  std::erase_if(all, [](const Measured& it) { return it.values.empty(); });
  return all;
}

std::vector<Measured> find_measured(const Results& results) {
  std::vector<Measured> found;
  for (const Draw& draw : results.model().draws) {
    std::ranges::move(measure(results, draw), std::back_inserter(found));
  }
  found.resize(std::min(found.size(), max_histograms));
  return found;
}

Json start(const Results& results, const std::string& kind, const std::string& name, int clusters) {
  Json made = figure(kind, {name});
  made.update({{"clusters", clusters},
               {"shown", results.clusters[clusters].largest(max_clusters_coloured)}});
  return made;
}

/// The last row of counts is for the clusters that have no colour.
Json histogram(const Results& results, const Measured& measured) {
  Json made = start(results, "histogram", measured.name, measured.clusters);
  const Codes shown = made["shown"];
  const auto [low, high] = std::ranges::minmax(measured.values);
  const double wanted = std::min(max_bins, 6 + 2 * std::sqrt(measured.values.size()));
  double width = high > low ? (high - low) / std::floor(wanted) : 1;
  const bool is_whole = measured.draw->values[0].type().is_whole();
  if (is_whole) width = std::ceil(width);
  const auto bin = [&, low = low](double value) {
    return static_cast<std::size_t>(std::min(max_bins, (value - low) / width));
  };
  std::vector<Codes> counts(shown.size() + 1, Codes(bin(high) + 1));
  for (std::size_t i = 0; i < measured.values.size(); ++i) {
    ++counts[std::ranges::find(shown, measured.of[i]) - shown.begin()][bin(measured.values[i])];
  }
  made.update({{"low", low - (is_whole ? 0.5 : 0)}, {"width", width}, {"counts", counts}});
  return made;
}

/// Without `across`, against the order of the rows. Null if no item has both.
Json scatter(const Results& results, const Measured& up, const Measured* across) {
  std::unordered_map<std::int32_t, double> xs;
  for (std::size_t i = 0; across != nullptr && i < across->items.size(); ++i) {
    xs.emplace(across->items[i], across->values[i]);
  }
  Json made = start(results, "scatter", up.name, up.clusters);
  made.update({{"across", across != nullptr ? across->name : "row"}, {"points", Json::array()}});
  const std::size_t step = (up.values.size() + max_points - 1) / max_points;
  for (std::size_t i = 0; i < up.values.size(); i += step) {
    if (across != nullptr && !xs.contains(up.items[i])) continue;
    made["points"].push_back(
        {across != nullptr ? xs[up.items[i]] : static_cast<double>(i + 1), up.values[i], up.of[i]});
  }
  if (step > 1) made["notes"].push_back(fmt::format("One row in {} is drawn.", step));
  return made["points"].empty() ? Json() : made;
}

/// The latents that depend on the row before, as a hidden Markov model's states do, and the
/// grouping in which they do.
std::map<int, int> find_chains(const Model& model) {
  std::map<int, int> groupings;
  for (const Draw& draw : model.draws) {
    for (const Expr& key : draw.keys) {
      for (const Expr& earlier : collect(key, [](const Expr& it) {
             return it.is(Op::Latent) && it.operands().size() == 1 && it[0].is(Op::Prev);
           })) {
        groupings.emplace(earlier.id(), earlier[0].id());
      }
    }
  }
  return groupings;
}

Json sequences(const Results& results, int latent, int grouping) {
  const Model& model = results.model();
  const auto [table, by] = model.groupings[grouping];
  const Order& order = results.database.order(grouping);
  const Rows& rows = results.database.data().tables[table];
  const auto text = [&, table = table](std::int32_t row, int column) {
    return shortened(cell_text(results.database, table, column, row), 40);
  };
  Json made = start(results, "sequences", model.latents[latent].name,
                    results.clusters_of(results.type_of(latent)));
  made.update({{"doc", model.latents[latent].doc}, {"sequences", Json::array()}});
  for (std::int32_t first = 0; first < rows.count && made["sequences"].size() < max_sequences;
       ++first) {
    if (order.prev[first] != first) continue;
    Json steps = Json::array();
    for (std::int32_t row = first; steps.size() < max_sequence_length; row = order.next[row]) {
      std::vector<std::string> parts;
      for (int column = 0; column < std::ssize(rows.columns); ++column) {
        if (column != by) parts.push_back(text(row, column));
      }
      steps.push_back(
          {fmt::format("{}", fmt::join(parts, " ")), results.state.latents[latent][row]});
      if (order.next[row] == row) break;
    }
    made["sequences"].push_back({{"title", by < 0 ? "" : text(first, by)}, {"steps", steps}});
  }
  made["notes"].push_back(
      fmt::format("At most the first {} rows of the first {} sequences are shown.",
                  max_sequence_length, max_sequences));
  return made;
}

}  // namespace

Json data_figures(const Results& results) {
  Json all = Json::array();
  const std::vector<Measured> measured = find_measured(results);
  for (const Measured& each : measured) all.push_back(histogram(results, each));
  const auto pair = std::ranges::adjacent_find(measured, [](const Measured& a, const Measured& b) {
    return a.draw == b.draw || (a.draw->keys == b.draw->keys &&
                                a.draw->scope.guard == b.draw->scope.guard && a.of == b.of);
  });
  if (pair != measured.end()) {
    if (Json made = scatter(results, pair[1], &pair[0]); !made.is_null()) all.push_back(made);
  }
  for (const auto& [latent, grouping] : find_chains(results.model())) {
    if (results.clusters_of(results.type_of(latent)) < 0) continue;
    const auto emitted = std::ranges::find_if(measured, [id = latent](const Measured& it) {
      return it.cluster->is(Op::Latent) && it.cluster->id() == id;
    });
    all.push_back(emitted != measured.end() ? scatter(results, *emitted, nullptr)
                                            : sequences(results, latent, grouping));
  }
  return all;
}

}  // namespace gtm::report
