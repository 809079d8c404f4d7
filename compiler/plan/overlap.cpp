#include "compiler/plan/overlap.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compiler/derive/simplify.hpp"
#include "compiler/plan/kernel.hpp"
#include "compiler/plan/keys.hpp"

namespace gtm {
namespace {

/// Limits are set afresh for each batch of variables, which must cost little beside the draws.
constexpr double max_limited_cells = 1 << 20;

/// Successive variables seldom read the same one of this many rows.
constexpr double many_rows = 128;

/// The queue's cost is that of about one shared step. Beyond this length it saves no more.
constexpr std::size_t least_steps_delayed = 2;
constexpr int least_delay = 8;
constexpr int most_delay = 48;

class Bounder {
 public:
  Bounder(const Kernel& kernel, const Product& product, const Planning& planning)
      : kernel_(kernel), planning_(planning), tallies_(planning.joint.tallies) {
    overlap_.proposal = product;
    overlap_.slack = planning.options.forced.slack;
    for (const OpenPlate& open : planning.joint.open_plates) {
      if (mentions(kernel.conditional.allowed, Op::Vacancy)) {
        overlap_.sizes.push_back(read_cell(tallies_, open.prior, {}).back());
      }
    }
  }

  std::optional<Overlap> run() && {
    Product& proposal = overlap_.proposal;
    std::array<Ratio, 2> couplings = {proposal.coupling, {}};
    const bool caches_coupling = proposal.has_two() && is_same_for_pairs(proposal.coupling);
    proposal.coupling = caches_coupling ? Ratio{} : bounded(proposal.coupling, 0);
    for (std::size_t place = 0; place < proposal.sides.size(); ++place) {
      Side& side = proposal.sides[place];
      const int on_diagonal = place == Product::Diagonal ? 1 : 0;
      overlap_.cached.push_back(cache(side));
      if (on_diagonal == 1 && caches_coupling) {
        couplings[1] = extract(side.ratio, [&](const Expr& e) { return is_same_for_pairs({{e}}); });
      }
      side.ratio = bounded(side.ratio, on_diagonal);
    }
    if (caches_coupling) {
      overlap_.cached_coupling = {bounded(couplings[0], 0), bounded(couplings[1], 1)};
      overlap_.is_mirrored = proposal.has_diagonal() && meets_pairs_reversed(couplings[0]);
      find_sparse_first();
    }
    for (const Side& side : proposal.sides) {
      overlap_.waits = overlap_.waits || mentions(side.contents(), [&](const Expr& e) {
                         return needs_limits(e) && is_common(e.operands()) && !is_spread_out(e);
                       });
    }
    choose_delay();
    return choose_precision() ? std::optional(std::move(overlap_)) : std::nullopt;
  }

 private:
  [[nodiscard]] bool moves(const Expr& read) const {
    return std::ranges::any_of(
        increments_to(kernel_.conditional.steps, read.id()),
        [&](const Increment& increment) { return !increment.amounts[read.slot()].is_false(); });
  }

  /// Whether a read changes, where that matters, only as a member is founded or given up.
  [[nodiscard]] bool is_steady(const Expr& read) const {
    return contains(overlap_.sizes, read) ||
           (tallies_[read.id()].use == Tally::Use::Members && !overlap_.sizes.empty());
  }

  /// Whether other latents choose among so many rows, as of authors, that neighbours seldom meet.
  [[nodiscard]] bool is_spread_out(const Expr& read) const {
    Exprs keys = axis_keys(read.operands(), {});
    std::erase_if(keys, [&](const Expr& key) {
      return !key.is(Op::Latent) || is_in_block(kernel_.conditional.unit, key);
    });
    return planning_.ranges.cells(keys) >= many_rows;
  }

  /// Whether variables that are far apart read the same whole numbers there.
  [[nodiscard]] bool is_shared(const Expr& read) const {
    return is_common(read.operands()) && !is_spread_out(read) &&
           planning_.ranges.cells(read.operands()) <= max_limited_cells &&
           tallies_[read.id()].use != Tally::Use::Members && has_limits(read, planning_.ranges);
  }

  [[nodiscard]] bool needs_limits(const Expr& e) const {
    return e.is(Op::Stat) && moves(e) && !is_steady(e);
  }

  const Limited& limits_of(const Expr& read) {
    std::vector<Limited>& all = overlap_.limited;
    const auto known = std::ranges::find(all, read.id(), &Limited::tally);
    if (known != all.end()) return *known;
    const int next = static_cast<int>(tallies_.size() + 2 * all.size());
    return all.emplace_back(
        Limited{read.id(), next, next + 1, axis_keys(read.operands(), {}).size() > 1});
  }

  /// Nothing if it reads a count that moves and cannot be limited, or if it has no interval.
  std::optional<Interval> interval(const Expr& expr) {
    if (mentions(expr, [&](const Expr& e) { return needs_limits(e) && !is_shared(e); })) {
      return std::nullopt;
    }
    const auto unknown = [&](const Expr& e) -> std::optional<Interval> {
      if (!needs_limits(e)) return std::nullopt;
      const Limited& limited = limits_of(e);
      const auto in = [&](int tally, const char* name) {
        return named(Op::Stat, tally, e.type(), e.name() + name, e.operands(), e.slot());
      };
      return Interval{in(limited.low, ".low"), in(limited.high, ".high")};
    };
    const std::vector<Limited> before = overlap_.limited;
    std::optional<Interval> found = interval_of(expr, unknown, planning_.ranges);
    if (!found) overlap_.limited = before;
    return found;
  }

  /// Whether only the candidates, and counts that pass `test`, can make it change.
  [[nodiscard]] bool changes_only_with(const Expr& expr, const Predicate& test) const {
    return std::ranges::all_of(free_variables(expr),
                               [](const Expr& e) { return e.is_variable(Role::Candidate); }) &&
           !mentions(expr, [&](const Expr& e) {
             return e.is(Op::Latent) || (needs_limits(e) && !test(e));
           });
  }

  /// Whether a draw changes these factors, which all variables share, only at its own pair.
  bool is_same_for_pairs(const Ratio& ratio) {
    const Exprs& candidates = kernel_.conditional.unit.candidates;
    const auto is_pair_table = [&](const Expr& read) {
      const Exprs keys = axis_keys(read.operands(), {});
      return keys.size() == 2 && contains(candidates, keys[0]) && contains(candidates, keys[1]) &&
             std::ranges::all_of(increments_to(kernel_.conditional.steps, read.id()),
                                 [&](const Increment& increment) {
                                   return sorted(axis_keys(increment.keys, {})) == candidates;
                                 });
    };
    return std::ranges::all_of(ratio.factors(), [&](const Expr& factor) {
      return changes_only_with(factor, is_pair_table) && interval(factor);
    });
  }

  [[nodiscard]] bool meets_pairs_reversed(const Ratio& coupling) const {
    const Exprs& candidates = kernel_.conditional.unit.candidates;
    return std::ranges::any_of(reads_of(coupling.quotient()), [&](const Expr& read) {
      const std::vector<Increment> moved = increments_to(kernel_.conditional.steps, read.id());
      return needs_limits(read) &&
             (read.operands() != candidates ||
              std::ranges::count(moved, candidates, &Increment::keys) < std::ssize(moved));
    });
  }

  /// Takes what can be cached out of a side.
  CachedSide cache(Side& side) {
    const Predicate is_cached = [&](const Expr& part) {
      const auto is_by_member = [](const Expr& e) {
        return axis_keys(e.operands(), {}).size() < 2;
      };
      return changes_only_with(part, is_by_member) && interval(part);
    };
    const Ratio ratio = extract(side.ratio, is_cached);
    Exprs logs;
    Exprs own_logs;
    for (const Expr& term : addends_of(side.logs)) {
      if (!term.is_false()) (is_cached(term) ? logs : own_logs).push_back(term);
    }
    side.logs = own_logs.empty() ? Expr(0) : make(Op::Add, own_logs);
    const Expr needs_dense = is_cached(side.needs_dense)
                                 ? std::exchange(side.needs_dense, boolean(false))
                                 : boolean(false);
    const auto [low, high] = interval(make(Op::Add, logs)).value();
    const auto log_of = [](const Ratio& bound) {
      return bound.empty() ? 0 : make(Op::Log, {bound.quotient()});
    };
    return {make(Op::Add, logs) + log_of(ratio),
            {low + log_of(highest(ratio.inverse()).inverse()), high + log_of(highest(ratio))},
            interval(needs_dense).value().high};
  }

  Ratio highest(const Ratio& ratio) {
    return {map(ratio.above, [&](const Expr& e) { return interval(e).value().high; }),
            map(ratio.below, [&](const Expr& e) { return interval(e).value().low; })};
  }

  /// With bounds in place of the factors that have them.
  Ratio bounded(Ratio ratio, int on_diagonal) {
    const Ratio shared = extract(ratio, [&](const Expr& factor) {
      const std::optional<Interval> bounds = interval(factor);
      return bounds && bounds->low != bounds->high;
    });
    multiply(overlap_.shared.at(on_diagonal), shared);
    multiply(overlap_.shared_bounds.at(on_diagonal), highest(shared));
    multiply(overlap_.least_chance, highest(shared.inverse()).inverse());
    multiply(overlap_.least_chance, highest(shared).inverse());
    multiply(ratio, highest(shared));
    return ratio;
  }

  void find_sparse_first() {
    const Side& first = overlap_.proposal.sides[Product::First];
    if (first.ratio.above.size() != 1 || !first.ratio.below.empty() || !first.logs.is_false()) {
      return;
    }
    const std::optional<SmoothedCount> sum =
        as_smoothed_count(first.ratio.above[0], planning_.ranges);
    if (sum && free_variables(sum->smoothing).empty()) overlap_.sparse_first = sum;
  }

  /// The queue of delayed moves holds what they read of rows, and not the loop variables
  /// themselves.
  static bool reads_loop_variable(const Step& step) {
    bool is_read = false;
    replace(contents_of(step), [&](const Expr& e) -> std::optional<Expr> {
      if (reads_row(e) && !mentions(e, Role::Candidate)) return e;
      is_read = is_read || (e.is(Op::Variable) && !mentions(e, Role::Candidate));
      return std::nullopt;
    });
    return is_read;
  }

  /// A longer queue is emptied less often, but widens limits that must be small beside the counts.
  void choose_delay() {
    const Steps& steps = kernel_.conditional.steps;
    const auto is_plain = [&](const Step& step) {
      return step.increment && step.scope.variables.empty() &&
             !(is_common(step.increment->keys) && reads_loop_variable(step)) &&
             std::ranges::all_of(increments_to(steps, step.increment->tally),
                                 [&](const Increment& other) {
                                   return is_common(other.keys) == is_common(step.increment->keys);
                                 });
    };
    // A count that is read as it stands cannot wait.
    const Side& side = overlap_.proposal.sides[Product::First];
    const bool reads_common = mentions(
        side.contents(), [&](const Expr& e) { return needs_limits(e) && is_common(e.operands()); });
    if (overlap_.proposal.has_two() || reads_common || !overlap_.sizes.empty() ||
        !std::ranges::all_of(steps, is_plain)) {
      return;
    }
    double cells = 1;
    for (const Limited& limited : overlap_.limited) {
      cells = std::max(cells, planning_.ranges.cells(tallies_[limited.tally].indices));
    }
    const auto common = std::ranges::count_if(
        steps, [](const Step& step) { return is_common(step.increment.value().keys); });
    const int affordable = std::min(
        most_delay, static_cast<int>(std::sqrt(static_cast<double>(kernel_.units) / cells) / 6));
    const int delay = planning_.options.forced.delay.value_or(
        std::cmp_greater_equal(common, least_steps_delayed) && affordable >= least_delay
            ? affordable
            : 0);
    std::vector<Limited> widened = overlap_.limited;
    for (Limited& limited : widened) {
      double step = 0;
      for (const Increment& increment : increments_to(steps, limited.tally)) {
        if (!is_common(increment.keys)) return;
        const Range amounts = planning_.ranges.of(make(Op::Add, increment.amounts));
        step += amounts.low >= 0 ? amounts.high : infinity;
      }
      if (step > most_delay) return;
      // The variable being drawn is still in, as well.
      limited.margin = static_cast<int>(step) * (delay + 1);
    }
    if (delay > 0) std::tie(overlap_.limited, overlap_.delay) = std::pair(widened, delay);
  }

  bool choose_precision() {
    const auto in_counts = [&](const Expr& factor) {
      return replace(factor, [&](const Expr& e) -> std::optional<Expr> {
        if (!e.is(Op::Stat) || e.id() < std::ssize(tallies_)) return std::nullopt;
        const int source = overlap_.limited[(e.id() - tallies_.size()) / 2].tally;
        return read_cell(tallies_, source, e.operands())[e.slot()];
      });
    };
    std::vector<Ratio> ratios = overlap_.proposal.ratios();
    for (std::size_t i = 0; i < ratios.size(); ++i) {
      if (overlap_.cached_coupling) multiply(ratios[i], overlap_.cached_coupling->at(i));
      ratios[i] = {map(ratios[i].above, in_counts), map(ratios[i].below, in_counts)};
      ratios[i].above.push_back(number(std::pow(least_bound, kernel_.extents.size())));
    }
    if (!overlap_.proposal.has_two()) {
      const Ratio& least = overlap_.least_chance;
      ratios.push_back({map(least.above, in_counts), {}});
      ratios.push_back({map(least.below, in_counts), {}});
    }
    const std::optional<Scalar> precision = precision_for(ratios, planning_.ranges);
    if (!precision) return false;
    overlap_.proposal.set_precision(*precision, kernel_, planning_);
    return true;
  }

  const Kernel& kernel_;
  const Planning& planning_;
  const Tallies& tallies_;
  Overlap overlap_;
};

}  // namespace

std::optional<Overlap> find_overlap(const Kernel& kernel, const Product& product,
                                    const Planning& planning) {
  return Bounder(kernel, product, planning).run();
}

bool is_common(const Exprs& keys) {
  return std::ranges::none_of(
      keys, [](const Expr& key) { return is_data_only(key) && !mentions(key, Role::Candidate); });
}

bool has_limits(const Expr& count, const Ranges& ranges) {
  return count.type().is_whole() && whole_scalar(ranges.of(count)) == Scalar::I32;
}

void add_limits(const Overlap& overlap, const Planning& planning) {
  for (const Limited& limited : overlap.limited) {
    for (const char* side : {"_low", "_high"}) {
      std::ignore = planning.add_shadow(limited.tally, side);
    }
  }
}

}  // namespace gtm
