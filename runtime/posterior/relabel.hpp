// Renumbering the clusters of a state.
#pragma once

#include "compiler/model/database.hpp"

namespace gtm {

/// Latents whose values can be renumbered together without changing a state's probability.
struct Symmetry {
  /// A member of a plate, or a bool.
  Type type;
  std::vector<int> latents;
  /// For each member of a plate of fixed size: only those of one colour may trade numbers.
  Codes colours;
  /// Empty, or for each latent an expression of its indices, such as the topic of a group, within
  /// each of whose values the clusters are numbered afresh.
  Exprs strata;
  /// The latents that are indexed by the plate, and the sampled lists over it, follow its members.
  bool moves_indices = false;
  /// Each is one read of the list, whose operands give its axes.
  Exprs lists;
};

/// For each stratum, each member's new number.
using Renumbering = std::vector<Codes>;

/// For each latent of a symmetry, the stratum of each instance; none if it has no strata.
std::vector<Codes> strata_of(const Database& database, const Symmetry& symmetry,
                             const State& state);

void relabel(const Database& database, const Symmetry& symmetry, const std::vector<Codes>& strata,
             const Renumbering& numbers, State& state);

/// Whether it is a member, or a pair of members, of the plate.
bool is_of_plate(Type type, int plate);
bool is_indexed_by(const Latent& latent, int plate);

}  // namespace gtm
