#include "runtime/verify/states.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/model/reference.hpp"

namespace gtm {
namespace {

/// An open plate has no more members than variables, and in the states that are tested, few.
std::int64_t likely_extent(const Database& database, Type type) {
  constexpr std::int64_t usual_open_size = 20;
  if (!database.model().is_open(type)) return database.extent(type);
  std::int64_t variables = 0;
  for (const Latent& latent : database.model().latents) {
    variables += latent.type == type ? database.instances(latent) : 0;
  }
  return std::min(variables, usual_open_size);
}

double combinations(const Database& database, const Exprs& variables) {
  double count = 1;
  for (const Expr& each : variables) {
    count *= static_cast<double>(likely_extent(database, each.type()));
  }
  return count;
}

/// The Bell number, by its triangle.
double count_partitions(std::int64_t items) {
  std::vector<double> row = {1};
  for (std::int64_t i = 1; i < items && std::isfinite(row.back()); ++i) {
    std::vector<double> next = {row.back()};
    for (const double above : row) next.push_back(next.back() + above);
    row = std::move(next);
  }
  return row.back();
}

void enumerate(const Database& database, State& state, int latent, std::size_t instance,
               std::map<int, int> in_use, Distribution& log_joints) {
  if (latent == std::ssize(state.latents)) {
    log_joints[state.latents] = reference_log_joint(database, state);
    return;
  }
  const Type type = database.model().latents[latent].type;
  const bool is_open = database.model().is_open(type);
  // Variables with no choice take no level of recursion, since there may be any number of them.
  for (const Codes& given = database.given(latent); instance < given.size(); ++instance) {
    if (given[instance] < 0 && (is_open || database.extent(type) > 1)) break;
    state.latents[latent][instance] = std::max(given[instance], 0);
  }
  if (instance == state.latents[latent].size()) {
    return enumerate(database, state, latent + 1, 0, in_use, log_joints);
  }
  const int known = in_use[type.of];
  for (int value = 0; value < (is_open ? known + 1 : database.extent(type)); ++value) {
    state.latents[latent][instance] = value;
    if (is_open) in_use[type.of] = std::max(known, value + 1);
    enumerate(database, state, latent, instance + 1, in_use, log_joints);
  }
}

}  // namespace

Latents canonical(const Model& model, Latents latents) {
  std::map<int, std::map<std::int32_t, std::int32_t>> numbers;
  for (std::size_t i = 0; i < latents.size(); ++i) {
    if (!model.is_open(model.latents[i].type)) continue;
    auto& number = numbers[model.latents[i].type.of];
    for (std::int32_t& value : latents[i]) {
      value = number.try_emplace(value, number.size()).first->second;
    }
  }
  return latents;
}

double log_joint_of(const Database& database, const State& state) {
  const bool respects_givens =
      std::ranges::all_of(database.model().givens, [&](const Given& given) {
        return std::ranges::equal(
            database.given(given.latent.id()), state.latents[given.latent.id()],
            [](std::int32_t held, std::int32_t value) { return held < 0 || held == value; });
      });
  return respects_givens ? reference_log_joint(database, state) : -infinity;
}

double reference_cost(const Database& database) {
  double cost = 1;
  for (const Draw& draw : database.model().draws) {
    cost += combinations(database, draw.scope.variables);
  }
  for (const Parameter& parameter : database.model().parameters) {
    cost += combinations(database, concat(parameter.scope.variables, parameter.values));
  }
  return cost;
}

double count_states(const Database& database) {
  const Model& model = database.model();
  double count = 1;
  std::map<int, std::int64_t> partitioned;
  for (int id = 0; id < std::ssize(model.latents); ++id) {
    const Type type = model.latents[id].type;
    const std::int64_t free = std::ranges::count(database.given(id), -1);
    if (model.is_open(type)) {
      partitioned[type.of] += free;
    } else {
      count *= std::pow(database.extent(type), free);
    }
  }
  for (const auto& [plate, items] : partitioned) count *= count_partitions(items);
  return count;
}

Distribution exact_posterior(const Database& database, State state) {
  Distribution posterior;
  enumerate(database, state, 0, 0, {}, posterior);
  normalise(posterior);
  return posterior;
}

std::vector<double> normalised(std::vector<double> log_weights) {
  double highest = -infinity;
  double total = 0;
  for (const double log_weight : log_weights) highest = std::max(highest, log_weight);
  for (double& weight : log_weights) total += weight = std::exp(weight - highest);
  for (double& weight : log_weights) weight /= total;
  return log_weights;
}

void normalise(Distribution& log_weights) {
  std::vector<double> values;
  for (const auto& [state, log_weight] : log_weights) values.push_back(log_weight);
  values = normalised(std::move(values));
  auto value = values.begin();
  for (auto& [state, weight] : log_weights) weight = *value++;
}

}  // namespace gtm
