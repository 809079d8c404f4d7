// Detects a truncated CSV file in results whose run.json has no `checksums`.
#pragma once

#include <optional>

#include "runtime/results/manifest.hpp"
#include "runtime/results/result_file.hpp"

namespace gtm {

class RowCountCheck {
 public:
  /// `name` is the file's path in `manifest`.
  RowCountCheck(const Json& manifest, const std::string& name);

  void add_row(Fields row);
  /// True too if the manifest implies no row count for this file.
  [[nodiscard]] bool is_complete() const;

 private:
  void expect_estimate(const Json& entry);
  void expect_posterior(const Json& manifest, const std::string& name);

  std::optional<std::int64_t> expected_count_;
  std::int64_t count_ = 0;
  /// In an estimate, a rest row completes an instance, and a `new` row is no cell.
  std::optional<std::size_t> value_column_;
  bool has_cluster_values_ = false;
  std::int64_t cells_per_instance_ = 1;
  std::int64_t new_row_count_ = 0;
  /// In marginals, the probabilities of each instance sum to 1.
  std::optional<double> probability_sum_;
};

/// The size in bytes that `manifest` implies for the `.npy` file of draws `name`.
std::optional<std::uint64_t> compute_draw_array_size(const Json& manifest, const std::string& name);

}  // namespace gtm
