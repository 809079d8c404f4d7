#include "runtime/posterior/align.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/assess/matching.hpp"
#include "runtime/results/members_in_use.hpp"

namespace gtm {
namespace {

/// Overlaps are counted in a table up to this size, and beyond it by sorting.
constexpr std::int64_t max_table = 1 << 22;

/// For one stratum, and each member of the state.
struct Overlaps {
  std::vector<std::vector<ColumnOverlap>> rows;
  /// The first variable that holds it.
  std::vector<std::int64_t> firsts;
};

class Aligner {
 public:
  Aligner(const Database& database, const Symmetry& symmetry, const State& reference, State& state)
      : database_(database),
        symmetry_(symmetry),
        reference_(reference),
        state_(state),
        strata_(strata_of(database, symmetry, state)),
        rows_(value_count(database, symmetry.type, state)),
        columns_(value_count(database, symmetry.type, reference)) {}

  void run() {
    Renumbering numbers;
    for (const Overlaps& overlaps : count_overlaps()) numbers.push_back(match(overlaps));
    relabel(database_, symmetry_, strata_, numbers, state_);
  }

 private:
  /// Gives each variable's row, among those of all strata, and its column; or -1 for a column if
  /// the reference has the variable in another stratum.
  void for_each_variable(const auto& visit) const {
    const Model& model = database_.model();
    const std::vector<Codes> reference_strata = strata_of(database_, symmetry_, reference_);
    // A latent that is indexed by its own plate is not yet in the reference's order.
    const auto is_in_order = [&](int id) {
      return !is_indexed_by(model.latents[id], symmetry_.type.of);
    };
    const bool has_any_in_order = std::ranges::any_of(symmetry_.latents, is_in_order);
    for (std::size_t i = 0; i < symmetry_.latents.size(); ++i) {
      const int id = symmetry_.latents[i];
      if (has_any_in_order && !is_in_order(id)) continue;
      const Codes& own = state_.latents[id];
      const Codes& theirs = reference_.latents[id];
      for (std::size_t at = 0; at < own.size(); ++at) {
        const std::int64_t stratum = strata_.empty() ? 0 : strata_[i][at];
        const bool is_shared = strata_.empty() || reference_strata[i][at] == stratum;
        visit(stratum * rows_ + own[at], is_shared ? theirs[at] : -1);
      }
    }
  }

  [[nodiscard]] std::vector<Overlaps> count_overlaps() const {
    const std::int64_t strata =
        strata_.empty() ? 1 : value_count(database_, symmetry_.strata[0].type(), state_);
    const bool has_table = strata * rows_ * columns_ <= max_table;
    std::vector<std::int64_t> cells(has_table ? strata * rows_ * columns_ : 0);
    std::vector<std::int64_t> firsts(strata * rows_, INT64_MAX);
    std::int64_t place = 0;
    for_each_variable([&](std::int64_t row, std::int32_t column) {
      if (++place < firsts[row]) firsts[row] = place;
      if (column < 0) return;
      has_table ? void(++cells[row * columns_ + column]) : cells.push_back(row * columns_ + column);
    });

    std::vector<Overlaps> all(strata);
    for (std::int64_t i = 0; i < strata; ++i) {
      all[i].rows.resize(rows_);
      all[i].firsts.assign(firsts.begin() + i * rows_, firsts.begin() + (i + 1) * rows_);
    }
    const auto add = [&](std::int64_t cell, std::int64_t count) {
      const auto row = static_cast<std::int32_t>(cell / columns_ % rows_);
      const auto column = static_cast<std::int32_t>(cell % columns_);
      if (!symmetry_.colours.empty() && symmetry_.colours[row] != symmetry_.colours[column]) return;
      std::vector<ColumnOverlap>& known = all[cell / columns_ / rows_].rows[row];
      if (known.empty() || known.back().column != column) known.push_back({column, 0});
      known.back().count += count;
    };
    if (!has_table) std::ranges::sort(cells);
    for (std::int64_t i = 0; i < std::ssize(cells); ++i) {
      if (!has_table) add(cells[i], 1);
      if (has_table && cells[i] > 0) add(i, cells[i]);
    }
    return all;
  }

  [[nodiscard]] Codes match(const Overlaps& overlaps) const {
    // Ties are broken by the order of rows, so that must not come from the state's own numbers.
    Codes order(rows_);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::int32_t row) { return overlaps.firsts[row]; });
    std::vector<std::vector<ColumnOverlap>> rows;
    for (const std::int32_t row : order) rows.push_back(overlaps.rows[row]);
    const Codes matched = best_matching(rows, columns_);

    std::vector<bool> is_taken(columns_);
    for (const std::int32_t column : matched) {
      if (column >= 0) is_taken[column] = true;
    }
    std::map<std::int32_t, Codes> free_by_colour;
    for (auto column = static_cast<std::int32_t>(symmetry_.colours.size()); column-- > 0;) {
      if (!is_taken[column]) free_by_colour[symmetry_.colours[column]].push_back(column);
    }
    Codes number(rows_);
    std::int32_t next_new = columns_;
    for (std::int32_t i = 0; i < rows_; ++i) {
      if (matched[i] >= 0 || symmetry_.colours.empty()) {
        number[order[i]] = matched[i] >= 0 ? matched[i] : next_new++;
        continue;
      }
      Codes& free = free_by_colour[symmetry_.colours[order[i]]];
      number[order[i]] = free.back();
      free.pop_back();
    }
    return number;
  }

  const Database& database_;
  const Symmetry& symmetry_;
  const State& reference_;
  State& state_;
  std::vector<Codes> strata_;
  std::int32_t rows_;
  std::int32_t columns_;
};

}  // namespace

void align(const Database& database, const std::vector<Symmetry>& symmetries,
           const State& reference, State& state) {
  for (const Symmetry& symmetry : symmetries) Aligner(database, symmetry, reference, state).run();
}

}  // namespace gtm
