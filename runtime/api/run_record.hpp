// What run.json says of a fit.
#pragma once

#include "runtime/api/problem.hpp"
#include "runtime/results/manifest.hpp"
#include "runtime/sample/run_chains.hpp"

namespace gtm {

Json describe_versions();
/// Its `options`, less those that describe_setup gives.
Json describe_schedule(const Schedule& schedule);
/// What stays the same when a run is resumed.
Json describe_setup(const Problem& problem, const Inputs& inputs, const FitOptions& options);
Json describe_outcome(const Sampled& sampled, const Json& param_means);

Model recorded_model(const Json& manifest);

}  // namespace gtm
