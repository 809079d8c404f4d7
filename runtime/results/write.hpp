// The CSV files of a run. Each function gives what the manifest says of its files.
#pragma once

#include "runtime/results/manifest.hpp"
#include "runtime/results/run_folder.hpp"
#include "runtime/sample/run_chains.hpp"

namespace gtm {

/// The columns of a sampled param: "alpha", or for a list "alpha[1]" and so on. One that is named
/// as another column of the trace is becomes "phase_2".
std::vector<std::string> param_columns(const Model& model, const Param& param);

void write_trace(RunFolder& folder, const Sampled& sampled, const Schedule& schedule);
/// An instance's most probable value, and the posterior probability of that value.
struct LatentMode {
  /// -1 for the members of an open plate that the last state lacks.
  std::int32_t value = 0;
  float marginal = 0;
};

using LatentModes = std::vector<LatentMode>;

/// `modes` is by latent.
Json write_latents(RunFolder& folder, Chain& chain,
                   const std::vector<std::optional<LatentModes>>& modes);
Json write_estimates(RunFolder& folder, const Sampled& sampled);

}  // namespace gtm
