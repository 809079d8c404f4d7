// The values to which a parameter gives the most.
#pragma once

#include "runtime/sample/run_chains.hpp"

namespace gtm {

/// For each instance of a parameter over one plate or a product of plates, none of them open: its
/// `count` values with the highest first estimate, highest first. Those that tie for last place
/// were never used, and are left out. Instances are numbered as IndexColumns numbers them.
std::vector<Codes> top_values(const Sampled& sampled, int parameter, std::int64_t count);

}  // namespace gtm
