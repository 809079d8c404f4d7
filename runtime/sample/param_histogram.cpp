#include "runtime/sample/param_histogram.hpp"

#include <algorithm>

namespace gtm {
namespace {

std::vector<double> build_hash_table(Chain& chain, int term_index, std::int64_t row_width) {
  constexpr std::int64_t growth_factor = 16;
  constexpr std::int64_t max_unchecked_row_count = 1 << 15;
  // A table that is too small usually fills early in the pass, so a retry costs little.
  for (std::int64_t row_count = 128;; row_count *= growth_factor) {
    if (row_count > max_unchecked_row_count) {
      require_memory(2.0 * sizeof(double) * static_cast<double>(row_count * row_width),
                     "the update of a sampled param");
    }
    std::vector<double> table(row_count * row_width);
    if (chain.routine(Task::ParamHistogram, term_index)(0, row_count, table.data()) != 0) {
      return table;
    }
  }
}

}  // namespace

std::int64_t ParamHistogram::get_key(const auto& get_coordinate) const {
  std::int64_t key = 0;
  for (std::size_t i = 0; i < term_.axes.size(); ++i) {
    key += get_coordinate(i) * term_.axes[i].stride;
  }
  return key;
}

ParamHistogram::ParamHistogram(Chain& chain, int term_index)
    : term_(chain.plan().param_terms[term_index]),
      sum_rows_(chain.routine(Task::ParamDensity, term_index)) {
  const std::int64_t width = term_.get_row_width();
  const std::vector<double> table = build_hash_table(chain, term_index, width);
  std::vector<std::span<const double>> inputs_by_row;
  for (std::int64_t offset = 0; offset < std::ssize(table); offset += width) {
    if (table[offset] > 0) inputs_by_row.push_back(std::span(table).subspan(offset + 1, width - 1));
  }
  std::ranges::sort(inputs_by_row, std::ranges::lexicographical_compare);

  for (std::int64_t row = 0; row < std::ssize(inputs_by_row); ++row) {
    const std::span<const double> inputs = inputs_by_row[row];
    rows_.insert(rows_.end(), inputs.data() - 1, inputs.data() + inputs.size());
    std::vector<RowRange>& groups = groups_by_key_[get_key(
        [&](std::size_t axis) { return static_cast<std::int64_t>(inputs[axis]); })];
    if (row == 0 || !std::ranges::equal(inputs.first(term_.group_input_count),
                                        inputs_by_row[row - 1].first(term_.group_input_count))) {
      groups.push_back({row, row});
    }
    ++groups.back().end;
  }
}

double ParamHistogram::compute_log_density(std::int64_t element) {
  const auto groups = groups_by_key_.find(get_key([&](std::size_t axis) {
    return element / term_.axes[axis].stride % term_.axes[axis].extent;
  }));
  if (groups == groups_by_key_.end()) return 0;
  double total = 0;
  for (const auto& [begin, end] : groups->second) total += sum_rows_(begin, end, rows_.data());
  return total;
}

}  // namespace gtm
