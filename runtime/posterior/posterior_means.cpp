#include "runtime/posterior/posterior_means.hpp"

#include <numeric>

#include "runtime/posterior/quantities.hpp"
#include "runtime/sample/memory.hpp"
#include "runtime/sample/start.hpp"

namespace gtm {

void average_estimates(Sampled& sampled, const Schedule& schedule, const AlignedDraws& draws) {
  Chain& chain = *sampled.chain;
  const Plan& plan = chain.plan();
  const AveragerBytes bytes = estimate_averager_bytes(plan);
  const double output_bytes = estimate_output_bytes(plan, schedule);
  require_memory(bytes.first_state, "averaging the estimates");

  Averager averager;
  if (!std::ranges::all_of(plan.estimates, &PlannedEstimate::last_state_only)) {
    const std::int64_t count = get_affordable_state_count(plan, schedule.warmup + schedule.sweeps);
    const DrawList averaged = evenly_spaced(draws.summary, count);
    // The latest come first, in case memory allows only some.
    for (auto draw = averaged.rbegin(); draw != averaged.rend(); ++draw) {
      if (draw != averaged.rbegin() && bytes.further_state > 0 &&
          get_memory_budget().get_available() < bytes.further_state + output_bytes) {
        break;
      }
      // No estimate that is averaged depends on how an open plate is numbered.
      move_to_state(chain, renumbered(chain.model(), (*draw)->state(chain.database())));
      averager.add_state(chain);
    }
    move_to_state(chain, draws.reference);
  }
  sampled.states_averaged = std::max<std::int64_t>(averager.get_state_count(), 1);
  sampled.estimates = std::move(averager).finish(chain);
}

Json average_params(const Sampled& sampled, const Schedule& schedule, const AlignedDraws& draws) {
  const Plan& plan = sampled.chain->plan();
  Json means = Json::object();
  std::size_t column = 1 + plan.joint.open_plates.size();
  for (const auto& [id, update] : plan.param_updates) {
    Json& elements = means[sampled.chain->model().params[id].name];
    for (std::size_t element = 0; element < sampled.chain->param(id).size(); ++element, ++column) {
      std::vector<double> values = get_trace_column(sampled, schedule, column)[sampled.best];
      if (values.empty() || draws.relabelled_params.contains(id)) {
        values.clear();
        for (const AlignedDraw* draw : draws.summary) values.push_back(draw->params[id][element]);
      }
      elements.push_back(std::accumulate(values.begin(), values.end(), 0.0) /
                         static_cast<double>(values.size()));
    }
  }
  return means;
}

}  // namespace gtm
