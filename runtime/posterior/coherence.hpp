// Topic coherence: how often a topic's top words occur in the same documents.
#pragma once

#include "runtime/results/write.hpp"

namespace gtm {

/// For each parameter that the model's structure shows to be a set of topics.
Json write_coherence(RunFolder& folder, const Sampled& sampled);

}  // namespace gtm
