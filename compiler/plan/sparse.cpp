#include "compiler/plan/sparse.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/model/evaluate.hpp"
#include "compiler/plan/kernel.hpp"
#include "compiler/plan/keys.hpp"

namespace gtm {
namespace {

/// The cache is kept on the stack.
constexpr std::int64_t max_sparse_candidates = 1 << 16;
/// Short lists are summed across few lanes, which is over sooner.
constexpr double short_list = 40;
constexpr int few_lanes = 8;

/// Whether each variable adds 1 to one cell of a tally, the one that `count` reads, and nothing
/// else adds to it.
bool counts_units(const Expr& count, const Conditional& conditional, const Joint& joint) {
  const Steps& steps = conditional.steps;
  const auto is_own_step = [&](const Step& step) {
    return step.increment && step.increment->tally == count.id() && step.scope.guard.is_true() &&
           step.scope.variables.empty() && step.increment->keys == count.operands() &&
           step.increment->amounts == Exprs{1};
  };
  return std::ranges::any_of(steps, is_own_step) && increments_to(steps, count.id()).size() == 1 &&
         increments_to(counting_steps(joint), count.id()).size() == 1;
}

/// The keys of the data that `cached` reads, if they and the member moved are all that change it.
std::optional<Exprs> run_keys_of(const Ratio& cached, const Conditional& conditional, int listed) {
  const Expr& candidate = conditional.unit.candidates[0];
  for (const Expr& read : reads_of(cached.quotient())) {
    const int axis = vector_axis_of(read.operands(), candidate);
    for (const Increment& increment : increments_to(conditional.steps, read.id())) {
      if (read.id() == listed || axis < 0 || vector_axis_of(increment.keys, candidate) != axis ||
          axis_keys(increment.keys, {}) != increment.keys) {
        return std::nullopt;
      }
    }
  }
  Exprs keys;
  const Expr rest = replace(cached.quotient(), [&](const Expr& e) -> std::optional<Expr> {
    if (!is_key_of(conditional.unit, e)) return std::nullopt;
    if (!contains(keys, e)) keys.push_back(e);
    return constant(e.type(), 0);
  });
  const bool is_fixed_by_keys = !mentions(rest, Op::Latent) && !mentions(rest, Role::Loop);
  return is_fixed_by_keys ? std::optional(keys) : std::nullopt;
}

/// A row holds no more variables than any one of its keys does.
Codes row_sizes(const Exprs& keys, const Kernel& kernel, const Database& database) {
  Codes sizes = {static_cast<std::int32_t>(kernel.units)};
  for (const Expr& key : keys) {
    const KeyValues values(database, kernel.conditional.unit, key);
    Codes finer;
    finer.reserve(sizes.size() * values.sizes().size());
    for (const std::int32_t outer : sizes) {
      for (const std::int32_t inner : values.sizes()) finer.push_back(std::min(outer, inner));
    }
    sizes = finer;
  }
  return sizes;
}

/// False when the rows would be too long to number.
bool place_rows(Listing& listing, const Codes& sizes, std::int64_t members) {
  listing.count_bits = static_cast<int>(std::bit_width<std::uint64_t>(std::ranges::max(sizes)));
  listing.entry = whole_scalar({0, std::ldexp(static_cast<double>(members), listing.count_bits)});
  // An insertion reads one entry before its row, and a search one after.
  std::int64_t end = listing.lanes;
  for (const std::int32_t size : sizes) {
    listing.starts.push_back(static_cast<std::int32_t>(end));
    end += round_up(std::min<std::int64_t>(size, members) + 1, listing.lanes);
  }
  listing.starts.push_back(static_cast<std::int32_t>(end));
  return end <= max_extent;
}

/// With sampled params at their starting values, and for the first variable.
double typical_value(const Expr& smoothing, const Planning& planning) {
  Evaluator evaluate(planning.database);
  for (const Expr& variable : free_variables(smoothing)) evaluate.bind(variable, 0);
  return evaluate(smoothing);
}

/// By the Chinese restaurant process, n draws with concentration c take c log(1 + n / c) members.
void expect_rows(Sparse& sparse, const Codes& sizes, double members, double smoothing) {
  const double concentration = std::max(members * smoothing, 1.0);
  double units = 0;
  for (const double size : sizes) {
    units += size;
    sparse.entries += size * std::min(members, concentration * std::log1p(size / concentration));
    sparse.smoothed_share += size * concentration / (concentration + size);
  }
  sparse.entries /= std::max(units, 1.0);
  sparse.smoothed_share /= std::max(units, 1.0);
}

void order_by_runs(Sparse& sparse, const Kernel& kernel, const Planning& planning) {
  sparse.run_length = static_cast<double>(std::max<std::int64_t>(kernel.units, 1));
  for (const Expr& key : sparse.run_keys) {
    const KeyValues values(planning.database, kernel.conditional.unit, key);
    const bool sorts =
        key == sparse.run_keys.front() && values.sorted_run_length() > 1.5 * values.run_length();
    sparse.run_length =
        std::min(sparse.run_length, sorts ? values.sorted_run_length() : values.run_length());
    if (sorts) sparse.order = std::make_shared<Index>(values.in_order());
  }
}

std::optional<Sparse> listing_factor(const Kernel& kernel, std::size_t factor,
                                     const Planning& planning) {
  const Conditional& conditional = kernel.conditional;
  const std::optional<SmoothedCount> listed =
      as_smoothed_count(kernel.ratio.above[factor], planning.ranges);
  if (!listed || !counts_units(listed->count, conditional, planning.joint)) return std::nullopt;
  const Exprs& keys = listed->count.operands();
  Listing listing{listed->count.id(), vector_axis_of(keys, conditional.unit.candidates[0])};
  if (listing.member_axis < 0 || axis_keys(keys, {}) != keys || keys.size() < 2) {
    return std::nullopt;
  }
  const Exprs rows = row_keys(listing, keys);
  const double row_count = planning.ranges.cells(rows);
  if (!std::ranges::all_of(rows,
                           [&](const Expr& key) { return is_key_of(conditional.unit, key); })) {
    return std::nullopt;
  }

  Sparse sparse{*listed, {}, kernel.ratio};
  sparse.cached.above.erase(sparse.cached.above.begin() + static_cast<std::ptrdiff_t>(factor));
  // A member that is not allowed has a factor of 0.
  if (const Expr allowed = kernel.allowed_if_free(); !allowed.is_true()) {
    sparse.cached.above.push_back(allowed);
  }
  const std::optional<Exprs> run_keys = run_keys_of(sparse.cached, conditional, listing.tally);
  if (!run_keys || row_count > max_extent || row_count == 0) return std::nullopt;
  sparse.run_keys = *run_keys;
  sparse.precision = kernel.precision();
  const Codes sizes = row_sizes(rows, kernel, planning.database);
  expect_rows(sparse, sizes, static_cast<double>(kernel.extents[0]),
              typical_value(listed->smoothing, planning));
  listing.lanes = sparse.entries < short_list ? std::min(kernel.lanes, few_lanes) : kernel.lanes;
  if (!place_rows(listing, sizes, kernel.extents[0])) return std::nullopt;
  sparse.listing = std::make_shared<Listing>(std::move(listing));
  order_by_runs(sparse, kernel, planning);
  return sparse;
}

}  // namespace

Exprs row_keys(const Listing& listing, Exprs keys) {
  keys.erase(keys.begin() + listing.member_axis);
  return keys;
}

std::vector<Sparse> find_sparse(const Kernel& kernel, const std::set<int>& read_elsewhere,
                                const Planning& planning) {
  std::vector<Sparse> found;
  if (!kernel.is_simple_product() || kernel.extents[0] > max_sparse_candidates ||
      kernel.units == 0) {
    return found;
  }
  for (std::size_t factor = 0; factor < kernel.ratio.above.size(); ++factor) {
    std::optional<Sparse> sparse = listing_factor(kernel, factor, planning);
    if (sparse && !read_elsewhere.contains(sparse->listed.count.id())) {
      found.push_back(std::move(*sparse));
    }
  }
  return found;
}

}  // namespace gtm
