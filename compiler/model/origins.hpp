#pragma once

#include "compiler/model/database.hpp"

namespace gtm {

/// For each combination of the origin's keys, in row-major order, the median of the numbers that
/// may be observed there; 0 where there are none.
std::vector<double> compute_origin_values(const Database& database, const Origin& origin);

}  // namespace gtm
