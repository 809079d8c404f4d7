#include "runtime/report/certainty.hpp"

#include "runtime/data/csv.hpp"
#include "runtime/results/overview.hpp"
#include "runtime/results/result_file.hpp"

namespace gtm::report {

Certainty read_certainty(const Results& results, int latent) {
  const std::string& name = results.model().latents[latent].name;
  const Json* marginals = results.entry("marginals", name);
  const bool is_marginal = marginals != nullptr && marginals->at("all_values");
  const Json& entry = is_marginal ? *marginals : results.manifest.at("latents").at(latent);
  const std::filesystem::path file = results.folder / entry.at("file").get<std::string>();
  const std::size_t column = is_marginal ? entry.at("index").size() : get_summary_column(entry);
  const Directory& values = results.directory(results.type_of(latent));

  Certainty found;
  // Rows of a table can be alike, so an instance's marginal is known to end by its sum.
  constexpr double whole = 1 - 1e-5;
  double total = whole;
  std::vector<std::string> header;
  read_result(file, column + 2, header, [&](Fields row) {
    const double probability = to_number(row[column + 1]);
    if (total >= whole) {
      // The marginal of `new` is not that of the value that the report shows in its place.
      const bool is_shown = !is_marginal && (row[column] != "new" || values.find("new") >= 0);
      found.probabilities.push_back(is_shown ? static_cast<float>(probability) : 0);
      if (!is_marginal) return true;
      found.marginals.emplace_back();
      total = 0;
    }
    total += probability;
    const std::int32_t value = values.find(std::string(from_field(row[column])));
    if (value >= 0) found.marginals.back().push_back({value, probability});
    return true;
  });
  const Codes& last = results.state.latents[latent];
  if (found.probabilities.size() != last.size()) fail_damaged_result(file);
  for (std::size_t i = 0; i < found.marginals.size(); ++i) {
    for (const auto& [value, probability] : found.marginals[i]) {
      if (value == last[i]) found.probabilities[i] = static_cast<float>(probability);
    }
  }
  return found;
}

}  // namespace gtm::report
