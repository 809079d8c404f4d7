// Adds new cases to a fitted state, one at a time, and takes them out again.
#pragma once

#include "runtime/predict/cases.hpp"
#include "runtime/predict/merge.hpp"
#include "runtime/sample/chain.hpp"

namespace gtm {

/// A weight bends the fit, but is no part of the probability of data. A link that is
/// weighed may repeat the key of a fitted row.
Model for_scoring(Model model);

class Forward {
 public:
  /// Throws UserError if the new data break what the model requires.
  Forward(const Model& model, const State& state, Merged merged);

  [[nodiscard]] const std::vector<NewCase>& cases() const { return cases_; }
  [[nodiscard]] const Database& database() const { return database_; }
  [[nodiscard]] const std::map<Type, std::int64_t>& first_new() const {
    return database_.first_new();
  }
  [[nodiscard]] Chain& chain() { return chain_; }
  [[nodiscard]] int own_latents() const { return switched_.own_latents; }

  /// Holds the fitted variables at `state`, whose open plates have no gaps, with every case out.
  void hold(const State& state) { chain_.set_state(extended(state)); }

  struct EnterOptions {
    /// Whether the variables of the item's new members are summed out too, or conditioned on.
    bool sums_shared = true;
    /// Whether the summed variables are then drawn from their conditional, for later items.
    bool draws_summed = true;
  };
  /// Puts an item in, and gives the log probability of its observations given all that is in. Its
  /// variables are summed out as far as their combinations are few. The rest of its own are
  /// sampled, and the result is then an importance weight.
  double enter(const Item& item, Random& random, EnterOptions options);
  /// Whether `enter` sums out every variable of the case at each item, so that nothing is random.
  [[nodiscard]] bool is_summed_exactly(const NewCase& new_case) const;
  void resample(std::span<const Variable> variables, Random& random);
  void leave(std::span<const Item> entered);

  /// Changes a variable's value and updates the tallies.
  void set(int block, std::int64_t unit, std::int64_t candidate);

  /// The log ratios by which an item's latent draws, and then its observations, change the joint.
  struct ItemLogRatios {
    double prior = 0;
    double likelihood = 0;
  };
  /// For an item that is out, at the current values of its variables. The item stays out.
  ItemLogRatios weigh_item(const Item& item);

 private:
  /// A ratio of joints. Each violation stands for a factor that is as small as can be.
  struct Ratio {
    double log = 0;
    double violations = 0;
    [[nodiscard]] double get_log() const { return violations > 0 ? -infinity : log; }
    Ratio operator*(const Ratio& other) const {
      return {log + other.log, violations + other.violations};
    }
    Ratio operator/(const Ratio& other) const {
      return {log - other.log, violations - other.violations};
    }
  };

  [[nodiscard]] State extended(const State& state) const;
  Ratio turn_on(int latent, std::int64_t number);
  /// For a variable that is out, at the value that the state holds.
  Ratio weigh(int block, std::int64_t unit);
  [[nodiscard]] bool respects_given(Variable variable) const;
  static Ratio total(const std::vector<Ratio>& terms);
  void turn_off(const Item& item);
  /// Grows the capacity of open plates, since `log_weights` assumes that vacancies exist.
  void reserve_vacancies();
  /// How many of `variables`, from the first, have few enough combinations to be summed out.
  std::size_t count_summed(std::span<const Variable> variables);
  /// The joint summed over these variables' values, over the joint as it stands. With `random`,
  /// they are then drawn together from their conditional.
  Ratio mass(std::span<const Variable> variables, Random* random = nullptr);
  Ratio compute_single_mass(Variable variable);
  /// The terms of `mass`, for each candidate of the first variable.
  std::vector<Ratio> compute_candidate_masses(std::span<const Variable> variables);
  /// The same where zeros tie them, so that a value may be possible only once the others move.
  std::vector<Ratio> compute_tied_masses(std::span<const Variable> variables);
  /// A variable's log weights, valid until the next call, and the weight of its current value.
  std::pair<std::span<const double>, Ratio> weigh_candidates(Variable variable);

  SwitchedModel switched_;
  Database database_;
  std::vector<NewCase> cases_;
  Programs programs_;
  Chain chain_;
  /// Whether some draws have values of probability 0, and whether latents decide which.
  bool has_impossible_values_;
  bool has_ties_;
};

}  // namespace gtm
