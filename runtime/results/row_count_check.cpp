#include "runtime/results/row_count_check.hpp"

#include <algorithm>
#include <cmath>

namespace gtm {
namespace {

/// The element of the array at `pointer` whose `key` is `value`, or null.
const Json* find_manifest_entry(const Json& manifest, const char* pointer, const char* key,
                                const Json& value) {
  const Json::json_pointer array(pointer);
  if (!manifest.contains(array)) return nullptr;
  for (const Json& entry : manifest.at(array)) {
    if (entry.at(key) == value) return &entry;
  }
  return nullptr;
}

std::int64_t get_option_value(const Json& manifest, const char* name) {
  return manifest.at("options").at(name);
}

std::int64_t count_saved_draws(const Json& manifest) {
  return manifest.at("posterior").at("draws").at("per_chain").get<std::int64_t>() *
         get_option_value(manifest, "chains");
}

std::int64_t count_latent_instances(const Json& manifest, const Json& name) {
  const Json* latent = find_manifest_entry(manifest, "/latents", "name", name);
  return latent == nullptr ? 0 : latent->at("instances").get<std::int64_t>();
}

}  // namespace

RowCountCheck::RowCountCheck(const Json& manifest, const std::string& name) {
  // Predictions, simulations and the journal of an earlier release record no counts.
  if (!manifest.contains("options")) return;
  if (name == "trace.csv") {
    const std::int64_t sweep_count =
        get_option_value(manifest, "warmup") + get_option_value(manifest, "sweeps");
    const std::int64_t period =
        std::max<std::int64_t>(get_option_value(manifest, "trace_every"), 1);
    expected_count_ = get_option_value(manifest, "chains") *
                      (sweep_count / period + (sweep_count % period == 0 ? 0 : 1));
  } else if (const Json* latent = find_manifest_entry(manifest, "/latents", "file", name)) {
    expected_count_ = latent->at("instances").get<std::int64_t>();
  } else if (const Json* estimate = find_manifest_entry(manifest, "/estimates", "file", name)) {
    expect_estimate(*estimate);
  } else {
    expect_posterior(manifest, name);
  }
}

void RowCountCheck::expect_estimate(const Json& entry) {
  const std::int64_t value_count = entry.at("values");
  expected_count_ = entry.at("instances").get<std::int64_t>() * value_count;
  const std::size_t value_column_count = entry.at("value_columns");
  if (value_column_count == 0) return;
  value_column_ = entry.at("index").size() - value_column_count;
  has_cluster_values_ = entry.at("index").at(*value_column_).at("kind") == "cluster";
  cells_per_instance_ = std::max<std::int64_t>(value_count, 1);
}

void RowCountCheck::expect_posterior(const Json& manifest, const std::string& name) {
  const auto find_entry = [&](const char* pointer) {
    return find_manifest_entry(manifest, pointer, "file", name);
  };
  if (name == "posterior/draws.csv") {
    expected_count_ = count_saved_draws(manifest);
  } else if (const Json* draws = find_entry("/posterior/draws/latents")) {
    expected_count_ = count_latent_instances(manifest, draws->at("name"));
  } else if (const Json* marginals = find_entry("/posterior/marginals")) {
    expected_count_ = marginals->at("instances").get<std::int64_t>();
    if (marginals->at("all_values") == true) probability_sum_ = 0;
  } else if (const Json* coherence = find_entry("/posterior/coherence")) {
    expected_count_ = std::ranges::count_if(
        coherence->at("topics"), [](const Json& topic) { return topic.at("npmi").is_number(); });
  }
}

void RowCountCheck::add_row(Fields row) {
  if (probability_sum_) *probability_sum_ += to_number(row.back());
  if (!value_column_ || *value_column_ >= row.size()) {
    ++count_;
  } else if (has_cluster_values_ && row[*value_column_] == "new") {
    ++new_row_count_;
  } else {
    count_ += row[*value_column_].empty() ? cells_per_instance_ - count_ % cells_per_instance_ : 1;
  }
}

bool RowCountCheck::is_complete() const {
  if (!expected_count_) return true;
  if (probability_sum_) {
    // Probabilities are written with 7 significant digits.
    const auto expected_sum = static_cast<double>(*expected_count_);
    return std::abs(*probability_sum_ - expected_sum) <= 1e-6 * expected_sum;
  }
  // A plate of fixed size may have a member that is named `new`.
  return count_ <= *expected_count_ && *expected_count_ <= count_ + new_row_count_;
}

std::optional<std::uint64_t> compute_draw_array_size(const Json& manifest,
                                                     const std::string& name) {
  constexpr std::uint64_t header_size = 128;
  const Json* entry = find_manifest_entry(manifest, "/posterior/draws/latents", "file", name);
  if (entry == nullptr) return std::nullopt;
  return header_size + entry->at("bytes_of_a_value").get<std::uint64_t>() *
                           count_saved_draws(manifest) *
                           count_latent_instances(manifest, entry->at("name"));
}

}  // namespace gtm
