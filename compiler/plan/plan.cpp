#include "compiler/plan/plan.hpp"

#include <algorithm>

#include "compiler/plan/census.hpp"
#include "compiler/plan/fixed_counts.hpp"
#include "compiler/plan/readouts.hpp"
#include "compiler/plan/specialise.hpp"
#include "compiler/plan/summaries.hpp"

namespace gtm {
namespace {

/// A row meets every class in a histogram, and every row of its group in a loop.
bool histogram_is_cheaper(const Database& database, const PlanOptions& options,
                          const PairClasses& pairs) {
  constexpr double few_classes = 32;
  const double count = options.assumptions.cells(database, pairs.classes);
  const Order& order = database.order(pairs.grouping);
  const double partners = 2.0 * static_cast<double>(order.pair_count) /
                          std::max(1.0, static_cast<double>(order.next.size()));
  return options.forced.fold_pairs.value_or(count <= std::max(few_classes, partners));
}

bool moves_reals(const Plan& plan, const Kernel& kernel) {
  return std::ranges::any_of(flatten(kernel.conditional.steps), [&](const Step& leaf) {
    const std::vector<Arrangement>& copies =
        plan.layout.tallies[leaf.increment.value().tally].copies;
    return !copies.empty() &&
           std::ranges::count(copies[0].fields, Scalar::F64, &Buffer::element) > 0;
  });
}

std::set<int> read_by_others(const std::vector<Kernel>& kernels, const Kernel& own) {
  std::set<int> tallies;
  for (const Kernel& kernel : kernels) {
    if (&kernel == &own) continue;
    const Expr trials = contents_of(kernel.conditional.trials);
    for (const Expr& read : reads_of(kernel.cold + kernel.tempered + kernel.violations + trials)) {
      tallies.insert(read.id());
    }
  }
  return tallies;
}

void plan_kernels(Plan& plan, const std::vector<Conditional>& conditionals,
                  const PlanOptions& options, const Rewrite& with_numbers) {
  const Planning planning{*plan.database, options, plan.joint, plan.ranges};
  for (const Conditional& conditional : conditionals) {
    plan.kernels.push_back(plan_kernel(map(conditional, with_numbers), planning));
  }
  std::vector<Kernel*> all;
  for (Kernel& kernel : plan.kernels) {
    choose_rewrite(kernel, read_by_others(plan.kernels, kernel), planning);
    all.push_back(&kernel);
    if (options.usage == Usage::ParallelSweeps) {
      plan.parallel.push_back(plan_parallel(kernel, with_numbers, planning));
      // Both kernels read one table. Its format follows the sharded one, which does the sweeps.
      const std::optional<Sharding>& sharding = plan.parallel.back().sharding;
      if (kernel.sparse && sharding && sharding->kernel.sparse) {
        kernel.sparse->listing = sharding->kernel.sparse->listing;
      }
    }
  }
  int shards = 1;
  for (auto& [sharding, obstacle] : plan.parallel) {
    if (!sharding) continue;
    all.push_back(&sharding->kernel);
    shards = std::max(shards, sharding->shards);
  }
  plan.layout = lay_out(all, planning);
  plan.layout.shards = shards;
}

}  // namespace

Plan make_plan(const Database& database, const PlanOptions& options) {
  const Model& model = database.model();
  const Rewrite with_numbers = [&](const Expr& e) { return specialise(e, database); };
  Joint joint = collapse(model, [&](const PairClasses& pairs) {
    return histogram_is_cheaper(database, options, pairs);
  });
  for (std::size_t id = 0; id < model.parameters.size(); ++id) {
    Expr& term = joint.tallies[joint.parameters[id].per_cell].term;
    term = with_positive_sums(term, model.parameters[id], database);
  }
  drop_fixed_counts(database, options, joint);
  const Summaries summaries(database, options, joint);
  std::vector<Conditional> conditionals = condition(model, joint);
  for (Conditional& conditional : conditionals) conditional = summaries.applied_to(conditional);
  const Steps counting = count_by_census(database, options, joint, conditionals);
  for (Step& step : joint.contributions) step = map(step, with_numbers);
  for (FoldedPairs& pairs : joint.pairs) {
    for (Step& step : pairs.classes.steps) step = map(step, with_numbers);
  }

  Plan plan{&database, options.vector_bytes, joint, Ranges(database, joint, options.assumptions)};
  plan_kernels(plan, conditionals, options, with_numbers);
  for (const Step& step : counting) plan.counting.push_back(map(step, with_numbers));
  plan.drifts = std::ranges::any_of(
      plan.kernels, [&](const Kernel& kernel) { return moves_reals(plan, kernel); });
  plan_totals(plan, with_numbers);
  plan_param_updates(plan, with_numbers);
  plan_estimates(plan, with_numbers);
  return plan;
}

}  // namespace gtm
