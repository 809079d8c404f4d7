// A run as its report sees it: which plates hold clusters, and what their members are called.
#pragma once

#include <filesystem>
#include <map>

#include "compiler/model/database.hpp"
#include "runtime/report/directory.hpp"
#include "runtime/results/manifest.hpp"

namespace gtm::report {

/// The values that some latent variable takes: topics, roles, or the two of a bool.
struct Clusters {
  Type type;
  std::string name;
  /// How many variables have each value.
  std::vector<double> sizes;
  /// A few labels that tell each from the others, where a parameter gives it some.
  std::vector<std::vector<std::string>> words;

  /// At most `limit` of them, in the order of their numbers.
  [[nodiscard]] Codes largest(std::size_t limit) const;
};

class Results {
 public:
  Results(std::filesystem::path folder, const Json& manifest, const Database& database,
          State last_state);

  [[nodiscard]] const Model& model() const { return database.model(); }
  [[nodiscard]] std::int64_t extent(Type type) const;
  /// The position in `clusters`, or -1.
  [[nodiscard]] int clusters_of(Type type) const;
  /// A latent's type. Each bool has its own, since one's `true` has nothing to do with another's.
  [[nodiscard]] Type type_of(int latent) const;
  [[nodiscard]] const Directory& directory(Type type) const;
  /// "Topic 3", or a label from the data that needs no more.
  [[nodiscard]] std::string cluster_name(int of, std::int64_t cluster) const;
  /// The manifest's entry for a name in a list such as "estimates" or "intervals", or null.
  [[nodiscard]] const Json* entry(const std::string& list, const std::string& name) const;
  /// For each instance of a parameter from one plate to another, the values that `gtm show` would
  /// list with `--top`.
  [[nodiscard]] std::vector<std::vector<Share>> top_estimates(const Parameter& parameter,
                                                              std::int64_t top) const;

  std::filesystem::path folder;
  const Json& manifest;
  const Database& database;
  /// The last state, with each `mode` in place of its value where the run has one.
  State state;
  std::vector<Clusters> clusters;

 private:
  void read_modes(int latent);

  std::map<int, int> open_sizes_;
  mutable std::map<Type, Directory> directories_;
};

}  // namespace gtm::report
