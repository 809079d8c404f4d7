#include "runtime/predict/inner_product_search.hpp"

#include <numeric>

namespace gtm {
namespace {

constexpr std::size_t max_leaf_size = 32;
/// Without it, rounding would make the search visit every pair of a large class of ties.
constexpr double tie_tolerance = 2e-6;

float compute_inner_product(std::span<const float> first, std::span<const float> second) {
  // Independent partial sums let the compiler vectorise without reordering.
  constexpr std::size_t lane_count = 16;
  std::array<float, lane_count> sums{};
  std::size_t i = 0;
  for (; i + lane_count <= first.size(); i += lane_count) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      sums[lane] += first[i + lane] * second[i + lane];
    }
  }
  for (; i < first.size(); ++i) sums[i % lane_count] += first[i] * second[i];
  return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

Codes list_rows(const FeatureMatrix& matrix) {
  Codes rows(matrix.row_count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

template <class Choose>
std::vector<float> reduce_columns(const FeatureMatrix& matrix, std::span<const std::int32_t> rows,
                                  Choose choose) {
  const std::span<const float> first = matrix.get_row(rows.front());
  std::vector<float> result(first.begin(), first.end());
  for (const std::int32_t row : rows) {
    std::ranges::transform(result, matrix.get_row(row), result.begin(), choose);
  }
  return result;
}

class ProductSearch {
 public:
  ProductSearch(const FeatureMatrix& sources, const FeatureMatrix& targets, std::int64_t count,
                const std::function<bool(NodePair)>& is_candidate)
      : sources_(sources),
        targets_(targets),
        is_candidate_(is_candidate),
        source_maxima_(reduce_columns(sources, list_rows(sources), std::ranges::max)),
        target_order_(list_rows(targets)),
        top_(count) {
    build_subtree(target_order_);
  }

  std::vector<ScoredPair> search_all() && {
    // The most promising sources come first, so that the threshold rises early.
    std::vector<std::pair<float, std::int32_t>> bounds;
    bounds.reserve(sources_.row_count);
    for (std::int32_t source = 0; source < sources_.row_count; ++source) {
      bounds.emplace_back(compute_bound(source, 0), source);
    }
    std::ranges::stable_sort(bounds, std::greater(), [](const auto& entry) { return entry.first; });
    for (const auto& [bound, source] : bounds) search_subtree(source, 0, bound);
    return std::move(top_).take_sorted();
  }

 private:
  struct TreeNode {
    std::span<const std::int32_t> targets;
    /// For each column. Its product with a source bounds that of every target here.
    std::vector<float> maxima;
    /// 0 for a leaf.
    std::array<std::size_t, 2> children{};
  };

  std::size_t build_subtree(std::span<std::int32_t> rows) {
    const std::size_t index = tree_.size();
    tree_.push_back({rows, reduce_columns(targets_, rows, std::ranges::max), {}});
    if (rows.size() <= max_leaf_size) return index;
    // The split is on the column that can loosen the bound most.
    const std::vector<float> minima = reduce_columns(targets_, rows, std::ranges::min);
    std::size_t column = 0;
    float largest_slack = 0;
    for (std::size_t i = 0; i < minima.size(); ++i) {
      const float slack = (tree_[index].maxima[i] - minima[i]) * source_maxima_[i];
      if (slack > largest_slack) std::tie(column, largest_slack) = std::pair(i, slack);
    }
    if (largest_slack == 0) return index;
    const auto get_value = [&](std::int32_t row) { return targets_.get_row(row)[column]; };
    const float middle = std::midpoint(minima[column], tree_[index].maxima[column]);
    std::ranges::stable_sort(rows, {}, get_value);
    // Each side gets an eighth at least, which bounds the depth and the number of leaves.
    const std::size_t split = std::clamp<std::size_t>(
        std::ranges::upper_bound(rows, middle, {}, get_value) - rows.begin(), rows.size() / 8,
        rows.size() - rows.size() / 8);
    const std::array children = {build_subtree(rows.first(split)),
                                 build_subtree(rows.subspan(split))};
    tree_[index].children = children;
    return index;
  }

  [[nodiscard]] float compute_bound(std::int32_t source, std::size_t index) const {
    return compute_inner_product(sources_.get_row(source), tree_[index].maxima);
  }

  [[nodiscard]] bool exceeds_threshold(float product) const {
    return product > top_.get_threshold() * (1 + tie_tolerance);
  }

  void search_subtree(std::int32_t source, std::size_t index, float bound) {
    if (!exceeds_threshold(bound)) return;
    const TreeNode& node = tree_[index];
    if (node.children[0] != 0) {
      const std::array bounds = {compute_bound(source, node.children[0]),
                                 compute_bound(source, node.children[1])};
      const std::size_t better = bounds[1] > bounds[0] ? 1 : 0;
      for (const std::size_t child : {better, 1 - better}) {
        search_subtree(source, node.children.at(child), bounds.at(child));
      }
      return;
    }
    for (const std::int32_t target : node.targets) {
      const float product =
          compute_inner_product(sources_.get_row(source), targets_.get_row(target));
      if (!exceeds_threshold(product) || !is_candidate_({source, target})) continue;
      top_.insert_pair({{source, target}, product});
      if (!exceeds_threshold(bound)) return;
    }
  }

  const FeatureMatrix& sources_;
  const FeatureMatrix& targets_;
  const std::function<bool(NodePair)>& is_candidate_;
  std::vector<float> source_maxima_;
  Codes target_order_;
  std::vector<TreeNode> tree_;
  TopPairs top_;
};

}  // namespace

std::vector<ScoredPair> find_largest_products(const FeatureMatrix& sources,
                                              const FeatureMatrix& targets, std::int64_t count,
                                              const std::function<bool(NodePair)>& is_candidate) {
  if (sources.values.empty() || targets.values.empty()) return {};
  return ProductSearch(sources, targets, count, is_candidate).search_all();
}

}  // namespace gtm
