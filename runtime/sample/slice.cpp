#include "runtime/sample/slice.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/model/validate.hpp"
#include "runtime/sample/param_histogram.hpp"

namespace gtm {
namespace {

constexpr int max_steps = 32;
/// Beyond e^±600 a param's products with counts would leave the range of a double.
constexpr double max_log = 600;

void resample_param(Chain& chain, int id, const ParamUpdate& update, Random& random) {
  State params;
  for (int other = 0; other < std::ssize(chain.model().params); ++other) {
    params.params.emplace_back(chain.param(other).begin(), chain.param(other).end());
  }
  ParamCheck is_valid(chain.database(), params, id);
  Evaluator evaluate(chain.database());
  std::vector<ParamHistogram> histograms;
  histograms.reserve(update.terms.size());
  for (const int term : update.terms) histograms.emplace_back(chain, term);

  const auto compute_log_likelihood = [&](std::int64_t element) {
    if (update.recounts_for_each_density) {
      chain.recount();
      return chain.routine(Task::LogJoint)();
    }
    double total = 0;
    for (ParamHistogram& histogram : histograms) total += histogram.compute_log_density(element);
    return total;
  };
  for (std::int64_t element = 0; element < std::ssize(chain.param(id)); ++element) {
    double& value = params.params[id][element];
    const auto compute_log_density = [&](double log_value) -> double {
      value = std::exp(log_value);
      if (std::abs(log_value) > max_log || !is_valid()) return -infinity;
      const double prior = evaluate_log_prior(evaluate, update.log_prior, value);
      if (!std::isfinite(prior)) return -infinity;
      chain.set_param(id, element, value);
      return compute_log_likelihood(element) + prior + log_value;
    };
    value = std::exp(slice(std::log(value), 1, compute_log_density, random));
    chain.set_param(id, element, value);
  }
  if (update.changes_statistics) chain.recount();
}

}  // namespace

double slice(double start, double step_width, const std::function<double(double)>& log_density,
             Random& random) {
  const double level = log_density(start) + std::log1p(-random.uniform());
  double low = start - step_width * random.uniform();
  double high = low + step_width;
  const std::int64_t steps_down = random.below(max_steps);
  for (std::int64_t step = 0; step < steps_down && log_density(low) > level; ++step) {
    low -= step_width;
  }
  for (std::int64_t step = steps_down + 1; step < max_steps && log_density(high) > level; ++step) {
    high += step_width;
  }
  while (true) {
    const double point = low + (high - low) * random.uniform();
    if (point == start || log_density(point) >= level) return point;
    (point < start ? low : high) = point;
  }
}

void resample_params(Chain& chain, Random& random) {
  for (const auto& [id, update] : chain.plan().param_updates) {
    resample_param(chain, id, update, random);
  }
  chain.settle_params();
}

}  // namespace gtm
