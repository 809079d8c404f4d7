// Dependency analysis of the probability of one new link. For different nodes i and j it factors as
//
//   p(i, j) = sum over the row's latents c of  f(i, a) H(c, class(i), class(j)) g(j, b),
//
// where a and b are subsets of c. A statistic that the row reads at one end only belongs to f or g.
// Whatever is read of an end together with the other end defines that end's class.
#pragma once

#include <variant>

#include "runtime/predict/links.hpp"

namespace gtm {

struct LinkEnd {
  /// The variable that stands for the node in `class_keys`.
  Expr node;
  /// Nodes that agree in all of these are in one class. The node itself may be a key.
  Exprs class_keys;
  /// Whether f (or g) depends on the node, and the row's latents that it reads.
  bool has_node_factor = false;
  std::vector<int> latents;
};

/// The source and the target.
using LinkStructure = std::array<LinkEnd, 2>;

/// Why the probability has no usable factorisation, as a clause for an error message.
struct FactorisationFailure {
  std::string reason;
};

std::variant<LinkStructure, FactorisationFailure> analyse_link_structure(const Database& fitted,
                                                                         const LinkTable& links);

}  // namespace gtm
