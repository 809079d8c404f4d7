#include "runtime/report/figure_parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "runtime/results/result_file.hpp"

namespace gtm::report {

Json figure(const std::string& kind, const Declared& about) {
  return {{"kind", kind}, {"name", about.name}, {"doc", about.doc}, {"notes", Json::array()}};
}

Json axis(const Results& results, Type type, const Codes& shown) {
  const int of = results.clusters_of(type);
  if (of >= 0) return {{"name", results.clusters[of].name}, {"clusters", of}, {"shown", shown}};
  Json items = Json::array();
  for (const std::int32_t member : shown) items.push_back(results.directory(type).describe(member));
  return {{"name", results.directory(type).name}, {"items", items}};
}

Json weighted_item(const Directory& directory, Share share) {
  Json item = directory.describe(share.member);
  item["weight"] = rounded(share.weight);
  return item;
}

double rounded(double value, int digits) {
  return to_number(fmt::format("{:.{}g}", value, digits));
}

Codes first_codes(std::int64_t count) {
  Codes codes(count);
  std::iota(codes.begin(), codes.end(), 0);
  return codes;
}

Codes heaviest(const std::vector<double>& weights, std::size_t limit) {
  Codes codes = first_codes(std::ssize(weights));
  std::ranges::stable_sort(codes, std::greater(), [&](std::int32_t i) { return weights[i]; });
  codes.resize(std::min(limit, codes.size()));
  return codes;
}

}  // namespace gtm::report
