#include "runtime/predict/particle_filter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/plan/process_memory.hpp"

namespace gtm {
namespace {

/// Gibbs draws in rejuvenation sweeps, for each particle and each variable that enters.
constexpr std::size_t rejuvenation_rate = 16;
/// A stage's length over the square root of the number of items before it.
constexpr double stage_rate = 0.4;

/// Random order makes each prefix a representative sample of the case. In file order, a run of
/// equal rows would move the posterior further than the particles can follow.
std::vector<std::size_t> choose_entry_order(const Model& model, const NewCase& new_case,
                                            Random& random) {
  std::vector<std::size_t> order(new_case.size());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t begin = 0, end = 0; begin < order.size(); begin = end) {
    const Type type = new_case[begin].type;
    while (end < order.size() && new_case[end].type == type) ++end;
    if (type.kind != Kind::Row || end - begin == 1 || !are_rows_exchangeable(model, type.of)) {
      continue;
    }
    for (std::size_t i = begin + 1; i < end; ++i) {
      std::swap(order[i], order[begin + random.below(static_cast<std::int64_t>(i - begin + 1))]);
    }
  }
  return order;
}

/// All particles share one chain. A particle is the values of the entered variables, and is loaded
/// by changing the variables in which it differs from the previous one.
class ParticleFilter {
 public:
  ParticleFilter(Forward& forward, const NewCase& new_case, int particle_count, Random& random)
      : forward_(forward),
        chain_(forward.chain()),
        random_(random),
        particles_(particle_count),
        log_weights_(particle_count) {
    std::size_t value_count = 0;
    for (const Item& item : new_case) {
      for (const Variable& variable : item.variables) {
        value_count += chain_.model().blocks[variable.block].size();
      }
    }
    // Resampling copies them all.
    const std::size_t bytes = 2 * particles_.size() * value_count * sizeof(std::int32_t);
    require_memory(static_cast<double>(bytes), "the particle filter");
    for (Codes& particle : particles_) particle.reserve(value_count);
  }

  /// Enters `items` in every particle, and gives the log probability of each.
  std::vector<double> run_stage(std::span<const Item> items) {
    resample_if_degenerate();
    const std::size_t old_variable_count = variables_.size();
    for (const Item& item : items) append_variables(item);
    draw_budget_ +=
        rejuvenation_rate * std::max(variables_.size() - old_variable_count, items.size());
    const bool rejuvenates = draw_budget_ >= old_variable_count;
    if (rejuvenates) draw_budget_ = 0;

    // Row 0 has the log weights before the stage, and row i + 1 those after item i.
    std::vector<std::vector<double>> history(items.size() + 1, log_weights_);
    for (std::size_t particle = 0; particle < particles_.size(); ++particle) {
      if (particle > 0) forward_.leave(items);
      load_particle(particles_[particle]);
      if (rejuvenates) forward_.resample(std::span(variables_).first(old_variable_count), random_);
      for (std::size_t i = 0; i < items.size(); ++i) {
        history[i + 1][particle] =
            history[i][particle] + forward_.enter(items[i], random_, {.sums_shared = false});
      }
      save_particle(particles_[particle]);
    }
    log_weights_ = history.back();

    std::vector<double> log_probabilities;
    double previous = log_sum_exp(history[0]);
    for (const std::vector<double>& log_weights : std::span(history).subspan(1)) {
      const double log_total = log_sum_exp(log_weights);
      log_probabilities.push_back(log_total > -infinity ? log_total - previous : -infinity);
      previous = log_total;
    }
    // The case is impossible, but its rows in other tables still get a score.
    if (previous == -infinity) std::ranges::fill(log_weights_, 0);
    return log_probabilities;
  }

 private:
  /// One latent of a variable's block. Candidate numbers would change when an open plate grows.
  struct Slot {
    Variable variable;
    int latent = 0;
    std::int64_t instance = 0;
  };

  void append_variables(const Item& item) {
    for (const Variable& variable : item.variables) {
      variables_.push_back(variable);
      const std::vector<int>& latents = chain_.model().blocks[variable.block];
      for (std::size_t i = 0; i < latents.size(); ++i) {
        slots_.push_back(
            {variable, latents[i], instance_of(chain_, variable.block, variable.unit, i)});
      }
    }
  }

  void load_particle(const Codes& particle) {
    for (std::size_t i = 0; i < particle.size(); ++i) {
      if (particle[i] == loaded_[i]) continue;
      const auto& [variable, latent, instance] = slots_[i];
      chain_.remove(variable.block, variable.unit);
      chain_.latent(latent)[instance] = particle[i];
      chain_.add(variable.block, variable.unit);
    }
  }

  void save_particle(Codes& particle) {
    loaded_.resize(slots_.size());
    std::ranges::transform(slots_, loaded_.begin(), [&](const Slot& slot) {
      return chain_.latent(slot.latent)[slot.instance];
    });
    particle = loaded_;
  }

  /// Systematic resampling, once the effective sample size is under half of the particles.
  void resample_if_degenerate() {
    const auto particle_count = static_cast<double>(particles_.size());
    const double log_total = log_sum_exp(log_weights_);
    std::vector<double> expected_copies;
    expected_copies.reserve(particles_.size());
    for (const double log_weight : log_weights_) {
      expected_copies.push_back(particle_count * std::exp(log_weight - log_total));
    }
    if (std::inner_product(expected_copies.begin(), expected_copies.end(), expected_copies.begin(),
                           0.0) < 2 * particle_count) {
      return;
    }
    const std::vector<Codes> parents = particles_;
    std::size_t parent = 0;
    double position = random_.uniform();
    for (Codes& particle : particles_) {
      while (position >= expected_copies[parent] && parent + 1 < parents.size()) {
        position -= expected_copies[parent++];
      }
      particle = parents[parent];
      ++position;
    }
    std::ranges::fill(log_weights_, 0);
  }

  Forward& forward_;
  Chain& chain_;
  Random& random_;
  std::vector<Variable> variables_;
  std::vector<Slot> slots_;
  /// For each particle, a value for each of `slots_`; and the values that the chain holds.
  std::vector<Codes> particles_;
  Codes loaded_;
  std::vector<double> log_weights_;
  std::size_t draw_budget_ = 0;
};

}  // namespace

std::vector<double> run_particle_filter(Forward& forward, const NewCase& new_case,
                                        int particle_count, Random& random) {
  const std::vector<std::size_t> order =
      choose_entry_order(forward.database().model(), new_case, random);
  NewCase items;
  for (const std::size_t index : order) items.push_back(new_case[index]);
  ParticleFilter filter(forward, new_case, particle_count, random);
  std::vector<double> log_probabilities(items.size());
  for (std::size_t entered = 0; entered < items.size();) {
    // Loading a particle costs in proportion to `entered`, so later stages are longer.
    const auto length = 1 + static_cast<std::size_t>(stage_rate * std::sqrt(entered));
    const auto stage = std::span(items).subspan(entered, std::min(length, items.size() - entered));
    for (const double log_probability : filter.run_stage(stage)) {
      log_probabilities[order[entered++]] = log_probability;
    }
  }
  forward.leave(items);
  return log_probabilities;
}

}  // namespace gtm
