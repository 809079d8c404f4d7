// A kernel: how one block's variables are weighed and drawn.
#pragma once

#include "compiler/plan/memo.hpp"
#include "compiler/plan/overlap.hpp"
#include "compiler/plan/shortlist.hpp"
#include "compiler/plan/sparse.hpp"
#include "compiler/plan/updates.hpp"

namespace gtm {

/// An expression that is computed with `along` running over the lanes of a vector.
struct VectorRead {
  Expr expr;
  Expr along;
  int lanes = 1;
};

/// A way to draw a block's variables that the planner weighed.
struct Alternative {
  std::string name;
  double cycles = 0;
};

/// The dense kernel, and the rewrites of it that sweeps use. In the dense kernel the last candidate
/// runs along the lanes of a vector, and the others in loops. It can draw any block.
struct Kernel {
  enum class Arithmetic : std::uint8_t { Single, Double, Logs };

  Conditional conditional;
  Arithmetic arithmetic = Arithmetic::Logs;
  /// Why, in words.
  std::string reason;
  int lanes = 1;
  std::int64_t units = 0;
  /// The number of values of each candidate.
  std::vector<std::int64_t> extents;
  /// Some candidate is a member of an open plate.
  bool is_open = false;

  /// The weight, unless the arithmetic is Logs.
  Ratio ratio;
  /// For Logs, the log weight is `cold` + inverse temperature * `tempered`, plus the trials' gains.
  Expr cold;
  Expr tempered;
  Expr violations;
  /// Whether a unit moves many rows of observations at once, which is what freezes a chain.
  bool anneals = false;

  /// At most one is set. The dense kernel then takes only the rare draw that the rewrite cannot.
  std::optional<Product> product;
  std::optional<Overlap> overlap;
  std::optional<Sparse> sparse;
  std::optional<Shortlist> shortlist;
  std::optional<Memo> memo;
  /// The chosen one first.
  std::vector<Alternative> alternatives;

  Updates updates;
  /// The variables in the order of a sweep, if that is not their own.
  std::shared_ptr<const Index> order;
  /// Reads of large tables, at places that jump about from one variable to the next.
  Exprs prefetched;
  /// The variables drawn in one call.
  std::int64_t batch = 0;
  /// Among the layout's.
  int workspace = 0;

  /// The product that sweeps draw from, if any.
  [[nodiscard]] const Product* drawn() const {
    return overlap ? &overlap->proposal : product ? &*product : nullptr;
  }
  [[nodiscard]] std::int64_t unit_at(std::int64_t place) const {
    return order ? order->entries[place] : place;
  }
  [[nodiscard]] bool tempers(const Tally& tally) const { return anneals && tally.observed; }
  /// Whether the weight is a plain product, for one candidate with a fixed number of values.
  [[nodiscard]] bool is_simple_product() const {
    return arithmetic != Arithmetic::Logs && extents.size() == 1 && !is_open;
  }
  [[nodiscard]] Scalar precision() const {
    return arithmetic == Arithmetic::Single ? Scalar::F32 : Scalar::F64;
  }
  [[nodiscard]] std::int64_t chunks_in_row() const { return (extents.back() + lanes - 1) / lanes; }
  [[nodiscard]] std::int64_t chunks() const;
  [[nodiscard]] std::int64_t candidates() const;
  /// The candidates allowed to a variable that `given` does not hold.
  [[nodiscard]] Expr allowed_if_free() const;
  [[nodiscard]] std::vector<VectorRead> vector_reads() const;
};

/// The dense kernel alone. `conditional` has its params and sizes folded in.
Kernel plan_kernel(const Conditional& conditional, const Planning& planning);

/// Applies the rewrite that costs least, and plans the sweep. An order that is already set stays.
void choose_rewrite(Kernel& kernel, const std::set<int>& read_elsewhere, const Planning& planning);

int lanes_for(std::int64_t candidates, Scalar precision, int vector_bytes);

constexpr std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

/// A cell's keys with one for each axis, `along` last within its pair.
Exprs axis_keys(const Exprs& keys, const Expr& along);

/// The axis that `lane` runs along in a read of `keys`, if the cells are then side by side; or -1.
int vector_axis_of(const Exprs& keys, const Expr& lane);

}  // namespace gtm
