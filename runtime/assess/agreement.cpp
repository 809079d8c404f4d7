#include "runtime/assess/agreement.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/assess/matching.hpp"

namespace gtm {
namespace {

using Tuple = std::vector<std::int32_t>;

Tuple tuple_at(const Labelling& labelling, std::size_t item) {
  Tuple tuple;
  for (const auto& labels : labelling) tuple.push_back(labels[item]);
  return tuple;
}

double entropy(const Labelling& labelling) {
  std::map<Tuple, double> counts;
  const std::size_t items = labelling[0].size();
  for (std::size_t item = 0; item < items; ++item) ++counts[tuple_at(labelling, item)];
  double total = 0;
  for (const auto& [tuple, count] : counts) {
    total -= count / static_cast<double>(items) * std::log(count / static_cast<double>(items));
  }
  return total;
}

int label_count(const Labelling& labelling) {
  int count = 0;
  for (const auto& labels : labelling) count = std::max(count, std::ranges::max(labels) + 1);
  return count;
}

/// For each found label, the true label that it is matched with, or a number of its own.
std::vector<std::int32_t> match_labels(const Labelling& found, const Labelling& truth) {
  std::map<std::pair<int, int>, std::int64_t> overlaps;
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (std::size_t item = 0; item < found[i].size(); ++item) {
      ++overlaps[{found[i][item], truth[i][item]}];
    }
  }
  std::vector<std::vector<ColumnOverlap>> rows(label_count(found));
  for (const auto& [labels, count] : overlaps) rows[labels.first].push_back({labels.second, count});
  const int true_labels = label_count(truth);
  std::vector<std::int32_t> matching = best_matching(rows, true_labels);
  for (int label = 0; label < std::ssize(matching); ++label) {
    if (matching[label] < 0) matching[label] = true_labels + label;
  }
  return matching;
}

}  // namespace

Agreement agreement(const Labelling& found, const Labelling& truth,
                    const std::vector<std::int32_t>& strata) {
  Labelling both = found;
  both.insert(both.end(), truth.begin(), truth.end());
  const double separate = entropy(found) + entropy(truth);
  const double joint = entropy(both);
  Agreement result{std::max(2 * joint - separate, 0.0),
                   separate > 0 ? std::clamp(2 * (separate - joint) / separate, 0.0, 1.0) : 1, 0};

  const std::vector<std::int32_t> matching = match_labels(found, truth);
  std::map<std::pair<Tuple, std::int32_t>, std::int64_t> differences;
  for (std::size_t item = 0; item < found[0].size(); ++item) {
    Tuple matched = tuple_at(found, item);
    for (std::int32_t& label : matched) label = matching[label];
    const std::int32_t stratum = strata.empty() ? 0 : strata[item];
    ++differences[{matched, stratum}];
    --differences[{tuple_at(truth, item), stratum}];
  }
  for (const auto& [cell, difference] : differences) result.absolute_error += std::abs(difference);
  return result;
}

}  // namespace gtm
