// What draws say of each latent variable, and of each pair. Each writer returns what the manifest
// says of its files.
#pragma once

#include "runtime/posterior/aligned_draws.hpp"
#include "runtime/results/write.hpp"

namespace gtm {

/// For each latent that `has_mode`, over the summary's draws.
std::vector<std::optional<LatentModes>> compute_modes(const Database& database,
                                                      const AlignedDraws& draws);

/// Members of an open plate that `reference` lacks are pooled as `new`.
Json write_marginals(RunFolder& folder, const Database& database, const State& reference,
                     const DrawList& draws);

Json write_co_membership(RunFolder& folder, const Database& database, const DrawList& draws);

}  // namespace gtm
