// The strongest cells of a matrix between the clusters of one plate, as a network.
#pragma once

#include "runtime/report/grid.hpp"

namespace gtm::report {

/// `grid` has two sides over the same clusters. Null when no cell between two stands out.
Json network(const Results& results, const Parameter& parameter, const Grid& grid);

}  // namespace gtm::report
