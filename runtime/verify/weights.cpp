#include "runtime/verify/weights.hpp"

#include <fmt/core.h>

#include <cmath>

#include "compiler/syntax/errors.hpp"
#include "runtime/verify/states.hpp"

namespace gtm {

double Weights::error() const {
  double lowest = infinity;
  double highest = -infinity;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (log_weights[i] == -infinity && log_joints[i] == -infinity) continue;
    const double gap = log_weights[i] - log_joints[i];
    if (!std::isfinite(gap)) return infinity;
    lowest = std::min(lowest, gap);
    highest = std::max(highest, gap);
  }
  return highest < lowest ? infinity : highest - lowest;
}

std::string tabulate(const Database& database, const Exprs& block, const Weights& weights,
                     const std::string& source) {
  constexpr std::size_t most_rows = 16;
  const auto shown = [](double p) {
    return std::isnan(p) ? "undefined" : fmt::format("{:.6f}", p);
  };
  const std::vector<double> found = normalised(weights.log_weights);
  const std::vector<double> expected = normalised(weights.log_joints);
  Grid rows(1);
  for (const Expr& latent : block) rows[0].push_back(latent.name());
  rows[0].insert(rows[0].end(), {"by " + source, "by the joint"});
  for (std::size_t i = 0; i < std::min(found.size(), most_rows); ++i) {
    std::vector<std::string>& row = rows.emplace_back();
    for (std::size_t j = 0; j < block.size(); ++j) {
      row.push_back(printable(database.label(block[j].type(), weights.candidates[i][j])));
    }
    row.insert(row.end(), {shown(found[i]), shown(expected[i])});
  }
  if (found.size() > most_rows) rows.push_back({"..."});
  return aligned(rows);
}

}  // namespace gtm
