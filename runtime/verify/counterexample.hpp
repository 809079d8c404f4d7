// Searches for a small state in which a hand-written conditional is wrong.
#pragma once

#include <span>

#include "runtime/sample/random.hpp"
#include "runtime/verify/report.hpp"

namespace gtm {

/// `models` are one model at several sizes, the smallest first. Data are made up with more and more
/// rows, so the first fault that is found is a small one.
Findings check_formula(std::span<const Model> models, const std::string& text, Random random);

}  // namespace gtm
