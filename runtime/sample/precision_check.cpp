#include "runtime/sample/precision_check.hpp"

#include <fmt/format.h>

#include <cmath>

#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

/// 64 units in the last place, which is more than a long sum accumulates.
constexpr double relative_perturbation = 0x1p-46;
/// In nats. Past these, one unit in the last place moves a variance by about 0.01% or more.
constexpr double base_tolerance = 16;
constexpr double tolerance_per_row = 2e-3;

/// The log joint with one field of a table multiplied by `factor`.
double compute_perturbed_log_joint(Chain& chain, int table, std::size_t field, double factor) {
  std::vector<std::pair<std::span<double>, std::vector<double>>> originals;
  for (const Arrangement& copy : chain.plan().layout.tallies[table].copies) {
    const std::span<double> cells = chain.view<double>(copy.fields[field]);
    originals.emplace_back(cells, std::vector(cells.begin(), cells.end()));
    for (double& cell : cells) cell *= factor;
  }
  const double log_joint = chain.log_joint();
  for (const auto& [cells, values] : originals) std::ranges::copy(values, cells.begin());
  return log_joint;
}

void check_table(Chain& chain, int table, const Parameter& parameter, double tolerance) {
  const std::vector<Field>& fields = chain.plan().joint.tallies[table].fields;
  for (std::size_t field = 0; field < fields.size(); ++field) {
    if (fields[field].type != real_type) continue;
    const double low = compute_perturbed_log_joint(chain, table, field, 1 - relative_perturbation);
    const double high = compute_perturbed_log_joint(chain, table, field, 1 + relative_perturbation);
    if (std::abs(high - low) <= tolerance + 1e-9 * std::abs(low)) continue;
    fail(parameter.span,
         fmt::format("the posterior of `{}` cannot be computed in double precision: its statistic "
                     "`{}` cancels in the marginal of `{}`",
                     parameter.name, fields[field].name, parameter.family),
         "values lie about a million standard deviations or more from the family's `origin`; fit "
         "such distant groups separately, transform the values, or widen the prior's scale");
  }
}

}  // namespace

void check_precision(Chain& chain) {
  double tolerance = base_tolerance;
  for (const Rows& rows : chain.database().data().tables) {
    tolerance += tolerance_per_row * static_cast<double>(rows.count);
  }
  for (std::size_t id = 0; id < chain.model().parameters.size(); ++id) {
    const Parameter& parameter = chain.model().parameters[id];
    const auto [per_cell, per_value] = chain.plan().joint.parameters[id];
    for (const int table : {per_cell, per_value}) {
      if (table >= 0 && !parameter.is_count_table())
        check_table(chain, table, parameter, tolerance);
    }
  }
}

}  // namespace gtm
