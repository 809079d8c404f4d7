#include "runtime/predict/infer.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>

#include "compiler/plan/process_memory.hpp"
#include "runtime/sample/tally_reader.hpp"

namespace gtm {
namespace {

using Key = std::pair<Type, std::int64_t>;
/// Each is an estimate, and a place in its list of cells.
using Places = std::vector<std::pair<int, std::size_t>>;

/// Lists in `inferred` the cells that belong to a new row or member, and gives them by owner.
std::map<Key, Places> new_cells(Forward& forward, Inferred& inferred) {
  std::map<Key, Places> cells;
  const std::vector<PlannedEstimate>& estimates = forward.chain().plan().estimates;
  for (int i = 0; i < std::ssize(estimates); ++i) {
    const Parameter& parameter = forward.database().model().parameters[estimates[i].parameter];
    const auto has_grown = [&](const Expr& loop) {
      return forward.first_new().contains(loop.type());
    };
    if (estimates[i].last_state_only ||
        std::ranges::none_of(parameter.scope.variables, has_grown)) {
      continue;
    }
    const std::int64_t instances = forward.database().instances(parameter);
    const std::int64_t values = estimates[i].cells / instances;
    const std::int64_t first_instance =
        first_new_instance(forward.database(), parameter.indices, forward.first_new());
    // An entry in `cells` and one in `inferred`, each in a vector that doubles.
    constexpr double bytes_per_cell = 2 * (16 + 16);
    require_memory(static_cast<double>((instances - first_instance) * values) * bytes_per_cell,
                   fmt::format("predicting `{}`", parameter.name));
    for (std::int64_t instance = first_instance; instance < instances; ++instance) {
      ++inferred.steps;
      const auto owner =
          newest_index(forward.database(), parameter.indices, instance, forward.first_new());
      for (std::int64_t value = 0; owner && value < values; ++value) {
        cells[*owner].emplace_back(i, inferred.estimates[i].size());
        inferred.estimates[i].emplace_back(instance * values + value, 0);
      }
    }
  }
  return cells;
}

/// Reads one cell of an estimate, where the compiled routine would compute them all.
class EstimateReader {
 public:
  EstimateReader(const Chain& chain, const State& params)
      : chain_(chain), evaluate_(chain.database(), &params) {
    evaluate_.read_statistic = [this](const Expr& read) {
      return read_tally(chain_, evaluate_, read);
    };
  }

  double operator()(const PlannedEstimate& estimate, std::int64_t cell) {
    evaluate_.bind_instance(estimate.indices, cell);
    return evaluate_(estimate.formula);
  }

 private:
  const Chain& chain_;
  Evaluator evaluate_;
};

/// Each variable of a case has a sum for each value of each of its latents.
void require_sum_memory(const Chain& chain, std::span<const Variable> variables) {
  std::int64_t sum_count = 0;
  for (const Variable& variable : variables) {
    for (const std::int64_t extent : chain.plan().kernels[variable.block].extents) {
      sum_count += extent;
    }
  }
  require_memory(static_cast<double>(sum_count * sizeof(double)), "predicting one case");
}

/// Adds each latent's conditional probabilities to its entry of `sums`, and draws the variable.
void weigh_and_draw(Chain& chain, Variable variable, std::vector<std::vector<double>>& sums,
                    Random& random) {
  const auto [block, unit] = variable;
  std::array uniform = {random.uniform()};
  chain.resample(block, unit, uniform);
  chain.remove(block, unit);
  const std::span<const double> log_weights = chain.log_weights(block, unit);
  chain.add(block, unit);
  const double log_total = log_sum_exp(log_weights);
  const std::vector<std::int64_t>& extents = chain.plan().kernels[block].extents;
  sums.resize(extents.size());
  for (std::size_t i = 0; i < extents.size(); ++i) sums[i].resize(extents[i]);
  // Counting through the candidates' values spares a division for each.
  boost::container::small_vector<std::int64_t, 4> values(extents.size());
  for (const double log_weight : log_weights) {
    const double probability = std::exp(static_cast<float>(log_weight - log_total));
    for (std::size_t i = 0; i < values.size(); ++i) sums[i][values[i]] += probability;
    for (auto i = std::ssize(values) - 1; i >= 0 && ++values[i] == extents[i]; --i) values[i] = 0;
  }
}

/// Over an open plate, all members that the fit did not have count as one: the first new number.
InferredLatent::Instance most_probable(std::vector<double> sums, std::int64_t known_members,
                                       int sweeps) {
  while (std::ssize(sums) > known_members + 1) {
    sums[known_members] += sums.back();
    sums.pop_back();
  }
  const auto best = std::ranges::max_element(sums);
  return {static_cast<std::int32_t>(best - sums.begin()), std::min(*best / sweeps, 1.0)};
}

}  // namespace

Inferred infer(Forward& forward, int sweeps, Random random) {
  Chain& chain = forward.chain();
  const Model& model = chain.model();
  Inferred inferred{std::vector<InferredLatent>(forward.own_latents()), {}};
  inferred.estimates.resize(chain.plan().estimates.size());
  const auto cells = new_cells(forward, inferred);
  const State params{{}, chain.state().params};
  EstimateReader read_estimate(chain, params);
  std::map<Type, std::int64_t> known_members;
  for (const OpenPlate& open : chain.plan().joint.open_plates) {
    known_members[{Kind::Member, open.plate}] = chain.size(open);
  }

  for (const NewCase& each : forward.cases()) {
    std::vector<Variable> variables;
    Places own_cells;
    for (const Item& item : each) {
      forward.enter(item, random, {});
      variables.insert(variables.end(), item.variables.begin(), item.variables.end());
      if (const auto own = cells.find({item.type, item.number}); own != cells.end()) {
        own_cells.insert(own_cells.end(), own->second.begin(), own->second.end());
      }
    }
    for (int sweep = 0; sweep < sweeps / 2; ++sweep) forward.resample(variables, random);
    require_sum_memory(chain, variables);
    std::vector<std::vector<std::vector<double>>> sums(variables.size());
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (std::size_t i = 0; i < variables.size(); ++i) {
        weigh_and_draw(chain, variables[i], sums[i], random);
        ++inferred.steps;
      }
      for (const auto& [estimate, place] : own_cells) {
        auto& [cell, mean] = inferred.estimates[estimate][place];
        ++inferred.steps;
        mean += read_estimate(chain.plan().estimates[estimate], cell) / sweeps;
      }
    }
    for (std::size_t i = 0; i < variables.size(); ++i) {
      const auto [block, unit] = variables[i];
      for (std::size_t member = 0; member < sums[i].size(); ++member) {
        const int id = model.blocks[block][member];
        const Type type = model.latents[id].type;
        inferred.latents[id].instances[instance_of(chain, block, unit, member)] = most_probable(
            sums[i][member], model.is_open(type) ? known_members[type] : max_extent, sweeps);
      }
    }
    forward.leave(each);
  }
  return inferred;
}

}  // namespace gtm
