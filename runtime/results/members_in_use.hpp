// An open plate has as many members as a state uses, and room for more.
#pragma once

#include "runtime/sample/chain.hpp"

namespace gtm {

/// The number of members in use, by open plate.
std::map<int, int> open_sizes(const Chain& chain);

/// The number of values of a type, where open plates have those sizes.
std::int64_t extent_in_use(const Database& database, Type type, const std::map<int, int>& sizes);

/// One more than the highest value of any latent of an open plate, or else the type's extent.
std::int32_t value_count(const Database& database, Type type, const State& state);

}  // namespace gtm
