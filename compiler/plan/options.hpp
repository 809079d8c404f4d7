// What a plan is made for.
#pragma once

#include "compiler/plan/ranges.hpp"

namespace gtm {

/// Overrides of the cost model, so that tests reach every kernel on tiny data.
struct ForcedChoices {
  std::optional<bool> fold_pairs;
  std::optional<bool> product;
  std::optional<bool> overlap;
  std::optional<bool> sparse;
  /// Whether rows are summarised, and members counted in a census.
  std::optional<bool> summarise;
  /// Whether grouped rows are multiplied one by one, in place of tables of rising factorials.
  std::optional<bool> list_rows;
  /// Added to the distance between a count and its limits, which is 0 for small counts.
  int slack = 0;
  /// The length of the queue of delayed moves.
  std::optional<int> delay;
  std::optional<bool> shard;
  std::optional<bool> shortlist;
  /// See fixed_counts.hpp.
  std::optional<bool> drop_counts;
};

enum class Usage : std::uint8_t {
  Draws,          ///< Variables are drawn one at a time, and some may be out.
  Sweeps,         ///< Whole blocks are drawn, in whatever order is fastest.
  ParallelSweeps  ///< Likewise, by several threads wherever the model allows.
};

struct PlanOptions {
  Usage usage = Usage::Draws;
  /// The width of the target's vectors, where it is to be less than the machine's.
  int vector_bytes = 64;
  ForcedChoices forced;
  Assumptions assumptions;
};

/// What the choice of a kernel reads, and the tallies that it may add to.
struct Planning {
  const Database& database;
  const PlanOptions& options;
  Joint& joint;
  Ranges& ranges;

  /// Adds a tally with the shape of `source`, and gives its number.
  [[nodiscard]] int add_shadow(int source, const std::string& suffix) const {
    const Tally& counts = joint.tallies[source];
    Tally shadow{Tally::Use::Shadow, counts.name + suffix, counts.indices, counts.fields};
    shadow.source = source;
    joint.tallies.push_back(shadow);
    ranges.extend(joint.tallies);
    return static_cast<int>(joint.tallies.size()) - 1;
  }
};

}  // namespace gtm
