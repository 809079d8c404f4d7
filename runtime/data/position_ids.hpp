// In new data, ids that are mere positions name new members, whatever the fit called its own.
#pragma once

#include "runtime/data/draft.hpp"

namespace gtm {

/// The column of an input's table whose ids are mere positions, or -1. Positions that name the
/// nodes of links or the words of a vocabulary must mean the same in every file.
int find_position_column(const Model& model, const Input& input);

/// For a plate whose members were read without those of the fit: which of them positions name.
Marks mark_positions(const Draft& draft, int plate);

/// Numbers the members of such a plate after those of the fit. The positions get a prefix if any
/// is among those, and a line of `notes` says so; the result is whether they did.
bool append_to_fitted_members(const Model& model, int plate, const Marks& is_position,
                              const std::vector<std::string>& fitted_labels, bool merges_spellings,
                              Dataset& data, std::string& notes);

}  // namespace gtm
