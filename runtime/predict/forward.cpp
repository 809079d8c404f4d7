#include "runtime/predict/forward.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>

#include "compiler/model/statements.hpp"
#include "compiler/model/table_uses.hpp"
#include "compiler/model/validate.hpp"
#include "compiler/plan/process_memory.hpp"
#include "runtime/predict/links.hpp"
#include "runtime/predict/observed_pairs.hpp"

namespace gtm {
namespace {

/// Summing out several variables costs the product of the candidates of all but the last.
constexpr double max_combinations = 300;
/// Gibbs sweeps that take an item's variables from their placeholder values to their prior.
constexpr int prior_sweep_count = 8;
/// A smaller conditional probability may have lost digits to single-precision underflow.
constexpr double min_accurate_probability = 1e-20;

std::vector<Type> grown_types(const Merged& merged) {
  std::vector<Type> types;
  types.reserve(merged.first_new.size());
  for (const auto& [type, first] : merged.first_new) types.push_back(type);
  return types;
}

std::vector<NewCase> checked_cases(const SwitchedModel& switched, const Database& database) {
  // An item and its variables in a case, and its score or its predicted values.
  constexpr double bytes_per_item = 300;
  double item_count = 0;
  for (const auto& [type, first] : database.first_new()) {
    item_count += static_cast<double>(database.extent(type) - first);
  }
  require_memory(item_count * bytes_per_item, "listing the new rows");
  validate(database);
  return find_cases(switched, database, database.first_new());
}

bool ties_latents(const Draw& draw) {
  return !draw.possible.is_true() && latents_in(draw.scope.guard && draw.possible).size() > 1;
}

template <class CountCandidates>
std::size_t count_summable(std::span<const Variable> variables, CountCandidates count_candidates) {
  std::size_t count = std::min<std::size_t>(variables.size(), 1);
  for (double combinations = 1; count < variables.size(); ++count) {
    combinations *= static_cast<double>(count_candidates(variables[count - 1]));
    if (combinations > max_combinations) break;
  }
  return count;
}

auto list_variables(const Item& item, bool includes_shared) {
  boost::container::small_vector<Variable, 4> variables(item.variables.begin(),
                                                        item.variables.end());
  if (includes_shared) variables.insert(variables.end(), item.shared.begin(), item.shared.end());
  return variables;
}

}  // namespace

Model for_scoring(Model model) {
  for (Parameter& parameter : model.parameters) parameter.weight = 1;
  for (int table = 0; table < std::ssize(model.tables); ++table) {
    model.tables[table].key_is_checked =
        !as_links(model, table) && !is_observed_through_has(model, table);
  }
  return model;
}

Forward::Forward(const Model& model, const State& state, Merged merged)
    : switched_(
          with_switches(with_draws_for_new_rows(model, merged.first_new), grown_types(merged))),
      database_(switched_.model, std::move(merged.data), merged.first_new),
      cases_(checked_cases(switched_, database_)),
      programs_(database_),
      chain_(programs_, extended(state)),
      has_impossible_values_(std::ranges::any_of(model.draws, has_zeros)),
      has_ties_(std::ranges::any_of(model.draws, ties_latents)) {}

State Forward::extended(const State& state) const {
  const Model& model = switched_.model;
  double instance_count = 0;
  for (const Latent& latent : model.latents) {
    instance_count += static_cast<double>(database_.instances(latent));
  }
  // This state, and the one that it is made from.
  require_memory(2 * instance_count * sizeof(std::int32_t), "a state with the new rows");
  State result{{}, state.params};
  for (int id = 0; id < switched_.own_latents; ++id) {
    const Latent& latent = model.latents[id];
    // A variable that is out waits at its given value, or at member 0, which a fitted one holds.
    Codes& values = result.latents.emplace_back(database_.instances(latent));
    const auto gives_this = [&](const Given& given) { return given.latent.id() == id; };
    if (std::ranges::any_of(model.givens, gives_this)) {
      std::ranges::replace_copy(database_.given(id), values.begin(), -1, 0);
    }
    // Fitted instances keep their order among the new ones.
    const std::int64_t unmoved = std::min(
        first_new_instance(database_, latent.indices, first_new()), std::ssize(state.latents[id]));
    auto old = std::ranges::copy_n(state.latents[id].begin(), unmoved, values.begin()).in;
    for (std::int64_t instance = unmoved; old != state.latents[id].end(); ++instance) {
      if (newest_index(database_, latent.indices, instance, first_new())) continue;
      values[instance] = *old++;
    }
  }
  for (const auto& [type, first] : first_new()) {
    Codes is_on(database_.extent(type));
    std::fill_n(is_on.begin(), first, 1);
    result.latents.push_back(is_on);
    result.latents.push_back(std::move(is_on));
  }
  return result;
}

void Forward::set(int block, std::int64_t unit, std::int64_t candidate) {
  chain_.remove(block, unit);
  set_candidate(chain_, block, unit, candidate);
  chain_.add(block, unit);
}

Forward::Ratio Forward::weigh(int block, std::int64_t unit) {
  const auto [log_weight, violations] = chain_.weigh(block, unit);
  return {log_weight, violations};
}

Forward::Ratio Forward::turn_on(int latent, std::int64_t number) {
  const int block = switched_.block_of(latent);
  chain_.remove(block, number);
  const Ratio off = weigh(block, number);
  chain_.latent(latent)[number] = 1;
  const Ratio on = weigh(block, number);
  chain_.add(block, number);
  return on / off;
}

void Forward::turn_off(const Item& item) {
  const auto [exists, is_seen] = switched_.switches.at(item.type);
  for (const int latent : {is_seen, exists}) set(switched_.block_of(latent), item.number, 0);
}

std::pair<std::span<const double>, Forward::Ratio> Forward::weigh_candidates(Variable variable) {
  const auto [block, unit] = variable;
  const std::int64_t current = current_candidate(chain_, block, unit);
  chain_.remove(block, unit);
  const std::span<const double> own = chain_.log_weights(block, unit);
  Ratio here{own[current]};
  // It may be impossible where it is, or sit in another vacancy than the one that is offered.
  if (!std::isfinite(here.log)) {
    here = weigh(block, unit);
    set_candidate(chain_, block, unit, std::ranges::max_element(own) - own.begin());
    here.violations -= weigh(block, unit).violations;
    set_candidate(chain_, block, unit, current);
  }
  chain_.add(block, unit);
  return {own, here};
}

Forward::Ratio Forward::compute_single_mass(Variable variable) {
  // The mass is 1 / p(current value), which compiled code gives without a log for each candidate.
  if (chain_.plan().kernels[variable.block].is_simple_product()) {
    double probability = 1;
    chain_.routine(Task::Probabilities, variable.block)(variable.unit, variable.unit + 1,
                                                        &probability);
    if (probability > min_accurate_probability) return {-std::log(probability)};
  }
  const auto [log_weights, current] = weigh_candidates(variable);
  return Ratio{log_sum_exp(log_weights)} / current;
}

std::vector<Forward::Ratio> Forward::compute_candidate_masses(std::span<const Variable> variables) {
  const auto [block, unit] = variables.front();
  if (has_ties_ && !chain_.plan().kernels[block].is_open) return compute_tied_masses(variables);
  const auto [weights_view, current] = weigh_candidates(variables.front());
  const std::vector<double> log_weights(weights_view.begin(), weights_view.end());
  std::vector<Ratio> masses(log_weights.size(), {-infinity, infinity});
  for (std::int64_t candidate = 0; candidate < std::ssize(log_weights); ++candidate) {
    if (log_weights[candidate] == -infinity) continue;
    set(block, unit, candidate);
    masses[candidate] = Ratio{log_weights[candidate]} * mass(variables.subspan(1)) / current;
  }
  return masses;
}

std::vector<Forward::Ratio> Forward::compute_tied_masses(std::span<const Variable> variables) {
  const auto [block, unit] = variables.front();
  chain_.remove(block, unit);
  const Ratio current = weigh(block, unit);
  chain_.add(block, unit);
  std::vector<Ratio> masses(chain_.plan().kernels[block].candidates(), {-infinity, infinity});
  for (std::int64_t candidate = 0; candidate < std::ssize(masses); ++candidate) {
    chain_.remove(block, unit);
    set_candidate(chain_, block, unit, candidate);
    const Ratio own = weigh(block, unit);
    chain_.add(block, unit);
    if (respects_given(variables.front())) {
      masses[candidate] = own * mass(variables.subspan(1)) / current;
    }
  }
  return masses;
}

Forward::Ratio Forward::mass(std::span<const Variable> variables, Random* random) {
  if (variables.empty()) return {};
  if (variables.size() == 1) {
    const Ratio result = compute_single_mass(variables.front());
    if (random != nullptr) resample(variables, *random);
    return result;
  }
  const auto [block, unit] = variables.front();
  std::int64_t chosen = current_candidate(chain_, block, unit);
  const std::vector<Ratio> masses = compute_candidate_masses(variables);
  const Ratio result = total(masses);
  double remaining = random != nullptr ? random->uniform() : -1;
  for (std::int64_t candidate = 0; candidate < std::ssize(masses) && remaining >= 0; ++candidate) {
    const double probability = std::exp((masses[candidate] / result).get_log());
    if (!(probability > 0)) continue;
    chosen = candidate;
    remaining -= probability;
  }
  set(block, unit, chosen);
  if (random != nullptr) mass(variables.subspan(1), random);
  return result;
}

bool Forward::respects_given(Variable variable) const {
  const std::vector<int>& latents = switched_.model.blocks[variable.block];
  for (std::size_t i = 0; i < latents.size(); ++i) {
    const std::int64_t instance = instance_of(chain_, variable.block, variable.unit, i);
    const std::int32_t held = database_.given(latents[i])[instance];
    if (held >= 0 && held != chain_.latent(latents[i])[instance]) return false;
  }
  return true;
}

Forward::Ratio Forward::total(const std::vector<Ratio>& terms) {
  double fewest = infinity;
  for (const Ratio& term : terms) fewest = std::min(fewest, term.violations);
  std::vector<double> logs = {-infinity};
  for (const Ratio& term : terms) {
    if (term.violations == fewest) logs.push_back(term.log);
  }
  return {log_sum_exp(logs), fewest};
}

void Forward::resample(std::span<const Variable> variables, Random& random) {
  for (const auto& [block, unit] : variables) {
    std::array uniform = {random.uniform()};
    chain_.resample(block, unit, uniform);
  }
}

void Forward::reserve_vacancies() {
  const auto is_full = [&](const OpenPlate& open) {
    return chain_.size(open) + 2 > chain_.capacities().at(open.plate);
  };
  if (std::ranges::any_of(chain_.plan().joint.open_plates, is_full)) {
    chain_.set_state(chain_.state());
  }
}

std::size_t Forward::count_summed(std::span<const Variable> variables) {
  return count_summable(variables, [&](Variable variable) -> std::int64_t {
    const std::int64_t candidate_count = chain_.plan().kernels[variable.block].candidates();
    if (!has_impossible_values_ || has_ties_) return candidate_count;
    // The data may allow few candidates of a large plate, such as the authors of one document.
    return candidate_count - std::ranges::count(weigh_candidates(variable).first, -infinity);
  });
}

bool Forward::is_summed_exactly(const NewCase& new_case) const {
  const auto count_candidates = [&](Variable variable) {
    return chain_.plan().kernels[variable.block].candidates();
  };
  std::size_t entered_count = 0;
  return std::ranges::all_of(new_case, [&](const Item& item) {
    entered_count += item.variables.size();
    const auto variables = list_variables(item, true);
    return count_summable({variables.data(), variables.size()}, count_candidates) == entered_count;
  });
}

double Forward::enter(const Item& item, Random& random, EnterOptions options) {
  const auto [exists, is_seen] = switched_.switches.at(item.type);
  reserve_vacancies();
  set(switched_.block_of(exists), item.number, 1);
  const auto variable_list = list_variables(item, options.sums_shared);
  const std::span variables(variable_list.data(), variable_list.size());
  const std::size_t summed_count = count_summed(variables);
  // The placeholder values may have probability 0, and sampled variables must start at their prior.
  const bool samples_own = summed_count < item.variables.size();
  const int sweep_count = samples_own ? prior_sweep_count : has_impossible_values_ ? 1 : 0;
  for (int sweep = 0; sweep < sweep_count; ++sweep) resample(item.variables, random);

  std::optional<Ratio> change;
  const auto gain_in_mass = [&](std::span<const Variable> summed, bool draws_summed) {
    reserve_vacancies();
    const Ratio unseen = mass(summed);
    const Ratio here = turn_on(is_seen, item.number);
    change = change.value_or(here);
    return mass(summed, draws_summed ? &random : nullptr) / unseen;
  };
  // The rest are drawn in turn given the observations, and weighted so that the mean is right. If
  // none depends on another, that is exact.
  Ratio probability;
  for (std::size_t i = summed_count; i < item.variables.size(); ++i) {
    probability = probability * gain_in_mass(variables.subspan(i, 1), true);
    set(switched_.block_of(is_seen), item.number, 0);
  }
  probability = probability * gain_in_mass(variables.first(summed_count), options.draws_summed);
  const double log_probability = (probability * change.value()).get_log();
  return std::isnan(log_probability) ? -infinity : log_probability;
}

Forward::ItemLogRatios Forward::weigh_item(const Item& item) {
  const auto [exists, is_seen] = switched_.switches.at(item.type);
  const Ratio prior = turn_on(exists, item.number);
  const Ratio likelihood = turn_on(is_seen, item.number);
  turn_off(item);
  return {prior.get_log(), likelihood.get_log()};
}

void Forward::leave(std::span<const Item> entered) {
  for (const Item& item : entered) turn_off(item);
  if (chain_.plan().joint.open_plates.empty()) return;
  // A member that only this case used goes with it.
  for (const Item& item : entered) {
    for (const auto& [block, unit] : item.variables) {
      const Exprs& candidates = chain_.plan().kernels[block].conditional.unit.candidates;
      if (std::ranges::any_of(candidates,
                              [&](const Expr& e) { return switched_.model.is_open(e.type()); })) {
        set(block, unit, 0);
      }
    }
  }
}

}  // namespace gtm
