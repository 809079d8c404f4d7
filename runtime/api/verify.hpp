// The part of the interface that tests a model, its sampler, or a conditional derived by hand.
#pragma once

#include "runtime/api/gtm.hpp"

namespace gtm {

struct VerifyOptions {
  /// Each as "z: FORMULA". If there are any, they alone are checked.
  std::vector<std::string> conditionals;
  std::uint64_t seed = 1;
};

struct Verification {
  std::string report;
  int failures = 0;
};

/// Without files, data are made up.
Verification verify(const Inputs& inputs, const VerifyOptions& options);

}  // namespace gtm
