// Joins new rows to the data that a run was fitted to.
#pragma once

#include "compiler/model/dataset.hpp"
#include "compiler/model/model.hpp"

namespace gtm {

struct Merged {
  /// The fitted rows and members, and after them the new ones.
  Dataset data;
  /// For each table or plate that grew, the number of its first new row or member.
  std::map<Type, std::int64_t> first_new;
  /// For each table, the rows given that were added, and those that the fit gives no probability.
  std::vector<std::int64_t> added;
  std::vector<std::int64_t> skipped;
  /// What was assumed, for the user to read.
  std::string notes;
};

/// `added` must number the fitted members as `fitted` does. Rows with a new member of a `closed`
/// plate are skipped. Throws UserError for a row that would change the fitted model.
Merged merge(const Model& model, const Dataset& fitted, const Dataset& added,
             const std::vector<bool>& closed);

}  // namespace gtm
