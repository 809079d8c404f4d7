#include "runtime/sample/parallel_sweep.hpp"

#include <algorithm>
#include <boost/random/gamma_distribution.hpp>
#include <cmath>

#include "compiler/codegen/shard_routines.hpp"

namespace gtm {
namespace {

/// Less work than this is done before another thread could wake.
constexpr std::int64_t least_rows_for_team = 10'000;

/// A draw with a small shape would underflow; its log does not.
double log_of_gamma(double shape, Random& random) {
  const double larger = boost::random::gamma_distribution(shape + 1)(random);
  return std::log(larger) + std::log1p(-random.uniform()) / shape;
}

/// Replaces each shard's shapes by its draws.
void draw_auxiliaries(const Sharding& sharding, std::vector<std::vector<double>>& by_shard,
                      Random& random) {
  std::vector<double> logs(by_shard.size());
  std::size_t slot = 0;
  for (const Auxiliary& auxiliary : sharding.auxiliaries) {
    for (std::int64_t cell = 0; cell < auxiliary.cells; ++cell, ++slot) {
      double shape = 0;
      for (std::size_t shard = 0; shard < logs.size(); ++shard) {
        shape += by_shard[shard][slot];
        if (auxiliary.is_dirichlet) logs[shard] = log_of_gamma(by_shard[shard][slot], random);
      }
      if (!auxiliary.is_dirichlet) std::ranges::fill(logs, log_of_gamma(shape, random));
      const double log_total = auxiliary.is_dirichlet ? log_sum_exp(logs) : 0;
      for (std::size_t shard = 0; shard < logs.size(); ++shard) {
        by_shard[shard][slot] = std::max(std::exp(logs[shard] - log_total), auxiliary.floor);
      }
    }
  }
}

class ParallelSweep {
 public:
  ParallelSweep(Chain& chain, int block)
      : chain_(chain), block_(block), sharding_(chain.plan().parallel[block].sharding.value()) {
    std::int64_t cells = 0;
    for (const Auxiliary& auxiliary : sharding_.auxiliaries) cells += auxiliary.cells;
    numbers_.assign(sharding_.shards, std::vector<double>(cells));
    std::int64_t rows = sharding_.kernel.units;
    for (const Rows& table : chain.database().data().tables) rows = std::max(rows, table.count);
    team_ = rows >= least_rows_for_team ? chain.team() : nullptr;
  }

  void run(Random& random, double inverse_temperature) {
    if (!sharding_.shares.empty()) share_out(random);
    const Chain::Routine fill = chain_.routine(Task::Uniforms);
    const Chain::Routine sweep = chain_.routine(Task::ShardSweep, block_);
    const Random streams(random());
    for (const std::vector<Piece>& round : sharding_.rounds) {
      for_each(round, [&](const Piece& piece) {
        Random own = streams.keyed(piece.begin);
        std::vector<double>& uniforms = numbers_[piece.shard];
        for (std::int64_t first = piece.begin; first < piece.end; first += sharding_.kernel.batch) {
          const std::int64_t count = std::min(sharding_.kernel.batch, piece.end - first);
          fill_uniforms(fill, uniforms, count, own);
          sweep(first, first + count, uniforms.data(), inverse_temperature, piece.shard);
          chain_.count_draws(count);
        }
      });
    }
    if (!sharding_.shares.empty()) hand_over(Handover::Return);
  }

 private:
  void for_each(const std::vector<Piece>& pieces, const std::function<void(const Piece&)>& job) {
    if (team_ == nullptr) return void(std::ranges::for_each(pieces, job));
    team_->run(pieces.size(), [&](std::size_t number) { job(pieces[number]); });
  }

  void hand_over(Handover step) {
    const Chain::Routine routine = chain_.routine(Task::Handover, block_);
    for (int shard = 0; shard < sharding_.shards; ++shard) {
      routine(static_cast<int>(step), 0, numbers_[shard].data(), 1, shard);
    }
  }

  void share_out(Random& random) {
    if (!chain_.claim_shares(block_) || !sharding_.shares_last) {
      const Chain::Routine count = chain_.routine(Task::ShareCount, block_);
      for_each(sharding_.whole_shards,
               [&](const Piece& piece) { count(piece.begin, piece.end, nullptr, 1, piece.shard); });
    }
    hand_over(Handover::Withdraw);
    hand_over(Handover::GiveShapes);
    draw_auxiliaries(sharding_, numbers_, random);
    hand_over(Handover::TakeDraws);
  }

  Chain& chain_;
  int block_;
  const Sharding& sharding_;
  Team* team_;
  std::vector<std::vector<double>> numbers_;
};

}  // namespace

bool runs_in_parallel(const Plan& plan, int block, double inverse_temperature) {
  if (plan.parallel.empty()) return false;
  const std::optional<Sharding>& sharding = plan.parallel[block].sharding;
  return sharding && (inverse_temperature == 1 || !sharding->kernel.anneals ||
                      std::ranges::none_of(sharding->shares, [&](int share) {
                        return plan.joint.tallies[share].observed;
                      }));
}

void sweep_in_parallel(Chain& chain, int block, Random& random, double inverse_temperature) {
  ParallelSweep(chain, block).run(random, inverse_temperature);
}

}  // namespace gtm
