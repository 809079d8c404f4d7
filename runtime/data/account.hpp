// Tells the user what was read, and what was dropped.
#pragma once

#include "runtime/data/input.hpp"

namespace gtm {

/// What one file gave and what was dropped from it, for the user to check at a glance.
std::string account_for(const Input& input, const Model& model, const Dataset& data);

/// The members of each plate that a fit did not know.
std::string account_for_new_members(const Model& model, const Dataset& data,
                                    const std::vector<std::int32_t>& known);

/// A few of `labels`, in brackets.
std::string first_labels(std::span<const std::string> labels);

}  // namespace gtm
