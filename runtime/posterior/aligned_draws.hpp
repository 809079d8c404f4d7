// The draws of all chains, numbered as the best chain's last state is.
#pragma once

#include <list>

#include "runtime/sample/run_chains.hpp"

namespace gtm {

struct AlignedDraw {
  int chain = 0;
  /// Counted on from warm-up, as in the trace.
  std::int64_t sweep = 0;
  std::vector<PackedCodes> latents;
  std::vector<std::vector<double>> params;

  [[nodiscard]] State state(const Database& database) const;
};

using DrawList = std::vector<const AlignedDraw*>;

struct AlignedDraws {
  State reference;
  /// For diagnostics and posterior/. Every chain has equally many.
  std::vector<DrawList> chains;
  /// Of the best chain, for estimates and modes. It has at least the last state.
  DrawList summary;
  /// The sampled lists whose elements follow the labels of a plate.
  std::set<int> relabelled_params;
  /// What the lists point into.
  std::list<AlignedDraw> storage;
};

/// It consumes `sampled.draws`, and leaves the chain as it was.
AlignedDraws align_draws(Sampled& sampled, const Schedule& schedule);

/// At most `count` of them, evenly spaced, with the last.
DrawList evenly_spaced(const DrawList& draws, std::int64_t count);

/// Gives the chain this state, unless it has it already: a recount can cost as much as a sweep.
void move_to_state(Chain& chain, const State& state);

}  // namespace gtm
