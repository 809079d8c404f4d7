#include "runtime/sample/programs.hpp"

#include <algorithm>
#include <bit>

namespace gtm {
namespace {

std::map<int, int> capacities_for(const Model& model, const State& state) {
  std::map<int, int> capacities;
  for (int plate = 0; plate < std::ssize(model.plates); ++plate) {
    if (!model.plates[plate].is_open()) continue;
    unsigned members = 0;
    unsigned spare = 1;
    for (std::size_t i = 0; i < model.latents.size(); ++i) {
      if (model.latents[i].type != Type{Kind::Member, plate}) continue;
      ++spare;
      for (const std::int32_t member : state.latents[i]) {
        members = std::max<unsigned>(members, member + 1);
      }
    }
    capacities[plate] = static_cast<int>(
        round_up(members + spare, std::max(least_capacity, std::bit_floor(members) / 4)));
  }
  return capacities;
}

}  // namespace

bool is_usual(std::span<const double> param) {
  return std::ranges::all_of(
      param, [](double value) { return value >= usual_range.low && value <= usual_range.high; });
}

Programs::Programs(const Database& database, PlanOptions options, Planner planner)
    : database_(database), options_(std::move(options)), planner_(std::move(planner)) {
  options_.vector_bytes = std::min(options_.vector_bytes, host_vector_bytes());
}

Program& Programs::suited_to(const State& state) {
  return with_room(state, capacities_for(model(), state));
}

Program& Programs::with_room(const State& state, std::map<int, int> capacities) {
  PlanOptions options = options_;
  options.assumptions = {std::move(capacities)};
  for (std::size_t i = 0; i < model().params.size(); ++i) {
    if (model().params[i].log_prior && !is_usual(state.params[i])) {
      options.assumptions.usual_params = false;
    }
  }
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<Program>& program = programs_[options.assumptions];
  if (!program) {
    require_memory(compilation_bytes, "compiling the sampler");
    program = std::make_unique<Program>(planner_(database_, options), interrupt_flag_);
  }
  return *program;
}

}  // namespace gtm
