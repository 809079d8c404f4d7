#include "compiler/plan/shards.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/derive/simplify.hpp"
#include "compiler/plan/census.hpp"
#include "compiler/plan/ownership.hpp"

namespace gtm {
namespace {

/// An auxiliary draw costs several variables' draws, and one thread makes them all.
constexpr double units_for_each_cell = 16;
/// Given the auxiliary draws, a shard's total n stays within about sqrt(n) for a sweep. Variables
/// that each move m counts would vary it by sqrt(m n), so the chain mixes about m times more
/// slowly, and not at all once m passes sqrt(n). Past this m, threads cannot make up for that.
constexpr double max_counts_moved = 4;
/// See Auxiliary::floor.
constexpr double floor_beside_typical = 1e-12;

/// A term of a shared tally, by how it depends on the fields that the block moves.
struct SharedTerm {
  enum class Form : std::uint8_t { Linear, Rising, InverseRising };
  Form form;
  Expr term;
};

struct SharedTally {
  int tally = 0;
  Exprs moving;
  std::vector<SharedTerm> terms;
};

/// Nothing if some term cannot be taken apart.
std::optional<SharedTally> analyse_shared(const Conditional& conditional, const Tallies& tallies,
                                          int id) {
  const Tally& tally = tallies[id];
  SharedTally shared{id};
  Exprs ones(tally.fields.size());
  for (const Increment& increment : increments_to(conditional.steps, id)) {
    for (int i = 0; i < std::ssize(ones); ++i) {
      if (increment.amounts[i].is_false()) continue;
      ones[i] = 1;
      shared.moving.push_back(tally.field(i));
    }
  }
  const Expr read_by_steps = contents_of(conditional.steps);
  const bool counts_pairs = std::ranges::any_of(
      conditional.steps, [&](const Step& step) { return !increments_to(step.inner, id).empty(); });
  if (counts_pairs || std::ranges::count(reads_of(read_by_steps), id, &Expr::id) > 0) {
    return std::nullopt;
  }
  // A count is split among shards only if each of its rows belongs to one variable.
  const bool shares_rows = std::ranges::any_of(conditional.steps, [&](const Step& step) {
    return step.increment && step.increment->tally == id &&
           mentions(contents_of(step),
                    [&](const Expr& e) { return is_in_block(conditional.unit, e); });
  });
  const auto moves = [&](const Expr& e) { return contains(shared.moving, e); };
  Exprs fields;
  for (int i = 0; i < std::ssize(ones); ++i) fields.push_back(tally.field(i));
  for (const auto& [coefficient, core] : terms_of(tally.term, moves)) {
    if (!mentions(core, moves)) continue;
    Tally alone = tally;
    alone.term = core;
    const Delta change = delta(alone, tally.indices, fields, ones, shared.moving);
    const bool is_rising =
        core.is(Op::LogRising) && !mentions(core[0], moves) &&
        std::ranges::all_of(addends_of(core[1]), [](const Expr& e) { return e.is(Op::Field); });
    if (!mentions(change.log_weight, moves) && change.violations.is_false() &&
        !core.is(Op::LogRising)) {
      shared.terms.push_back({SharedTerm::Form::Linear, coefficient * core});
    } else if (is_rising &&
               (coefficient.is_number(1) || (coefficient.is_number(-1) && !shares_rows))) {
      shared.terms.push_back(
          {coefficient.is_number(1) ? SharedTerm::Form::Rising : SharedTerm::Form::InverseRising,
           core});
    } else {
      return std::nullopt;
    }
  }
  return shared;
}

/// An upper bound on what one statement moves, for one variable, in a table with auxiliary draws.
double get_max_counts_moved(const Conditional& conditional, const SharedTally& shared,
                            const Ranges& ranges) {
  const auto is_linear = [](const SharedTerm& term) {
    return term.form == SharedTerm::Form::Linear;
  };
  if (std::ranges::all_of(shared.terms, is_linear)) return 0;
  double max_count = 0;
  for (const Step& leaf : leaves_of(conditional.steps, shared.tally)) {
    for (const Expr& amount : leaf.increment.value().amounts) {
      max_count = std::max(max_count, ranges.passes(leaf.scope) * ranges.of(amount).high);
    }
  }
  return max_count;
}

class Sharder {
 public:
  Sharder(const Kernel& serial, const Rewrite& with_numbers, const Planning& planning)
      : serial_(serial),
        with_numbers_(with_numbers),
        planning_(planning),
        tallies_(planning.joint.tallies) {}

  /// Finds the split that leaves fewest cells shared. If there is none, gives the reason.
  std::string choose_split() {
    const Conditional& conditional = serial_.conditional;
    const Model& model = planning_.database.model();
    if (serial_.is_open) return "any draw may change the members of an open plate";
    if (conditional.unit.latents[0].operands().empty()) return "it is a single variable";
    if (reads_census(conditional.steps, tallies_)) {
      return "each variable meets every member of a plate";
    }
    std::string obstacle = "its variables read each other, and no key keeps them apart";
    const Tallies folded = tallies_with_numbers();
    double least = infinity;
    for (const Split& split : possible_splits(model, conditional)) {
      std::vector<SharedTally> shared;
      double cells = 0;
      for (const int id : split.shared) {
        const std::optional<SharedTally> each = analyse_shared(conditional, folded, id);
        const std::string reason = find_serial_reason(each, id);
        if (reason.empty()) shared.push_back(*each);
        if (!reason.empty()) obstacle = reason;
        cells += reason.empty() && id != listed() ? planning_.ranges.cells(tallies_[id].indices)
                                                  : infinity;
      }
      if (cells >= least) continue;
      least = cells;
      sharding_.keys = split.keys;
      shared_ = shared;
    }
    if (least == infinity) return obstacle;
    const bool pays = planning_.options.forced.shard.value_or(least * units_for_each_cell <=
                                                              static_cast<double>(serial_.units));
    return pays ? ""
                : "drawing the parameters that its variables share would cost more than the sweep";
  }

  Sharding shard() && {
    const Unit& unit = serial_.conditional.unit;
    Pieces pieces = deal_pieces(planning_.database, unit, sharding_.keys, serial_.order.get());
    sharding_.shards = static_cast<int>(pieces.whole_shards.size());
    sharding_.rounds = std::move(pieces.rounds);
    sharding_.whole_shards = std::move(pieces.whole_shards);

    const Steps contributions = planning_.joint.contributions;
    for (const SharedTally& shared : shared_) share(shared);
    std::vector<int> block;
    for (const Expr& latent : unit.latents) block.push_back(latent.id());
    const Conditional conditional =
        map(condition(planning_.database.model(), planning_.joint, block), with_numbers_);
    planning_.joint.contributions = contributions;
    planning_.ranges.extend(tallies_);

    for (const Step& step : conditional.steps) {
      if (step.increment && tallies_[step.increment->tally].use == Tally::Use::Share) {
        sharding_.counting.push_back(step);
      }
    }
    sharding_.shares_last = !mentions(contents_of(sharding_.counting), [&](const Expr& e) {
      return e.is(Op::Latent) && !is_in_block(unit, e);
    });

    // Both kernels must keep the tallies in the same form.
    PlanOptions options = planning_.options;
    options.forced.sparse = serial_.sparse.has_value();
    if (serial_.sparse) options.forced.overlap = false;
    std::set<int> unlisted;
    for (int id = 0; id < std::ssize(tallies_); ++id) {
      if (id != listed()) unlisted.insert(id);
    }
    const Planning alike{planning_.database, options, planning_.joint, planning_.ranges};
    sharding_.kernel = plan_kernel(conditional, alike);
    sharding_.kernel.order = std::make_shared<Index>(std::move(pieces.order));
    choose_rewrite(sharding_.kernel, unlisted, alike);
    return std::move(sharding_);
  }

 private:
  [[nodiscard]] int listed() const { return serial_.sparse ? serial_.sparse->listing->tally : -1; }

  /// Why shards cannot share table `id`; empty if they can.
  [[nodiscard]] std::string find_serial_reason(const std::optional<SharedTally>& shared,
                                               int id) const {
    if (!shared) {
      return fmt::format("all of its variables move `{}`, whose term cannot be taken apart",
                         tallies_[id].name);
    }
    if (planning_.options.forced.shard == true ||
        get_max_counts_moved(serial_.conditional, *shared, planning_.ranges) <= max_counts_moved) {
      return "";
    }
    return fmt::format("one variable can move more than {} counts of `{}`, so shards would not mix",
                       max_counts_moved, tallies_[id].name);
  }

  [[nodiscard]] Tallies tallies_with_numbers() const {
    Tallies folded = tallies_;
    for (Tally& tally : folded) tally.term = with_numbers_(tally.term);
    return folded;
  }

  int add(Tally tally, Range range = {}) {
    tallies_.push_back(std::move(tally));
    planning_.ranges.extend(tallies_, range);
    return static_cast<int>(tallies_.size()) - 1;
  }

  /// Sends the block's rows to a local tally, whose term is the shared one's given the draws.
  /// While they are out, the shared tally holds what other blocks add to it.
  void share(const SharedTally& shared) {
    const Tally whole = tallies_[shared.tally];
    Tally part{Tally::Use::Share, whole.name + "_shard", whole.indices, whole.fields};
    part.source = shared.tally;
    part.observed = whole.observed;
    const int id = add(part);
    const Exprs rest = read_cell(tallies_, shared.tally, whole.indices);
    const Exprs own = read_cell(tallies_, id, whole.indices);
    Substitution to_rest;
    Substitution still_to_rest;
    Substitution still_to_zero;
    Substitution to_own;
    for (int i = 0; i < std::ssize(rest); ++i) {
      to_rest.emplace(whole.field(i), rest[i]);
      to_own.emplace(whole.field(i), own[i]);
      if (contains(shared.moving, whole.field(i))) continue;
      still_to_rest.emplace(whole.field(i), rest[i]);
      still_to_zero.emplace(whole.field(i), 0);
    }

    Expr term = 0;
    for (const auto& [form, each] : shared.terms) {
      if (form == SharedTerm::Form::Linear) {
        term = term + substitute(each, still_to_rest);
        continue;
      }
      const bool is_dirichlet = form == SharedTerm::Form::InverseRising;
      const Expr prior = substitute(each[0] + each[1], to_rest) * number(1.0 / sharding_.shards);
      const Expr count = simplify(substitute(each[1], still_to_zero));
      const Expr drawn =
          add_auxiliary(whole, simplify(prior + substitute(count, to_own)), is_dirichlet);
      term = term + count * make(Op::Log, {drawn});
      if (is_dirichlet) term = term - make(Op::LogRising, {prior, count});
    }
    tallies_[id].term = simplify(term);

    for (Step& step : planning_.joint.contributions) {
      Increment& increment = step.increment.value();
      if (increment.tally == shared.tally) increment.tally = id;
    }
    sharding_.shares.push_back(id);
    sharding_.returning.push_back({loops_of(planning_.database.model(), whole.indices),
                                   Increment{shared.tally, whole.indices, own},
                                   {}});
  }

  Expr add_auxiliary(const Tally& whole, const Expr& shape, bool is_dirichlet) {
    const Range shapes = planning_.ranges.of(shape);
    // No draw from a Gamma lies this far above its shape.
    const double highest = 1000 + 2 * sharding_.shards * shapes.high;
    const double floor = std::max(
        floor_beside_typical * std::min(1.0, shapes.low) / (is_dirichlet ? highest : 1), 1e-300);
    const int id =
        add({Tally::Use::Share, whole.name + "_drawn", whole.indices, {{"value", real_type}}},
            {floor, is_dirichlet ? 1 : highest});
    sharding_.auxiliaries.push_back(
        {id, is_dirichlet, shape, floor,
         static_cast<std::int64_t>(planning_.ranges.cells(whole.indices))});
    return read_cell(tallies_, id, whole.indices)[0];
  }

  const Kernel& serial_;
  const Rewrite& with_numbers_;
  const Planning& planning_;
  Tallies& tallies_;
  std::vector<SharedTally> shared_;
  Sharding sharding_;
};

}  // namespace

Parallelism plan_parallel(const Kernel& serial, const Rewrite& with_numbers,
                          const Planning& planning) {
  Sharder sharder(serial, with_numbers, planning);
  const std::string obstacle = sharder.choose_split();
  if (!obstacle.empty()) return {std::nullopt, obstacle};
  return {std::move(sharder).shard(), {}};
}

}  // namespace gtm
