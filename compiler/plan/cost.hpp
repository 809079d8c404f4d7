// The cost model: rough processor cycles for one draw by each kernel, from the data's sizes.
#pragma once

#include "compiler/plan/kernel.hpp"

namespace gtm {

double dense_cost(const Kernel& kernel);
double product_cost(const Kernel& kernel, const Product& product);
double overlap_cost(const Kernel& kernel, const Overlap& overlap, const Planning& planning);
double shortlist_cost(const Kernel& kernel, const Shortlist& shortlist);
double sparse_cost(const Kernel& kernel, const Sparse& sparse);
/// No sparse kernel costs less, so none need be looked for where another does.
constexpr double least_sparse_cost = 100;

/// The bytes of the field that a Stat node reads.
double table_bytes(const Expr& read, const Ranges& ranges);
/// Tables larger than this miss the second-level cache.
constexpr double cache_bytes = 512e3;

}  // namespace gtm
