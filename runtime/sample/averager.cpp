#include "runtime/sample/averager.hpp"

#include <algorithm>

namespace gtm {
namespace {

// In processor cycles, as the planner's costs are.
constexpr double cell_cycles = 6;
constexpr double used_cell_cycles = 120;
constexpr double row_cycles = 8;
constexpr double recount_row_cycles = 20;
constexpr double table_byte_cycles = 0.2;
constexpr double state_cycles = 1e4;
constexpr double share_of_time = 0.02;
/// This much is spent however short the fit.
constexpr double negligible_cycles = 3e8;
constexpr std::int64_t min_state_count = 8;
constexpr std::int64_t cells_in_a_call = 1 << 14;

double count_rows(const Plan& plan) {
  double count = 0;
  for (const Rows& rows : plan.database->data().tables) count += static_cast<double>(rows.count);
  return count;
}

double estimate_sweep_cycles(const Plan& plan) {
  double cycles = count_rows(plan) * row_cycles;
  for (const Kernel& kernel : plan.kernels) {
    cycles += static_cast<double>(kernel.units) * kernel.alternatives.front().cycles;
  }
  return cycles;
}

/// How many numbers and lists an estimate's sums have, and the most cells that one state lists.
struct SumsShape {
  std::int64_t cells = 0;
  std::int64_t lists = 0;
  double listed_cells = 0;
};

SumsShape get_sums_shape(const Plan& plan, const PlannedEstimate& estimate) {
  if (!estimate.used) return {estimate.last_state_only ? 0 : estimate.cells};
  const Database& database = *plan.database;
  const std::int64_t instances =
      database.instances(database.model().parameters[estimate.parameter]);
  const int table = plan.joint.parameters[estimate.parameter].per_value;
  // A used cell holds at least one draw.
  double draw_count = 0;
  for (const Step& leaf : leaves_of(counting_steps(plan.joint), table)) {
    draw_count += plan.ranges.passes(leaf.scope);
  }
  return {instances, instances, std::min(static_cast<double>(estimate.cells), draw_count)};
}

void add_used_cells(Chain& chain, int id, std::vector<std::vector<Means::Used>>& sums) {
  const PlannedEstimate& estimate = chain.plan().estimates[id];
  const std::int64_t outers = chain.plan().ranges.extent(estimate.used.value().outer.type());
  const std::int64_t step = std::max<std::int64_t>(cells_in_a_call * outers / estimate.cells, 1);
  std::vector<double> numbers(3 * step * (estimate.cells / outers));
  std::vector<std::int32_t> in_order(sums.size());
  std::ranges::transform(sums, in_order.begin(), std::ranges::ssize);

  const Chain::Routine list = chain.routine(Task::UsedCells, id);
  for (std::int64_t first = 0; first < outers; first += step) {
    const double written = list(first, std::min(first + step, outers), numbers.data());
    for (const double* at = numbers.data(); at < numbers.data() + static_cast<std::size_t>(written);
         at += 3) {
      const auto instance = static_cast<std::size_t>(at[0]);
      const Means::Used cell{static_cast<std::int32_t>(at[1]), static_cast<float>(at[2])};
      std::vector<Means::Used>& row = sums[instance];
      const auto end = row.begin() + in_order[instance];
      const auto known =
          std::ranges::lower_bound(row.begin(), end, cell.value, {}, &Means::Used::value);
      if (known != end && known->value == cell.value) {
        known->excess += cell.excess;
        continue;
      }
      // Doubling would leave much of a large table empty.
      if (row.size() == row.capacity()) row.reserve(row.size() * 5 / 4 + 3);
      row.push_back(cell);
    }
  }
  for (std::size_t instance = 0; instance < sums.size(); ++instance) {
    std::vector<Means::Used>& row = sums[instance];
    std::ranges::sort(row.begin() + in_order[instance], row.end(), {}, &Means::Used::value);
    std::ranges::inplace_merge(row, row.begin() + in_order[instance], {}, &Means::Used::value);
  }
}

}  // namespace

void Averager::add_state(Chain& chain) {
  if (state_count_++ == 0) {
    for (const PlannedEstimate& estimate : chain.plan().estimates) {
      const SumsShape shape = get_sums_shape(chain.plan(), estimate);
      sums_.push_back(
          {std::vector<double>(shape.cells), std::vector<std::vector<Means::Used>>(shape.lists)});
    }
  }
  for (int id = 0; id < std::ssize(sums_); ++id) {
    auto& [cells, used] = sums_[id];
    if (!cells.empty()) chain.routine(Task::Estimate, id)(0, 0, cells.data());
    if (!used.empty()) add_used_cells(chain, id, used);
  }
}

std::vector<Means> Averager::finish(Chain& chain) && {
  if (state_count_ == 0) add_state(chain);
  for (int id = 0; id < std::ssize(sums_); ++id) {
    auto& [cells, used] = sums_[id];
    for (double& sum : cells) sum /= static_cast<double>(state_count_);
    for (std::vector<Means::Used>& row : used) {
      for (Means::Used& cell : row) cell.excess /= static_cast<float>(state_count_);
    }
    const PlannedEstimate& estimate = chain.plan().estimates[id];
    if (!estimate.last_state_only) continue;
    cells.resize(estimate.cells);
    chain.routine(Task::Estimate, id)(0, 0, cells.data());
  }
  return std::move(sums_);
}

std::int64_t get_affordable_state_count(const Plan& plan, std::int64_t sweep_count) {
  double cycles = state_cycles + count_rows(plan) * recount_row_cycles +
                  static_cast<double>(plan.layout.tally_bytes) * table_byte_cycles;
  for (const PlannedEstimate& estimate : plan.estimates) {
    const SumsShape shape = get_sums_shape(plan, estimate);
    // Draws repeat, so they use about half as many cells.
    cycles +=
        static_cast<double>(shape.cells) * cell_cycles + shape.listed_cells / 2 * used_cell_cycles;
  }
  const double budget = negligible_cycles + share_of_time * static_cast<double>(sweep_count) *
                                                estimate_sweep_cycles(plan);
  return std::max(static_cast<std::int64_t>(std::min(budget / cycles, 1e9)), min_state_count);
}

AveragerBytes estimate_averager_bytes(const Plan& plan) {
  // A list has spare capacity, and is a block of its own.
  constexpr double listed_cell_bytes = 1.25 * sizeof(Means::Used);
  constexpr double list_bytes = sizeof(std::vector<Means::Used>) + 48;
  AveragerBytes bytes;
  for (const PlannedEstimate& estimate : plan.estimates) {
    const SumsShape shape = get_sums_shape(plan, estimate);
    bytes.further_state += shape.listed_cells * listed_cell_bytes;
    bytes.first_state +=
        static_cast<double>(estimate.last_state_only ? estimate.cells : shape.cells) *
            sizeof(double) +
        static_cast<double>(shape.lists) * list_bytes;
  }
  bytes.first_state += bytes.further_state;
  return bytes;
}

}  // namespace gtm
