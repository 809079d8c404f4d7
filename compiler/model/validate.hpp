// Checks params and data against a model's requirements.
#pragma once

#include "compiler/model/evaluate.hpp"

namespace gtm {

/// Throws UserError if a requirement fails that needs no data and is quick to check.
void validate_without_data(const Model& model, const Requirement& written);

/// Throws UserError, with the file and line, unless the data meet what the model requires of them:
/// unique keys, lookups that find a row, values that their distributions can give.
void validate(const Database& database);

/// For each row of a table, whether a requirement fails there.
std::vector<bool> failing_rows(const Database& database, int table);

/// Tells whether the requirements on a sampled param hold, as `state` stands at each call.
class ParamCheck {
 public:
  ParamCheck(const Database& database, const State& state, int param);
  bool operator()() { return evaluate_(quick_failures_) == 0 || evaluate_(failures_) == 0; }

 private:
  Evaluator evaluate_;
  Expr failures_;
  /// Where this is 0, so is `failures_`.
  Expr quick_failures_;
};

}  // namespace gtm
