// Each chain's trace, thinned to what a plot can show.
#include <fmt/format.h>

#include <algorithm>

#include "compiler/syntax/errors.hpp"
#include "runtime/report/figures.hpp"
#include "runtime/results/result_file.hpp"

namespace gtm::report {
namespace {

/// In each phase of each chain.
constexpr std::size_t max_trace_points = 400;
constexpr std::size_t max_chains = 16;
constexpr std::size_t max_quantities = 13;
/// chain, sweep and phase.
constexpr std::size_t leading_columns = 3;

/// A sweep's number, and then each quantity.
using Records = std::vector<std::vector<double>>;

Json thinned(const Records& records, std::size_t quantity) {
  Json points = Json::array();
  const std::size_t step = (records.size() + max_trace_points - 1) / max_trace_points;
  // Counted from the end, so that the last sweep is drawn.
  for (std::size_t i = step == 0 ? 0 : (records.size() - 1) % step; i < records.size(); i += step) {
    points.push_back({records[i][0], rounded(records[i][1 + quantity], 10)});
  }
  return points;
}

}  // namespace

Json traces(const Results& results) {
  // Each chain's warm-up, and its sampling.
  std::map<int, std::array<Records, 2>> chains;
  const int best = results.manifest.at("summary").at("best_chain");
  std::vector<std::string> header;
  std::size_t quantities = 0;
  std::size_t longest = 0;
  read_result(results.folder / "trace.csv", leading_columns + 1, header, [&](Fields row) {
    const auto chain = static_cast<int>(to_number(row[0]));
    if (std::cmp_greater(chain, max_chains) && chain != best) return true;
    quantities = std::min(header.size() - leading_columns, max_quantities);
    Records& records = chains[chain][row[2] == "warmup" ? 0 : 1];
    records.push_back({to_number(row[1])});
    for (const std::string_view field : row.subspan(leading_columns)) {
      records.back().push_back(to_number(field));
    }
    records.back().resize(1 + quantities, not_a_number);
    longest = std::max(longest, records.size());
    return true;
  });

  Json made = figure("traces", {"trace"});
  made.update({{"best", best}, {"quantities", Json::array()}});
  for (std::size_t i = 0; i < quantities; ++i) {
    Json lines = Json::array();
    for (const auto& [chain, phases] : chains) {
      lines.push_back(
          {{"chain", chain}, {"warmup", thinned(phases[0], i)}, {"sample", thinned(phases[1], i)}});
    }
    made["quantities"].push_back({{"name", header[leading_columns + i]}, {"chains", lines}});
  }
  if (longest > max_trace_points || header.size() > leading_columns + max_quantities ||
      chains.size() < results.manifest.at("summary").at("mean_log_joints").size()) {
    made["notes"].push_back(fmt::format(
        "At most {} evenly spaced sweeps of each phase are drawn, for {} chains and {} quantities; "
        "trace.csv has all.",
        max_trace_points, max_chains, max_quantities));
  }
  return made;
}

}  // namespace gtm::report
