// Moves that change the number of members of an open plate by moving many variables at once.
#pragma once

#include "runtime/sample/chain.hpp"

namespace gtm {

/// One Metropolis-Hastings proposal to split a member or merge two, by restricted Gibbs scans (Jain
/// and Neal 2004). It leaves the posterior invariant.
void split_or_merge(Chain& chain, int open_plate, Random& random);

/// For warm-up: tries merging members with others that suit their variables. The log joint alone
/// would favour one member, since it ignores the many states that two members allow. So a merge is
/// kept when it gains more than the entropy of the choice between the two, variable by variable.
void merge_greedily(Chain& chain, int open_plate, int tries, Random& random);

}  // namespace gtm
