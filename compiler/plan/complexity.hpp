// How the work of a plan grows with the data. Loops over plates of fixed size count as constants.
#pragma once

#include <string>

#include "compiler/plan/plan.hpp"

namespace gtm {

/// The mean number of rows or members that the longest of these steps visits.
double estimate_data_iterations(const Steps& steps, const Database& database);

/// A paragraph for each statement whose cost is quadratic in the data, or worse; else empty.
std::string describe_quadratic_costs(const Plan& plan);

}  // namespace gtm
