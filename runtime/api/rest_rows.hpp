// A large estimate's file has one row for all the unused cells of an instance. In a data frame that
// would make every sum and pivot wrong, so the cells are put back.
#pragma once

#include "runtime/api/result_tables.hpp"
#include "runtime/results/manifest.hpp"

namespace gtm {

/// `entry` is the manifest's for the table. A table without rest rows stays as it is.
void fill_rest_rows(const std::filesystem::path& run, const Json& entry, ResultTable& table);

}  // namespace gtm
