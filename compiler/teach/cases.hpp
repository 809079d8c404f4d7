// Splits a conditional where a textbook would: at new members, ends of sequences, and yes or no.
#pragma once

#include "compiler/teach/working.hpp"

namespace gtm::teach {

std::vector<Case> split_cases(const Model& model, const Working& working);

}  // namespace gtm::teach
