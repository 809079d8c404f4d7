// What a run records of its inputs, so that later files are read in the same way.
#pragma once

#include "runtime/api/problem.hpp"
#include "runtime/results/manifest.hpp"

namespace gtm {

Json describe_files(const Problem& problem);
/// The settings that hold for all files.
Json describe_reading(const Inputs& inputs);

}  // namespace gtm
