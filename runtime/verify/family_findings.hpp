// What is reported of a family that has been tested, and of a sampled param's prior.
#pragma once

#include <string>

#include "compiler/analyse/library.hpp"
#include "runtime/verify/report.hpp"

namespace gtm {

/// One way to draw from one family, or a distribution that has none.
struct Subject {
  std::string name;
  const ast::Family* family = nullptr;
  const ast::Distribution* distribution = nullptr;
  int totals = 0;
  int unsettled = 0;
  int integrals = 0;
  std::string fault;

  [[nodiscard]] bool is_knowingly_unnormalised() const;
  [[nodiscard]] Finding finding() const;
};

/// Whether the prior of the sampled param `id` integrates to 1.
Finding check_prior(const Database& database, int id);

}  // namespace gtm
