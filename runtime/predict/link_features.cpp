#include "runtime/predict/link_features.hpp"

#include <fmt/format.h>

#include <cmath>

#include "compiler/model/evaluate.hpp"
#include "compiler/model/table_uses.hpp"
#include "compiler/plan/process_memory.hpp"
#include "compiler/syntax/errors.hpp"
#include "runtime/predict/forward.hpp"
#include "runtime/predict/observed_pairs.hpp"

namespace gtm {
namespace {

/// Each pair of classes is a new row, of about 200 bytes.
constexpr std::int64_t max_class_pairs = 500'000;
/// The coupling matrix H then takes 128 MB, and the features of all states 1 GB.
constexpr std::int64_t max_coupling_cells = 1 << 24;
constexpr std::int64_t max_feature_values = 1 << 28;

/// One end's classes and node factors in one state.
struct EndFactors {
  /// The nodes of each class, in ascending order.
  std::vector<Codes> classes;
  /// The combinations of the latents that the node factor reads.
  std::int64_t combination_count = 1;
  /// For each node and combination, relative to the first node of the class.
  std::vector<double> factors;
  /// Where each class starts on this end's axis of H, and the axis's length at the back. A class of
  /// one node has factors of 1, so its combinations are summed into one index.
  std::vector<std::int64_t> offsets = {0};

  [[nodiscard]] std::int64_t get_index(std::size_t class_index, std::int64_t combination) const {
    return offsets[class_index] + (classes[class_index].size() > 1 ? combination : 0);
  }
  [[nodiscard]] double get_factor(std::int32_t node, std::int64_t combination) const {
    return factors[node * combination_count + combination];
  }
};

using BothFactors = std::array<EndFactors, 2>;

/// Each end's probes hold the other end at its node in this pair. A fitted link is known to be
/// possible. Undirected probes must be canonical, which only the first and last nodes guarantee.
NodePair choose_anchor(const LinkTable& links, const Dataset& data) {
  const Rows& rows = data.tables[links.table];
  for (std::int64_t row = 0; row < rows.count && !links.is_undirected; ++row) {
    const std::optional<NodePair> link = link_in(links, rows, row);
    if (link && links.is_canonical_pair(link->first, link->second)) return *link;
  }
  return {0, links.nodes(data, 1) - 1};
}

class FeatureBuilder {
 public:
  FeatureBuilder(const Database& fitted, const LinkTable& links, LinkStructure structure)
      : fitted_(fitted),
        links_(links),
        structure_(std::move(structure)),
        anchor_(choose_anchor(links, fitted.data())) {
    for (const int end : {0, 1}) {
      std::vector<NodePair> probes;
      for (std::int32_t node = 0; node < count_nodes(end); ++node) {
        if (has_probe(end, node)) probes.push_back(get_probe(end, node));
      }
      is_possible_.at(end).resize(count_nodes(end));
      for (const auto& [source, target] : filter_possible(std::move(probes))) {
        is_possible_.at(end)[end == 0 ? source : target] = true;
      }
    }
  }

  /// Appends the features of one of `state_count` states.
  std::optional<FactorisationFailure> add_state(const State& state, int state_count) {
    if (!is_possible_[0][anchor_.first]) {
      return FactorisationFailure{"the model rules out the pair of the first and last nodes"};
    }
    BothFactors ends = {classify_nodes(0, state), classify_nodes(1, state)};
    const std::int64_t class_pair_count = std::ssize(ends[0].classes) * std::ssize(ends[1].classes);
    if (class_pair_count > std::min(max_class_pairs, count_nodes(0) * count_nodes(1) / 2)) {
      return FactorisationFailure{
          fmt::format("the model reads both nodes together, and tells apart {} and {}",
                      counted(std::ssize(ends[0].classes), "source"),
                      counted(std::ssize(ends[1].classes), "target"))};
    }
    load_probes(ends, state);
    for (const int end : {0, 1}) lay_out_axis(end, ends.at(end));
    const std::int64_t width = std::min(ends[0].offsets.back(), ends[1].offsets.back());
    if (ends[0].offsets.back() * ends[1].offsets.back() > max_coupling_cells ||
        width * state_count * (count_nodes(0) + count_nodes(1)) > max_feature_values) {
      return FactorisationFailure{
          fmt::format("its factors have rank {} in each of {}, which needs too much memory", width,
                      counted(state_count, "state"))};
    }
    require_state_memory(ends, width, state_count);
    for (const int end : {0, 1}) measure_node_factors(end, ends.at(end));
    append_features(ends, measure_coupling(ends));
    return std::nullopt;
  }

  LinkFeatures take_features() && {
    forward_.reset();
    return {concatenate_states(0), concatenate_states(1)};
  }

 private:
  [[nodiscard]] std::int64_t count_nodes(int end) const {
    return links_.nodes(fitted_.data(), end);
  }
  /// Counts the states that are yet to come too, so that a refusal comes at the first.
  void require_state_memory(const BothFactors& ends, std::int64_t width, int state_count) const {
    const std::int64_t state_values = width * (count_nodes(0) + count_nodes(1));
    // Concatenating the states copies them.
    const std::int64_t feature_values =
        state_values * (2 * std::int64_t{state_count} - std::ssize(state_features_[0]));
    const std::int64_t factor_values = ends[0].offsets.back() * ends[1].offsets.back() +
                                       count_nodes(0) * ends[0].combination_count +
                                       count_nodes(1) * ends[1].combination_count;
    require_memory(
        static_cast<double>(feature_values * sizeof(float) + factor_values * sizeof(double)),
        "searching the pairs");
  }

  [[nodiscard]] NodePair get_probe(int end, std::int32_t node) const {
    return end == 0 ? NodePair(node, anchor_.second) : NodePair(anchor_.first, node);
  }
  [[nodiscard]] bool has_probe(int end, std::int32_t node) const {
    const auto [source, target] = get_probe(end, node);
    return links_.is_canonical_pair(source, target);
  }
  [[nodiscard]] std::vector<NodePair> filter_possible(std::vector<NodePair> pairs) const {
    return possible_pairs(fitted_.model(), links_, fitted_.data(), std::move(pairs));
  }

  /// A node that cannot be at this end has no class. The anchor's other node has its own, since it
  /// has no probe.
  [[nodiscard]] EndFactors classify_nodes(int end, const State& state) const {
    EndFactors result;
    Evaluator evaluate(fitted_, &state);
    std::map<std::vector<double>, std::size_t> class_indices;
    for (std::int32_t node = 0; node < count_nodes(end); ++node) {
      if (!has_probe(end, node)) result.classes.push_back({node});
      if (!is_possible_.at(end)[node]) continue;
      evaluate.bind(structure_.at(end).node, node);
      std::vector<double> key;
      for (const Expr& expr : structure_.at(end).class_keys) {
        const double value = evaluate(expr);
        key.push_back(std::isnan(value) ? infinity : value);
      }
      const auto [entry, is_new] = class_indices.try_emplace(key, result.classes.size());
      if (is_new) result.classes.emplace_back();
      result.classes[entry->second].push_back(node);
    }
    return result;
  }

  [[nodiscard]] std::optional<NodePair> find_representative(const Codes& sources,
                                                            const Codes& targets) const {
    for (const std::int32_t source : {sources.front(), sources.back()}) {
      for (const std::int32_t target : {targets.back(), targets.front()}) {
        if (links_.is_canonical_pair(source, target)) return NodePair(source, target);
      }
    }
    return std::nullopt;
  }

  /// Makes `forward_` hold `state`, with a new row for every probe. It is compiled again only if
  /// the probes have changed.
  void load_probes(const BothFactors& ends, const State& state) {
    std::vector<NodePair> probes;
    for (const Codes& sources : ends[0].classes) {
      for (const Codes& targets : ends[1].classes) {
        if (const auto pair = find_representative(sources, targets)) probes.push_back(*pair);
      }
    }
    probes = filter_possible(std::move(probes));
    for (const int end : {0, 1}) {
      if (!structure_.at(end).has_node_factor) continue;
      for (std::int32_t node = 0; node < count_nodes(end); ++node) {
        if (is_possible_.at(end)[node]) probes.push_back(get_probe(end, node));
      }
    }
    std::ranges::sort(probes);
    probes.erase(std::unique(probes.begin(), probes.end()), probes.end());
    if (forward_ && probes == probes_) return forward_->hold(state);
    probes_ = std::move(probes);
    forward_.reset();
    forward_ = std::make_unique<Forward>(for_scoring(fitted_.model()), state,
                                         merge_links(links_, fitted_.data(), probes_));
    is_observed_ = is_observed_through_has(fitted_.model(), links_.table)
                       ? has_observation(forward_->database(), links_.table)
                       : std::vector<bool>(probes_.size(), true);
  }

  [[nodiscard]] std::size_t find_probe(NodePair pair) const {
    const auto found = std::ranges::lower_bound(probes_, pair);
    return (found != probes_.end() && *found == pair ? found : probes_.end()) - probes_.begin();
  }
  [[nodiscard]] const Item& get_probe_row(std::size_t probe) const {
    return forward_->cases().at(probe).front();
  }
  [[nodiscard]] std::int64_t count_values(int latent) const {
    const Chain& chain = forward_->chain();
    return chain.plan().ranges.extent(chain.model().latents[latent].type);
  }

  void lay_out_axis(int end, EndFactors& result) const {
    for (const int latent : structure_.at(end).latents) {
      result.combination_count *= count_values(latent);
    }
    for (const Codes& nodes : result.classes) {
      result.offsets.push_back(result.offsets.back() +
                               (nodes.size() > 1 ? result.combination_count : 1));
    }
  }

  [[nodiscard]] std::int64_t get_combination(int end, const Item& row) const {
    std::int64_t combination = 0;
    for (const int latent : structure_.at(end).latents) {
      combination =
          combination * count_values(latent) + forward_->chain().latent(latent)[row.number];
    }
    return combination;
  }

  /// The row's other latents are set to 0, so that they are equal for all nodes.
  void set_combination(int end, const Item& row, std::int64_t combination) {
    Chain& chain = forward_->chain();
    const std::vector<int>& latents = structure_.at(end).latents;
    for (const auto& [block, unit] : row.variables) {
      chain.remove(block, unit);
      for (const int latent : chain.model().blocks[block]) {
        std::int64_t remainder = combination;
        std::int64_t value = 0;
        for (auto i = std::ssize(latents) - 1; i >= 0; remainder /= count_values(latents[i--])) {
          if (latents[i] == latent) value = remainder % count_values(latent);
        }
        chain.latent(latent)[unit] = static_cast<std::int32_t>(value);
      }
      chain.add(block, unit);
    }
  }

  /// Between two nodes of one class, every factor of the joint but the node factor cancels.
  void measure_node_factors(int end, EndFactors& result) {
    result.factors.assign(count_nodes(end) * result.combination_count, 1);
    if (!structure_.at(end).has_node_factor) return;
    std::vector<double> first_logs(result.combination_count);
    for (const Codes& nodes : result.classes) {
      if (nodes.size() == 1) continue;
      for (const std::int32_t node : nodes) {
        const Item& row = get_probe_row(find_probe(get_probe(end, node)));
        // In descending order, so that the row ends at its placeholder values.
        for (std::int64_t combination = result.combination_count - 1; combination >= 0;
             --combination) {
          set_combination(end, row, combination);
          const auto [prior, likelihood] = forward_->weigh_item(row);
          if (node == nodes.front()) first_logs[combination] = prior + likelihood;
          const double factor = std::exp(prior + likelihood - first_logs[combination]);
          result.factors[node * result.combination_count + combination] =
              std::isfinite(factor) ? factor : 0;
        }
      }
    }
  }

  /// Calls `visit` at each allowed value of a row's variables, with the log ratio of the joint to
  /// its value at the start. The row is out, so only the size of an open plate changes that ratio.
  void enumerate_values(std::span<const Variable> variables, double log_ratio,
                        const std::function<void(double)>& visit) {
    if (variables.empty()) return visit(log_ratio);
    const auto [block, unit] = variables.front();
    Chain& chain = forward_->chain();
    chain.remove(block, unit);
    const std::span<const double> weights_view = chain.log_weights(block, unit);
    const std::vector<double> log_weights(weights_view.begin(), weights_view.end());
    chain.add(block, unit);
    for (std::int64_t candidate = 0; candidate < std::ssize(log_weights); ++candidate) {
      if (log_weights[candidate] == -infinity) continue;
      forward_->set(block, unit, candidate);
      enumerate_values(variables.subspan(1), log_ratio + log_weights[candidate], visit);
    }
    forward_->set(block, unit, 0);
  }

  /// H, with the source's axis outermost.
  std::vector<double> measure_coupling(const BothFactors& ends) {
    std::vector<double> coupling(ends[0].offsets.back() * ends[1].offsets.back());
    for (std::size_t source_class = 0; source_class < ends[0].classes.size(); ++source_class) {
      for (std::size_t target_class = 0; target_class < ends[1].classes.size(); ++target_class) {
        const std::optional<NodePair> pair =
            find_representative(ends[0].classes[source_class], ends[1].classes[target_class]);
        const std::size_t probe = pair ? find_probe(*pair) : probes_.size();
        if (!pair || probe == probes_.size() || !is_observed_[probe]) continue;
        const Item& row = get_probe_row(probe);
        std::vector<double> log_priors;
        std::vector<std::pair<std::int64_t, double>> log_terms;
        enumerate_values(row.variables, 0, [&](double log_ratio) {
          const auto [prior, likelihood] = forward_->weigh_item(row);
          const std::array combinations = {get_combination(0, row), get_combination(1, row)};
          const double node_factors = ends[0].get_factor(pair->first, combinations[0]) *
                                      ends[1].get_factor(pair->second, combinations[1]);
          log_priors.push_back(log_ratio + prior);
          log_terms.emplace_back(
              ends[0].get_index(source_class, combinations[0]) * ends[1].offsets.back() +
                  ends[1].get_index(target_class, combinations[1]),
              log_ratio + prior + likelihood - std::log(node_factors));
        });
        const double log_normaliser = log_sum_exp(log_priors);
        for (const auto& [cell, log_term] : log_terms) {
          if (std::isfinite(log_term)) coupling[cell] += std::exp(log_term - log_normaliser);
        }
      }
    }
    return coupling;
  }

  /// H is multiplied into the end with the longer axis, so that the features have the shorter.
  void append_features(const BothFactors& ends, const std::vector<double>& coupling) {
    const int short_end = ends[0].offsets.back() < ends[1].offsets.back() ? 0 : 1;
    const std::int64_t width = ends.at(short_end).offsets.back();
    const std::array<std::int64_t, 2> strides = {ends[1].offsets.back(), 1};
    for (const int end : {0, 1}) {
      const EndFactors& own = ends.at(end);
      FeatureMatrix& features = state_features_.at(end).emplace_back(count_nodes(end), width);
      std::vector<double> sums;
      for (std::size_t class_index = 0; class_index < own.classes.size(); ++class_index) {
        const std::int64_t offset = own.offsets[class_index];
        for (const std::int32_t node : own.classes[class_index]) {
          sums.assign(width, 0);
          for (std::int64_t index = offset; index < own.offsets[class_index + 1]; ++index) {
            const double factor = own.get_factor(node, index - offset);
            if (end == short_end) sums[index] = factor;
            for (std::int64_t column = 0; end != short_end && column < width; ++column) {
              sums[column] +=
                  factor * coupling[index * strides.at(end) + column * strides.at(short_end)];
            }
          }
          std::ranges::copy(sums, features.get_row(node).begin());
        }
      }
    }
  }

  FeatureMatrix concatenate_states(int end) {
    const std::vector<FeatureMatrix> parts = std::move(state_features_.at(end));
    std::int64_t width = 0;
    for (const FeatureMatrix& part : parts) width += part.column_count;
    FeatureMatrix result(count_nodes(end), width);
    for (std::int64_t node = 0; node < result.row_count; ++node) {
      auto output = result.get_row(node).begin();
      for (const FeatureMatrix& part : parts) {
        output = std::ranges::copy(part.get_row(node), output).out;
      }
    }
    return result;
  }

  const Database& fitted_;
  const LinkTable& links_;
  LinkStructure structure_;
  NodePair anchor_;
  /// For each end and node, whether the model allows its probe.
  std::array<std::vector<bool>, 2> is_possible_;
  /// Sorted, and in the order of the new rows of `forward_`.
  std::vector<NodePair> probes_;
  std::vector<bool> is_observed_;
  std::unique_ptr<Forward> forward_;
  std::array<std::vector<FeatureMatrix>, 2> state_features_;
};

}  // namespace

std::variant<LinkFeatures, FactorisationFailure> compute_link_features(PosteriorStates& states,
                                                                       const LinkTable& links) {
  auto structure = analyse_link_structure(states.get_database(), links);
  if (const auto* failure = std::get_if<FactorisationFailure>(&structure)) return *failure;
  FeatureBuilder builder(states.get_database(), links,
                         std::get<LinkStructure>(std::move(structure)));
  std::optional<FactorisationFailure> failure;
  states.visit_states([&](int, const State& state) {
    failure = builder.add_state(state, states.get_count());
    return !failure;
  });
  if (failure) return *failure;
  return std::move(builder).take_features();
}

}  // namespace gtm
