// A document's tokens settle on a super-topic together, and then none can leave alone, whatever
// the concentrations that tell super-topics apart go on to learn. This moves them all at once.
#pragma once

#include "runtime/sample/chain.hpp"

namespace gtm {

/// The variables of one block that are drawn from one instance of a parameter.
struct Siblings {
  int block = 0;
  std::vector<std::int64_t> units;
};

/// Those of each variable that meets no observation itself, and whose weights read a sampled list.
std::vector<Siblings> find_siblings(const Plan& plan);

/// Proposes that two values change places among the siblings, and accepts by Metropolis's rule.
void try_swap(Chain& chain, const Siblings& siblings, Random& random);

}  // namespace gtm
