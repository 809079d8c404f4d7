// The CSV files of a run, a prediction or a simulation, as typed columns for a data frame.
#pragma once

#include "runtime/api/gtm.hpp"

namespace gtm {

/// It has either `numbers`, with NaN for an empty cell, or `codes` and `labels`.
struct ResultColumn {
  std::string name;
  LabelType type = LabelType::Real;
  bool has_labels = false;
  std::vector<double> numbers;
  /// For each row, a place in `labels`; -1 for an empty cell, or a cluster that is `new`.
  std::vector<std::int32_t> codes;
  /// As they were given, with no guard against spreadsheets. Each `is_of_type`.
  std::vector<std::string> labels;
};
using ResultTable = std::vector<ResultColumn>;

/// The folder's run.json. Throws UserError unless it holds results that this version can read.
std::string manifest_text(const std::filesystem::path& folder);

/// The names of the tables in a group, each with its file. A run has "latents", "estimates",
/// "marginals", "intervals", "co_membership", "draws", "coherence" and "chains", which holds
/// "trace" and "draws". A simulation has "tables" and "truth".
std::vector<std::pair<std::string, std::string>> result_files(const std::filesystem::path& folder,
                                                              const std::string& group);

/// An estimate has every cell, in order, even if its file has rest rows.
ResultTable read_result_table(const std::filesystem::path& folder, const std::string& group,
                              const std::string& name);

ResultTable table_of_links(const std::filesystem::path& run, const MissingLinks& links);

}  // namespace gtm
