// What a run's CSV files say at a glance: each parameter's top labels and each cluster's members.
// Text is as the user wrote it, so whoever prints it must escape it.
#pragma once

#include <filesystem>

#include "runtime/results/manifest.hpp"

namespace gtm {

/// One index cell of a result file, and what `--labels` says of it.
struct Label {
  std::string column;
  std::string text;
  std::vector<std::string> attributes;
};
using Key = std::vector<Label>;

/// "Smith (R)"; several labels are joined by `separator`.
std::string text_of(const Key& key, std::string_view separator = " ");
/// "Topic 2, Group 1".
std::string title_of(const Key& key);

struct Weighted {
  Key key;
  double weight = 0;
};

struct EstimateOverview {
  struct Instance {
    Key key;
    /// The values with the highest estimates, highest first, less those that tie for last place.
    /// For a parameter that ranges over nothing, each estimate under its name.
    std::vector<Weighted> top;
  };

  std::string name;
  std::string doc;
  std::string prior;
  std::string file;
  std::int64_t instance_count = 0;
  std::int64_t value_count = 0;
  bool has_values = false;
  /// Whether every column that it ranges over is of clusters.
  bool values_are_clusters = false;
  std::vector<Instance> instances;
};

struct LatentOverview {
  struct Cluster {
    /// The clusters among the variable's indices, and then its value.
    Key key;
    std::int64_t size = 0;
    /// The first few in the order of the input, each with the probability of its value.
    std::vector<Weighted> members;
  };

  std::string name;
  std::string doc;
  std::string type;
  std::string file;
  bool has_index = false;
  /// False for a variable over more rows than a reader could tell apart.
  bool lists_members = false;
  std::int64_t cluster_count = 0;
  std::vector<Cluster> clusters;
};

struct OverviewLimits {
  std::int64_t top = 10;
  std::int64_t members = 20;
  std::int64_t clusters = 200;
  /// A parameter with an instance for each document is known by its first few.
  std::int64_t other_instances = 3;
  /// Rows are listed as members only up to this many.
  std::int64_t rows = 200;
};

/// For an entry of the manifest's "latents", the index of the column that best sums up an instance:
/// `mode` if the file has it, and else `value`. That value's probability is in the next column.
std::size_t get_summary_column(const Json& entry);

/// `entry` is one of the manifest's "estimates" or "latents". These throw UserError for a damaged
/// file, and Json::exception for a damaged entry.
EstimateOverview read_estimate(const std::filesystem::path& run, const Json& entry,
                               const OverviewLimits& limits);
LatentOverview read_latent(const std::filesystem::path& run, const Json& entry,
                           const OverviewLimits& limits);

}  // namespace gtm
