// Feature vectors of nodes whose inner product is the probability of a link. The factors of
// link_structure.hpp are read from the compiled model, at one probe row for each node and one for
// each pair of classes.
#pragma once

#include "runtime/predict/inner_product_search.hpp"
#include "runtime/predict/link_structure.hpp"
#include "runtime/predict/posterior_states.hpp"

namespace gtm {

/// Of sources and of targets. For a canonical pair, their product is the sum over states of p.
using LinkFeatures = std::array<FeatureMatrix, 2>;

std::variant<LinkFeatures, FactorisationFailure> compute_link_features(PosteriorStates& states,
                                                                       const LinkTable& links);

}  // namespace gtm
