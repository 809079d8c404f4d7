#include "runtime/verify/conditionals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/model/reference.hpp"
#include "compiler/syntax/errors.hpp"
#include "runtime/sample/advance.hpp"
#include "runtime/sample/start.hpp"
#include "runtime/verify/states.hpp"

namespace gtm {
namespace {

using Verdict = Finding::Verdict;

/// Kernels may multiply in single precision, and raise the product to a power.
constexpr double ratio_tolerance = 1e-3;
constexpr double joint_tolerance = 1e-8;
/// Of the log joint: what is lost when two sums of that size are subtracted.
constexpr double cancellation = 1e-12;
constexpr int most_states_tested = 20;
constexpr int most_variables = 10;
constexpr int sweeps_between_states = 3;

Codes values_of(const Kernel& kernel, std::int64_t candidate) {
  Codes values(kernel.extents.size());
  for (auto i = std::ssize(values) - 1; i >= 0; candidate /= kernel.extents[i--]) {
    values[i] = static_cast<std::int32_t>(candidate % kernel.extents[i]);
  }
  return values;
}

/// Fixed by the sizes and not by a clock, so that a seed always gives the same report.
struct Effort {
  int states = 0;
  std::int64_t variables = 0;
  std::int64_t candidates = 0;
};

Effort effort_for(const Database& database) {
  constexpr double usual_candidates = 16;
  const double blocks = std::max(1.0, static_cast<double>(database.model().blocks.size()));
  const double joints = reference_budget / reference_cost(database) / blocks;
  const double variables = joints / usual_candidates;
  Effort effort;
  effort.states =
      static_cast<int>(std::clamp<double>(variables / most_variables, 2, most_states_tested));
  effort.variables =
      static_cast<int>(std::clamp<double>(variables / effort.states, 3, most_variables));
  effort.candidates = std::max<std::int64_t>(
      2, static_cast<std::int64_t>(joints) / effort.states / effort.variables);
  return effort;
}

struct Tested {
  std::int64_t conditionals = 0;
  double worst = 0;
  std::optional<Finding> failure;
};

void test_block(Chain& chain, int block, const Effort& effort, Random& random, Tested& tested) {
  const Database& database = chain.database();
  const std::int64_t units = chain.plan().kernels[block].units;
  const double tolerance = ratio_tolerance + cancellation * std::abs(chain.log_joint());
  for (std::int64_t i = 0; i < std::min(units, effort.variables) && !tested.failure; ++i) {
    const std::int64_t unit = units <= effort.variables ? i : random.below(units);
    const Weights weights = compiled_weights(chain, block, unit, random, effort.candidates);
    ++tested.conditionals;
    tested.worst = std::max(tested.worst, weights.error());
    if (weights.error() <= tolerance) continue;
    const Unit& variables = chain.plan().kernels[block].conditional.unit;
    tested.failure = {
        Verdict::Failed,
        fmt::format(
            "{}: the compiled conditional is wrong at {}. This is a fault in gtm.",
            name_of(variables),
            name_variable(database, chain.model().latents[variables.latents[0].id()], unit)),
        tabulate(database, variables.latents, weights, "the sampler")};
  }
}

Finding summarise(const std::string& name, const Tested& tested) {
  if (tested.failure) return *tested.failure;
  if (tested.conditionals == 0) return {Verdict::Note, name + ": these data give it no instances."};
  return {Verdict::Passed,
          fmt::format("{}: {} agree with the joint, to within {:.0e}.", name,
                      counted(tested.conditionals, "conditional"), std::max(tested.worst, 1e-15))};
}

}  // namespace

State with_candidate(const Chain& chain, State state, int block, std::int64_t unit,
                     std::int64_t candidate) {
  const Kernel& kernel = chain.plan().kernels[block];
  const Codes values = values_of(kernel, candidate);
  for (std::size_t i = 0; i < values.size(); ++i) {
    state.latents[kernel.conditional.unit.latents[i].id()][instance_of(chain, block, unit, i)] =
        values[i];
  }
  return state;
}

double joint_error(Chain& chain) {
  const double expected = reference_log_joint(chain.database(), chain.state());
  return std::abs(chain.log_joint() - expected) / (1 + std::abs(expected));
}

Weights compiled_weights(Chain& chain, int block, std::int64_t unit, Random& random,
                         std::int64_t most) {
  const State state = chain.state();
  chain.remove(block, unit);
  const std::span<const double> computed = chain.log_weights(block, unit);
  const std::vector<double> log_weights(computed.begin(), computed.end());
  chain.add(block, unit);

  // A sample is of the candidates on offer: the others may be second names for a new member.
  std::vector<std::int64_t> chosen;
  for (std::int64_t candidate = 0; candidate < std::ssize(log_weights); ++candidate) {
    if (std::ssize(log_weights) <= most || log_weights[candidate] != -infinity) {
      chosen.push_back(candidate);
    }
  }
  while (std::ssize(chosen) > most) {
    chosen[random.below(std::ssize(chosen))] = chosen.back();
    chosen.pop_back();
  }

  Weights weights;
  std::map<Latents, std::size_t> places;
  for (const std::int64_t candidate : chosen) {
    const State other = with_candidate(chain, state, block, unit, candidate);
    const auto [place, is_new] =
        places.try_emplace(canonical(chain.model(), other.latents), places.size());
    if (is_new) {
      weights.candidates.push_back(values_of(chain.plan().kernels[block], candidate));
      weights.log_weights.push_back(-infinity);
      weights.log_joints.push_back(log_joint_of(chain.database(), other));
    }
    if (log_weights[candidate] == -infinity) continue;
    double& weight = weights.log_weights[place->second];
    weight = weight == -infinity ? log_weights[candidate] : not_a_number;
  }
  return weights;
}

Findings check_conditionals(Programs& programs, Random random) {
  constexpr int start_size = 3;
  const Database& database = programs.database();
  const Model& model = programs.model();
  const Effort effort = effort_for(database);
  std::map<int, int> start_sizes;
  for (int plate = 0; plate < std::ssize(model.plates); ++plate) start_sizes[plate] = start_size;

  Chain chain(programs, random_state(database, start_sizes, random));
  std::vector<Tested> blocks(model.blocks.size());
  bool joints_agree = true;
  for (int state = 0; state < effort.states; ++state) {
    if (state % 2 == 0) {
      chain.set_state(random_state(database, start_sizes, random));
      enter_support(chain, random);
    } else {
      for (int sweep = 0; sweep < sweeps_between_states; ++sweep) advance(chain, random);
    }
    joints_agree = joints_agree && joint_error(chain) < joint_tolerance;
    chain.set_state(chain.state());  // Makes room for new members.
    for (int block = 0; block < std::ssize(blocks); ++block) {
      test_block(chain, block, effort, random, blocks[block]);
    }
  }

  Findings findings;
  for (std::size_t block = 0; block < blocks.size(); ++block) {
    findings.push_back(
        summarise(name_of(chain.plan().kernels[block].conditional.unit), blocks[block]));
  }
  findings.push_back(
      joints_agree
          ? Finding{Verdict::Passed, fmt::format("The sampler's log joint equals a recount, in {}.",
                                                 counted(effort.states, "state"))}
          : Finding{Verdict::Failed,
                    "The sampler's log joint differs from a recount. This is a fault in gtm."});
  return findings;
}

}  // namespace gtm
