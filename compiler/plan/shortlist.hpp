// The shortlist rewrite: where `has` allows a variable only a few candidates, such as the labels or
// authors of its document, an index lists them, and no other is weighed.
#pragma once

#include "compiler/plan/options.hpp"

namespace gtm {

struct Kernel;

struct Shortlist {
  /// The loop over the candidates that are allowed.
  Scope scope;
  std::int64_t longest = 0;
  /// Over the lists that are not empty.
  double mean_length = 0;
};

std::optional<Shortlist> find_shortlist(const Kernel& kernel, const Planning& planning);

}  // namespace gtm
