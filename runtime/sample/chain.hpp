// One chain's memory, and the compiled routines that work on it.
#pragma once

#include <span>

#include "compiler/model/evaluate.hpp"
#include "runtime/sample/programs.hpp"
#include "runtime/sample/random.hpp"
#include "runtime/sample/team.hpp"

namespace gtm {

class Chain {
 public:
  /// A compiled routine on this chain's memory. It lasts until the plan changes.
  class Routine {
   public:
    Routine(ir::Routine code, const Chain& chain)
        : code_(code),
          memory_(chain.memory_.get()),
          layout_(&chain.plan().layout),
          programs_(chain.programs_) {}

    double operator()(std::int64_t begin = 0, std::int64_t end = 0, double* numbers = nullptr,
                      double inverse_temperature = 1, int shard = 0) const {
      const double result =
          code_(memory_, memory_ + layout_->shared_bytes + shard * layout_->local_bytes, begin, end,
                numbers, inverse_temperature);
      programs_->throw_if_interrupted();
      return result;
    }

   private:
    ir::Routine code_;
    std::byte* memory_;
    const Layout* layout_;
    const Programs* programs_;
  };

  /// The team, if there is one, must outlive every sweep.
  Chain(Programs& programs, const State& state, Team* team = nullptr);
  /// Goes on exactly as another chain would that `advance` left with this state and `capacities`.
  Chain(Programs& programs, const State& state, const std::map<int, int>& capacities, Team* team);

  [[nodiscard]] const Model& model() const { return programs_->model(); }
  [[nodiscard]] const Database& database() const { return programs_->database(); }
  /// It may change with the state.
  [[nodiscard]] const Plan& plan() const { return program_->plan(); }

  /// The room for each open plate's members. It depends on earlier states, and shapes the draws.
  [[nodiscard]] const std::map<int, int>& capacities() const {
    return plan().ranges.assumptions().capacities;
  }
  [[nodiscard]] Team* team() const { return team_; }
  Routine routine(Task task, int index = 0);

  [[nodiscard]] State state() const;
  void set_state(const State& state);
  /// Changing a latent through this leaves the tallies behind: take its variable out first.
  [[nodiscard]] std::span<std::int32_t> latent(int id) const {
    return view<std::int32_t>(plan().layout.latents[id]);
  }
  [[nodiscard]] std::span<const double> param(int id) const {
    return view<double>(plan().layout.params[id]);
  }
  /// It updates no statistic. Call `settle_params` before sampling again.
  void set_param(int id, std::int64_t element, double value) {
    view<double>(plan().layout.params[id])[element] = value;
  }
  void settle_params();
  /// The number of members of an open plate that are in use.
  [[nodiscard]] int size(const OpenPlate& open) const;
  /// How many variables hold each member that there is room for.
  [[nodiscard]] std::span<const std::int32_t> holders(const OpenPlate& open) const;

  double log_joint();
  /// Resamples every variable once. Observations that anneal are raised to `inverse_temperature`.
  void sweep(Random& random, double inverse_temperature = 1);
  void sweep_block(int block, Random& random, double inverse_temperature = 1);
  /// Resamples a block's variables from place `first` of its order on, one for each uniform. It may
  /// overwrite them.
  void resample(int block, std::int64_t first, std::span<double> uniforms,
                double inverse_temperature = 1);

  void remove(int block, std::int64_t unit) { routine(Task::Remove, block)(unit); }
  void add(int block, std::int64_t unit);
  /// For a variable that is out, over its candidates in row-major order. Valid until the next call.
  std::span<const double> log_weights(int block, std::int64_t unit, double inverse_temperature = 1);

  struct Weighed {
    double log_weight = 0;
    /// Only candidates with the fewest have positive probability.
    double violations = 0;
  };
  /// The one candidate that the state holds for a variable that is out.
  Weighed weigh(int block, std::int64_t unit) {
    Weighed weighed;
    weighed.log_weight = routine(Task::Weigh, block)(unit, 0, &weighed.violations);
    return weighed;
  }

  /// Adds to `counter` as sweeps draw variables. It may be null.
  void set_draw_counter(std::atomic<std::int64_t>* counter) { draw_counter_ = counter; }
  void count_draws(std::int64_t count) const {
    if (draw_counter_ != nullptr) *draw_counter_ += count;
  }

  void recount();
  /// Recounts if variables have been added since the last count, and that may have left rounding in
  /// sums of reals.
  void undo_drift();
  /// Whether nothing but parallel sweeps has moved a block's variables since this was last asked.
  bool claim_shares(int block) { return !blocks_in_shares_.insert(block).second; }

  [[nodiscard]] double read(const Buffer& buffer, std::int64_t at) const;
  template <class T>
  [[nodiscard]] std::span<T> view(const Buffer& buffer) const {
    return {reinterpret_cast<T*>(memory_.get() + buffer.offset +
                                 (buffer.is_local ? plan().layout.shared_bytes : 0)),
            static_cast<std::size_t>(buffer.count)};
  }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::byte* memory) const;
  };

  void load(const State& state, Program& suited);

  Programs* programs_;
  Team* team_;
  std::atomic<std::int64_t>* draw_counter_ = nullptr;
  Program* program_ = nullptr;
  std::unique_ptr<std::byte, Unmap> memory_;
  std::vector<std::vector<ir::Routine>> routines_;
  std::vector<double> uniforms_;
  std::vector<double> log_weights_;
  std::set<int> blocks_in_shares_;
  bool has_added_ = false;
};

/// Puts `count` uniforms at the start of a buffer, by the routine for Task::Uniforms.
void fill_uniforms(const Chain::Routine& fill, std::vector<double>& buffer, std::int64_t count,
                   Random& random);

/// The log density of a sampled param's prior at one value.
double evaluate_log_prior(Evaluator& evaluate, const Expr& log_prior, double value);

/// The place of a variable's current value among its candidates.
std::int64_t current_candidate(const Chain& chain, int block, std::int64_t unit);

/// Gives a variable that is out the values of one of its candidates.
void set_candidate(Chain& chain, int block, std::int64_t unit, std::int64_t candidate);

double log_sum_exp(std::span<const double> logs);

/// A variable's number among the instances of each latent of its block, which may order their
/// indices differently.
std::int64_t instance_of(const Chain& chain, int block, std::int64_t unit, std::size_t member);

}  // namespace gtm
