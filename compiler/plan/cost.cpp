#include "compiler/plan/cost.hpp"

#include <algorithm>

namespace gtm {
namespace {

// Measured on one Zen 5 core. Only their ratios matter.

/// From the last weight to the drawn member, and on to the next variable's counts.
constexpr double draw_latency = 90;
/// What is left of that when successive draws overlap.
constexpr double draw_throughput = 32;
/// For one vector: a factor, a log or an exp, and a load that misses the cache.
constexpr double factor_cycles = 2;
constexpr double log_cycles = 14;
constexpr double miss_cycles = 3;
constexpr double cycles_for_each_entry = 1.3;

double vectors(std::int64_t members, int lanes) {
  return static_cast<double>(round_up(members, lanes)) / lanes;
}

double logs_in(const Expr& expr) {
  return static_cast<double>(collect(expr, is_log_or_exp).size());
}

double ratio_cycles(const Ratio& ratio) {
  return factor_cycles *
         static_cast<double>(ratio.factors().size() + (ratio.below.empty() ? 0 : 1));
}

double side_cycles(const Kernel& kernel, const Product& product) {
  double total = 0;
  for (const Side& side : product.sides) {
    // Logs are doubles, and end in an exp.
    const double logs = side.logs.is_false() ? 0 : 2 * logs_in(side.logs) + 1;
    total += vectors(kernel.extents[side.variable.id()], product.lanes) *
             (ratio_cycles(side.ratio) + logs * log_cycles + 1);
  }
  return total;
}

/// `rows` members of the first side are multiplied by their rows of the coupling.
double coupling_cycles(const Kernel& kernel, const Product& product, double rows) {
  if (!product.has_two()) return 0;
  return rows * vectors(kernel.extents[1], product.lanes) *
         (ratio_cycles(product.coupling) / 2 + 1);
}

}  // namespace

double table_bytes(const Expr& read, const Ranges& ranges) {
  return ranges.cells(read.operands()) * bytes_of(ranges.scalar_of(read));
}

double dense_cost(const Kernel& kernel) {
  const double each = kernel.arithmetic == Kernel::Arithmetic::Logs
                          ? (logs_in(kernel.cold + kernel.tempered) + 1) * log_cycles
                          : ratio_cycles(kernel.ratio) + 1;
  return draw_latency + static_cast<double>(kernel.chunks()) * each;
}

double product_cost(const Kernel& kernel, const Product& product) {
  return draw_latency * static_cast<double>(kernel.extents.size()) + side_cycles(kernel, product) +
         coupling_cycles(kernel, product, static_cast<double>(kernel.extents[0]));
}

double overlap_cost(const Kernel& kernel, const Overlap& overlap, const Planning& planning) {
  constexpr double usual_rows = 8;
  const Product& proposal = overlap.proposal;
  double misses = 0;
  for (const Side& side : proposal.sides) {
    for (const Expr& read : reads_of(side.ratio.quotient())) {
      const bool is_large = read.id() < std::ssize(planning.joint.tallies) &&
                            table_bytes(read, planning.ranges) > 32 * cache_bytes;
      misses += is_large ? vectors(kernel.extents[side.variable.id()], proposal.lanes) : 0;
    }
  }
  const auto members = static_cast<double>(kernel.extents[0]);
  // Small counts are always passing their limits, and then the caches are filled again.
  const double refills = std::min(1.0, 16 * members / static_cast<double>(kernel.units + 1));
  const double refill = 200 + 4 * log_cycles * vectors(kernel.extents[0], proposal.lanes) *
                                  static_cast<double>(proposal.sides.size()) * 2;
  return draw_throughput * static_cast<double>(kernel.extents.size()) +
         side_cycles(kernel, proposal) + misses * miss_cycles + refills * refill +
         coupling_cycles(kernel, proposal,
                         overlap.sparse_first ? std::min(members, usual_rows) : members);
}

double shortlist_cost(const Kernel& kernel, const Shortlist& shortlist) {
  return draw_throughput + shortlist.mean_length * (ratio_cycles(kernel.ratio) / 2 + 1);
}

double sparse_cost(const Kernel& kernel, const Sparse& sparse) {
  const double refill = draw_latency + vectors(kernel.extents[0], kernel.lanes) *
                                           (ratio_cycles(sparse.cached) + 3 * miss_cycles);
  return least_sparse_cost + cycles_for_each_entry * sparse.entries +
         sparse.smoothed_share * 1.5 * draw_latency + refill / sparse.run_length;
}

}  // namespace gtm
