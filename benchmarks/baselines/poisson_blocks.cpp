// The conditional of models/poisson-blocks.gtm, as one would write it by hand: one pass over a
// node's flows to total them by block, then 2K cells for each of the K candidates.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "harness.hpp"
#include "marginals.hpp"

namespace baseline {
namespace {

// The model's Gamma prior on each rate.
constexpr double prior_shape = 1.5;
constexpr double prior_rate = 0.7;

struct Totals {
  int flows = 0;
  int amount = 0;

  void add(Totals other, int sign = 1) {
    flows += sign * other.flows;
    amount += sign * other.amount;
  }
};

struct Flow {
  int other;
  int amount;
};

struct Node {
  std::vector<Flow> outgoing, incoming;
  Totals loops;
};

class PoissonBlocks {
 public:
  explicit PoissonBlocks(const Arguments& arguments)
      : PoissonBlocks(arguments, Table<3>(arguments.text("flows"))) {}

  void sweep() {
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      sample_block(nodes_[node], block_[node]);
    }
  }

  [[nodiscard]] double log_joint() const {
    const std::array nodes{static_cast<int>(nodes_.size())};
    double sum = log_dirichlets(block_sizes_, nodes, blocks_, alpha_) - log_factorials_;
    for (const Totals cell : cells_) sum += log_marginal(cell) + prior_shape * std::log(prior_rate);
    return sum;
  }

 private:
  PoissonBlocks(const Arguments& arguments, const Table<3>& flows)
      : blocks_(arguments.positive("K")),
        alpha_(arguments.real("alpha")),
        random_(arguments.positive("seed")),
        nodes_(std::max(flows.members[0], flows.members[1])),
        block_(nodes_.size()),
        block_sizes_(blocks_),
        cells_(blocks_ * blocks_),
        outgoing_(blocks_),
        incoming_(blocks_),
        weights_(blocks_) {
    for (int& block : block_) {
      block = random_.uniform(blocks_);
      ++block_sizes_[block];
    }
    std::size_t all_amounts = 0;
    for (const auto& [source, target, amount] : flows.rows) {
      if (source == target) {
        nodes_[source].loops.add({1, amount});
      } else {
        nodes_[source].outgoing.push_back({target, amount});
        nodes_[target].incoming.push_back({source, amount});
      }
      cell(block_[source], block_[target]).add({1, amount});
      all_amounts += amount;
      log_factorials_ += std::lgamma(amount + 1);
    }
    log_shape_ = {prior_shape, all_amounts};
    for (std::size_t n = 0; n <= flows.rows.size(); ++n) {
      log_rate_.push_back(std::log(prior_rate + static_cast<double>(n)));
    }
  }

  void sample_block(const Node& node, int& block) {
    total_by_block(node.outgoing, outgoing_);
    total_by_block(node.incoming, incoming_);
    count(node, block, -1);
    for (std::size_t k = 0; k < blocks_; ++k) {
      Totals within = node.loops;
      within.add(outgoing_[k]);
      within.add(incoming_[k]);
      double weight = std::log(alpha_ + block_sizes_[k]) + increase(cell(k, k), within);
      for (std::size_t h = 0; h < blocks_; ++h) {
        if (h == k) continue;
        weight += increase(cell(k, h), outgoing_[h]) + increase(cell(h, k), incoming_[h]);
      }
      weights_[k] = weight;
    }
    block = random_.draw_from_logs(weights_);
    count(node, block, 1);
  }

  void total_by_block(std::span<const Flow> flows, std::span<Totals> totals) const {
    std::ranges::fill(totals, Totals{});
    for (const auto [other, amount] : flows) totals[block_[other]].add({1, amount});
  }

  void count(const Node& node, int block, int sign) {
    for (std::size_t h = 0; h < blocks_; ++h) {
      cell(block, h).add(outgoing_[h], sign);
      cell(h, block).add(incoming_[h], sign);
    }
    cell(block, block).add(node.loops, sign);
    block_sizes_[block] += sign;
  }

  // Less the terms that do not depend on the blocks.
  [[nodiscard]] double log_marginal(Totals totals) const {
    return log_shape_(totals.amount) - (prior_shape + totals.amount) * log_rate_[totals.flows];
  }

  [[nodiscard]] double increase(Totals before, Totals added) const {
    added.add(before);
    return log_marginal(added) - log_marginal(before);
  }

  Totals& cell(std::size_t from, std::size_t to) { return cells_[from * blocks_ + to]; }

  std::size_t blocks_;
  double alpha_;
  double log_factorials_ = 0;
  LogRising log_shape_;
  std::vector<double> log_rate_;
  Random random_;
  std::vector<Node> nodes_;
  std::vector<int> block_, block_sizes_;
  std::vector<Totals> cells_;

  // Scratch space, kept so that sweeps do not allocate.
  std::vector<Totals> outgoing_, incoming_;  // By the block at the other end.
  std::vector<double> weights_;
};

}  // namespace
}  // namespace baseline

int main(int argc, char** argv) { return baseline::run<baseline::PoissonBlocks>(argc, argv); }
