// The part of the data that a model does not generate: how many rows, and what they are about.
#pragma once

#include "compiler/model/dataset.hpp"
#include "compiler/model/model.hpp"
#include "runtime/sample/random.hpp"

namespace gtm {

constexpr int default_members = 50;
constexpr int default_rows = 2000;

/// The number of values of a bool, or of a plate that is not open.
std::int64_t members_of(const Model& model, const Dataset& data, Type type);

/// `count` distinct numbers below `limit`, in order (Floyd's method).
std::vector<std::int64_t> distinct_numbers(std::int64_t count, std::int64_t limit, Random& random);

/// For a statement that observes whether a table has a row: that row, as a Has node.
std::optional<Expr> row_drawn_by(const Draw& draw);

/// For each table, which of its columns are drawn: those that the model observes, directly or
/// through `has`, and those that `given` reads. Throws UserError for what cannot be drawn.
std::vector<std::vector<bool>> observed_columns(const Model& model);

/// Completes `data`, whose tables may already hold their unobserved columns (`is_given`). Missing
/// members are named and missing rows spread evenly. Observed cells are left for `generate`.
Dataset design(const Model& model, Dataset data, const std::vector<bool>& is_given,
               const std::map<std::string, int>& sizes, Random& random);

}  // namespace gtm
