// Which new rows can join a fit without changing what its state means.
#pragma once

#include <set>

#include "runtime/predict/merge.hpp"

namespace gtm {

class Admission {
 public:
  enum class Verdict : std::uint8_t {
    Admit,
    Skip,  ///< The fit gives it no probability.
    Known  ///< It describes fitted members, as a fitted row already does.
  };

  /// `merged` has its members already. All three must outlive this.
  Admission(const Model& model, const Dataset& fitted, const Dataset& merged, int table);

  /// Throws UserError for a row that would change the model for fitted members.
  Verdict judge(const Rows& rows, std::int64_t row);
  /// Whether nothing but the row itself would make it possible, as for an answer that no one gave.
  bool supports_itself(const Rows& rows, std::int64_t row);

 private:
  [[nodiscard]] std::int64_t members(const Dataset& data, std::size_t column) const;
  /// Whether a fitted row agrees with this one in the columns of a pattern.
  bool is_fitted(const Rows& rows, std::int64_t row, const std::vector<bool>& pattern);

  const Model& model_;
  const Dataset& fitted_;
  const Dataset& merged_;
  int table_;
  bool is_drawn_;
  bool is_searched_;
  /// Whether `has`, `count` or `given` reads the rows.
  bool shapes_model_;
  /// The patterns by which the table's rows say what their own observations can be.
  std::vector<std::vector<bool>> own_supports_;
  std::map<std::vector<bool>, std::set<std::vector<double>>> fitted_rows_;
};

/// A table may list the options of each member, such as a document's labels or authors, where the
/// model needs at least one. A new member that has none is given them all.
void offer_all_options(const Model& model, Merged& merged);

}  // namespace gtm
