// The draws themselves, for use in other programs.
#pragma once

#include "runtime/posterior/aligned_draws.hpp"
#include "runtime/results/write.hpp"

namespace gtm {

/// Gives what the manifest says of the files.
Json write_draws(RunFolder& folder, const Database& database, const DrawList& draws);

}  // namespace gtm
