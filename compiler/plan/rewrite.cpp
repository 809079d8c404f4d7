// Weighs the rewrites of a dense kernel against each other, and plans a sweep with the cheapest.
#include <algorithm>

#include "compiler/plan/complexity.hpp"
#include "compiler/plan/cost.hpp"
#include "compiler/plan/keys.hpp"

namespace gtm {
namespace {

/// Uniforms are made in batches that stay in cache, yet span enough documents to overlap.
constexpr std::int64_t least_batch = 4096;
constexpr std::int64_t most_batch = 1 << 18;

/// Keeps the cheapest way to draw; one that is forced beats any that is not.
class Contest {
 public:
  explicit Contest(Kernel& kernel) : kernel_(kernel) {}

  void enter(std::string name, double cycles, std::optional<bool> forced,
             std::function<void()> apply) {
    if (forced == false) return;
    kernel_.alternatives.push_back({std::move(name), cycles});
    const std::pair rank(forced != true, cycles);
    if (apply_ && rank >= best_) return;
    best_ = rank;
    apply_ = std::move(apply);
    std::swap(kernel_.alternatives.front(), kernel_.alternatives.back());
  }

  [[nodiscard]] double least_cycles() const { return best_.second; }
  void finish() const { apply_(); }

 private:
  Kernel& kernel_;
  std::pair<bool, double> best_;
  std::function<void()> apply_;
};

void hold_contest(Kernel& kernel, const std::set<int>& read_elsewhere, const Planning& planning) {
  const ForcedChoices& forced = planning.options.forced;
  const bool sweeps = planning.options.usage != Usage::Draws;
  const std::optional<Product> product = as_product(kernel, planning);
  kernel.memo = find_memo(kernel, planning);
  if (kernel.memo && sweeps && !kernel.order) {
    kernel.order = order_for(*kernel.memo, kernel, planning.database);
  }
  kernel.cold = merge_logs(kernel.cold, planning.ranges);
  kernel.tempered = merge_logs(kernel.tempered, planning.ranges);

  Contest contest(kernel);
  contest.enter("dense", dense_cost(kernel), {}, [] {});
  const std::string shape = kernel.extents.size() == 2 ? "block of two" : "product";
  if (product && (product->has_two() || product->has_logs())) {
    contest.enter(shape, product_cost(kernel, *product), forced.product,
                  [&] { kernel.product = product; });
  }
  const std::optional<Overlap> overlap =
      product && sweeps ? find_overlap(kernel, *product, planning) : std::nullopt;
  if (overlap) {
    contest.enter("overlapped " + shape, overlap_cost(kernel, *overlap, planning), forced.overlap,
                  [&] { add_limits(kernel.overlap.emplace(*overlap), planning); });
  }
  if (const std::optional<Shortlist> shortlist = find_shortlist(kernel, planning)) {
    contest.enter("shortlist", shortlist_cost(kernel, *shortlist), forced.shortlist,
                  [&kernel, shortlist] { kernel.shortlist = shortlist; });
  }
  if (sweeps && forced.sparse.value_or(contest.least_cycles() > least_sparse_cost)) {
    for (const Sparse& sparse : find_sparse(kernel, read_elsewhere, planning)) {
      contest.enter("sparse in " + sparse.listed.count.name(), sparse_cost(kernel, sparse),
                    forced.sparse, [&kernel, sparse] {
                      kernel.sparse = sparse;
                      if (!kernel.order) kernel.order = sparse.order;
                    });
    }
  }
  contest.finish();
}

void choose_updates(Kernel& kernel, const Tallies& tallies) {
  Steps steps = kernel.conditional.steps;
  std::set<int> taken_out;
  if (kernel.memo) steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(kernel.memo->step));
  if (kernel.overlap) {
    for (const Limited& limited : kernel.overlap->limited) taken_out.insert(limited.tally);
  }
  Steps delayed;
  if (kernel.overlap && kernel.overlap->delay > 0) {
    const auto is_delayed = [](const Step& step) { return is_common(step.increment.value().keys); };
    std::ranges::copy_if(steps, std::back_inserter(delayed), is_delayed);
    std::erase_if(steps, is_delayed);
  }
  if (kernel.sparse) {
    std::erase_if(steps, [&](const Step& step) {
      return step.increment && step.increment->tally == kernel.sparse->listing->tally;
    });
    kernel.updates.taken_out = steps;
  } else {
    kernel.updates = plan_updates(kernel.conditional, steps, taken_out, tallies);
    kernel.updates.delayed = delayed;
  }
}

void plan_prefetches(Kernel& kernel, const Planning& planning) {
  constexpr double long_run = 32;
  const Unit& unit = kernel.conditional.unit;
  if (!kernel.overlap) return;
  if (kernel.order) kernel.prefetched = unit.latents;
  const auto is_scattered = [&](const Expr& key) {
    return key.is(Op::Column) && is_key_of(unit, key) &&
           (kernel.order || KeyValues(planning.database, unit, key).run_length() < long_run);
  };
  Exprs cells;
  for (const Side& side : kernel.overlap->proposal.sides) {
    cells = concat(cells, reads_of(side.contents()));
  }
  for (const Step& step : flatten(kernel.updates.left_in)) {
    const Increment& increment = step.increment.value();
    for (const Expr& cell : read_cell(planning.joint.tallies, increment.tally, increment.keys)) {
      if (step.scope.variables.empty() && !increment.amounts[cell.slot()].is_false()) {
        cells.push_back(cell);
      }
    }
  }
  const Exprs zeros = map(unit.candidates, [](const Expr& e) { return constant(e.type(), 0); });
  for (const Expr& cell : cells) {
    const Expr first_cell = substitute(cell, pair_up(unit.candidates, zeros));
    if (table_bytes(cell, planning.ranges) > cache_bytes &&
        !contains(kernel.prefetched, first_cell) &&
        free_variables(first_cell) == free_variables(unit.latents[0]) &&
        std::ranges::any_of(cell.operands(), is_scattered)) {
      kernel.prefetched.push_back(first_cell);
    }
  }
}

/// Long enough that filling the caches costs little, and that each stream is in a row of its own.
std::int64_t batch_for(const Kernel& kernel, const Planning& planning) {
  if (!kernel.overlap) return least_batch;
  const Unit& unit = kernel.conditional.unit;
  auto batch = static_cast<double>(kernel.candidates());
  for (const Side& side : kernel.overlap->proposal.sides) {
    for (const Expr& read : reads_of(side.contents())) {
      for (const Expr& key : read.operands()) {
        if (!key.is(Op::Column) || !is_key_of(unit, key)) continue;
        batch = std::max(batch,
                         overlapped_streams * KeyValues(planning.database, unit, key).run_length());
      }
    }
  }
  return std::clamp(static_cast<std::int64_t>(batch), least_batch, most_batch);
}

}  // namespace

void choose_rewrite(Kernel& kernel, const std::set<int>& read_elsewhere, const Planning& planning) {
  hold_contest(kernel, read_elsewhere, planning);
  choose_updates(kernel, planning.joint.tallies);
  plan_prefetches(kernel, planning);
  // Progress is reported between calls, so a call of slow draws takes fewer of them.
  constexpr double max_steps_in_call = 1 << 27;
  const double steps_in_draw =
      static_cast<double>(kernel.sparse ? 1 : kernel.chunks_in_row()) *
      estimate_data_iterations(kernel.conditional.steps, planning.database);
  kernel.batch = std::clamp(static_cast<std::int64_t>(max_steps_in_call / steps_in_draw),
                            std::int64_t{1}, batch_for(kernel, planning));
}

}  // namespace gtm
