#include "runtime/predict/likeliest_links.hpp"

#include <fmt/format.h>

#include <cmath>

#include "compiler/syntax/errors.hpp"
#include "runtime/predict/link_features.hpp"
#include "runtime/predict/predictive.hpp"

namespace gtm {
namespace {

/// Up to this many pairs, evaluating them all is quicker than compiling the probes.
constexpr std::int64_t max_pairs_without_factors = 5000;
constexpr std::size_t pair_batch_size = 200'000;

/// Evaluates pairs as `score` does, a batch at a time, and keeps the best.
class PairEvaluator {
 public:
  PairEvaluator(PosteriorStates& states, const LinkTable& links, std::int64_t count, Random random)
      : states_(states), links_(links), random_(random), top_(count) {}

  void add_pair(NodePair pair) {
    batch_.push_back(pair);
    if (batch_.size() == pair_batch_size) evaluate_batch();
  }

  std::vector<ScoredPair> take_best() && {
    evaluate_batch();
    return std::move(top_).take_sorted();
  }

 private:
  void evaluate_batch() {
    const Database& fitted = states_.get_database();
    const std::vector<NodePair> pairs =
        possible_pairs(fitted.model(), links_, fitted.data(), std::exchange(batch_, {}));
    if (pairs.empty()) return;
    const Predictive predictive =
        compute_predictive(states_, merge_links(links_, fitted.data(), pairs), 0, random_);
    const ItemScores& scores = predictive.scores.at({Kind::Row, links_.table});
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const double probability = std::exp(scores.log_probabilities[i]);
      if (probability > top_.get_threshold()) top_.insert_pair({pairs[i], probability});
    }
  }

  PosteriorStates& states_;
  const LinkTable& links_;
  Random random_;
  std::vector<NodePair> batch_;
  TopPairs top_;
};

/// The canonical pairs that are linked, sorted.
std::vector<NodePair> list_linked_pairs(const LinkTable& links, const Rows& rows) {
  std::vector<NodePair> pairs;
  for (std::int64_t row = 0; row < rows.count; ++row) {
    std::optional<NodePair> link = link_in(links, rows, row);
    if (!link) continue;
    auto& [source, target] = *link;
    if (links.is_undirected && source > target) std::swap(source, target);
    if (links.is_canonical_pair(source, target)) pairs.push_back(*link);
  }
  std::ranges::sort(pairs);
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  return pairs;
}

std::int64_t count_canonical_pairs(const LinkTable& links, const Dataset& data) {
  const std::int64_t source_count = links.nodes(data, 0);
  if (links.plates[0] != links.plates[1]) return source_count * links.nodes(data, 1);
  return source_count * (source_count - 1) / (links.is_undirected ? 2 : 1);
}

}  // namespace

LikeliestLinks find_likeliest_links(PosteriorStates& states, const LinkTable& links,
                                    std::int64_t count, std::int64_t max_pairs, Random random) {
  const Model& model = states.get_database().model();
  const Dataset& data = states.get_database().data();
  if (!are_rows_exchangeable(model, links.table)) {
    fail_usage(fmt::format("the probability of a row of `{}` depends on the other new rows, so "
                           "pairs cannot be ranked",
                           model.tables[links.table].name),
               "give the rows to `gtm score` in their order");
  }
  const std::vector<NodePair> linked = list_linked_pairs(links, data.tables[links.table]);
  const auto is_candidate = [&](NodePair pair) {
    return links.is_canonical_pair(pair.first, pair.second) &&
           !std::ranges::binary_search(linked, pair);
  };
  LikeliestLinks result{{}, count_canonical_pairs(links, data) - std::ssize(linked)};
  PairEvaluator evaluator(states, links, count, random);

  if (result.unlinked_count > std::min(max_pairs, max_pairs_without_factors)) {
    const auto factorisation = compute_link_features(states, links);
    if (const auto* features = std::get_if<LinkFeatures>(&factorisation)) {
      result.is_factorised = true;
      // The features have single precision, so the probabilities are evaluated again.
      for (const ScoredPair& found :
           find_largest_products((*features)[0], (*features)[1], count, is_candidate)) {
        evaluator.add_pair(found.pair);
      }
    } else if (result.unlinked_count > max_pairs) {
      fail_usage(fmt::format("{} would be evaluated one by one, since the probability of a link "
                             "cannot be factorised: {}",
                             counted(result.unlinked_count, "unlinked pair"),
                             std::get<FactorisationFailure>(factorisation).reason),
                 fmt::format("allow that with --max-pairs {}", result.unlinked_count));
    }
  }
  for (std::int32_t source = 0; !result.is_factorised && source < links.nodes(data, 0); ++source) {
    for (std::int32_t target = 0; target < links.nodes(data, 1); ++target) {
      if (is_candidate({source, target})) evaluator.add_pair({source, target});
    }
  }
  result.pairs = std::move(evaluator).take_best();
  return result;
}

}  // namespace gtm
