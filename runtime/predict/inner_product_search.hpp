// Exact maximum inner product search over non-negative vectors, by branch and bound on a k-d tree.
#pragma once

#include <span>

#include "runtime/predict/top_pairs.hpp"

namespace gtm {

/// Row-major.
struct FeatureMatrix {
  std::int64_t row_count = 0;
  std::int64_t column_count = 0;
  std::vector<float> values;

  FeatureMatrix(std::int64_t rows, std::int64_t columns)
      : row_count(rows), column_count(columns), values(rows * columns) {}
  [[nodiscard]] std::span<float> get_row(std::int64_t row) {
    return std::span(values).subspan(row * column_count, column_count);
  }
  [[nodiscard]] std::span<const float> get_row(std::int64_t row) const {
    return std::span(values).subspan(row * column_count, column_count);
  }
};

/// The `count` pairs of a source row and a target row that pass `is_candidate` and have the largest
/// positive inner products. Products that agree to single-precision rounding count as ties.
std::vector<ScoredPair> find_largest_products(const FeatureMatrix& sources,
                                              const FeatureMatrix& targets, std::int64_t count,
                                              const std::function<bool(NodePair)>& is_candidate);

}  // namespace gtm
