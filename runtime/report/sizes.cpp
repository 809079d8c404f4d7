// How many instances of some latents have each value.
#include <fmt/format.h>

#include <algorithm>

#include "compiler/syntax/errors.hpp"
#include "runtime/report/figures.hpp"

namespace gtm::report {
namespace {

constexpr std::size_t max_rows = 60;

}  // namespace

Json sizes(const Results& results, const std::vector<int>& latents) {
  const Type type = results.type_of(latents[0]);
  std::vector<double> totals(results.extent(type));
  std::vector<std::vector<double>> counts(latents.size(), totals);
  for (std::size_t i = 0; i < latents.size(); ++i) {
    for (const std::int32_t value : results.state.latents[latents[i]]) {
      ++counts[i][value];
      ++totals[value];
    }
  }
  const std::int64_t used = std::ssize(totals) - std::ranges::count(totals, 0.0);
  Codes shown = heaviest(totals, std::min<std::size_t>(used, max_rows));
  if (results.clusters_of(type) >= 0) std::ranges::sort(shown);

  const Model& model = results.model();
  const Declared& first = model.latents[latents[0]];
  Json made = figure("table", latents.size() == 1 ? first : Declared{model.name_of(type)});
  made["rows"] = axis(results, type, shown);
  for (std::size_t i = 0; i < latents.size(); ++i) {
    Json values = Json::array();
    for (const std::int32_t value : shown) values.push_back(counts[i][value]);
    made["series"].push_back({{"name", model.latents[latents[i]].name}, {"values", values}});
  }
  made["notes"].push_back("How many instances have each value.");
  if (std::ssize(shown) < used) {
    made["notes"].push_back(fmt::format("These are the {} commonest of the {} in use.",
                                        shown.size(), counted(used, "value")));
  }
  return made;
}

}  // namespace gtm::report
