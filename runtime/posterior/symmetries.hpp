// Which labels of a model are arbitrary.
#pragma once

#include "runtime/posterior/relabel.hpp"
#include "runtime/sample/chain.hpp"

namespace gtm {

/// The model's structure proposes each symmetry, and the log joint confirms it. A symmetry comes
/// after those of the plates that index it. This leaves the chain in any state.
std::vector<Symmetry> find_symmetries(Chain& chain);

}  // namespace gtm
