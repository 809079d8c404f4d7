// The overlap rewrite. Counts that every variable moves, such as the size of each topic, make each
// draw wait for the one before. So each such count is kept between two limits, which seldom change.
// A draw is proposed with the most that its weight can be within them, and accepted with
// probability weight / most. That is rejection sampling, and exact; and the test is a branch that
// the processor predicts, so it goes on to the next variable.
#pragma once

#include "compiler/plan/interval.hpp"
#include "compiler/plan/product.hpp"

namespace gtm {

/// A tally, and the two that hold its limits.
struct Limited {
  int tally = 0;
  int low = 0;
  int high = 0;
  /// It has a cell for each pair, say. One cell's limits are then set without the others'.
  bool is_table = false;
  /// How far beyond the count as it stands they must reach, for the moves that are delayed.
  int margin = 0;
};

/// The factors of a side that are the same for all variables. Their bound is cached by member.
struct CachedSide {
  Expr log_weight;
  Interval log_bounds;
  Expr may_need_dense;
};

struct Overlap {
  std::vector<Limited> limited;
  /// The weight that is proposed, less what is cached.
  Product proposal;
  /// For each side.
  std::vector<CachedSide> cached;
  /// Bounds on the coupling and on what stands for it on the diagonal, if they can be cached too.
  std::optional<std::array<Ratio, 2>> cached_coupling;
  /// A draw may change that coupling at its pair in the other order too.
  bool is_mirrored = false;
  /// The first side's own factor, if it has that form. Its product with the coupling is then a
  /// cached vector, plus one row for each of the few members that have a count.
  std::optional<SmoothedCount> sparse_first;
  /// The other shared factors, and their bounds in the proposal: off the diagonal, and on it.
  std::array<Ratio, 2> shared;
  std::array<Ratio, 2> shared_bounds;
  /// For a single candidate: the least that their quotient can be.
  Ratio least_chance;
  /// The sizes of open plates. Whatever is cached holds until one of them changes.
  Exprs sizes;
  /// The proposal still reads statistics that all variables move, such as sums of reals.
  bool waits = false;
  /// How many moves may wait before they reach the shared tallies; see DelayedMoves.
  int delay = 0;
  int slack = 0;
};

/// Stretches of variables that an overlapped sweep visits in turn.
constexpr int overlapped_streams = 8;

/// The least that a cached bound can be, beside the highest.
constexpr double least_bound = 1e-9;

/// The tallies of limits are numbered as `add_limits` will number them.
std::optional<Overlap> find_overlap(const Kernel& kernel, const Product& product,
                                    const Planning& planning);
/// Whether all the variables of a block may move the cell with these keys.
bool is_common(const Exprs& keys);
/// Whether a field of a limited tally is of the kind that limits are kept for.
bool has_limits(const Expr& count, const Ranges& ranges);
void add_limits(const Overlap& overlap, const Planning& planning);

}  // namespace gtm
