// The same model with params that suit tiny data.
#pragma once

#include "compiler/analyse/analyse.hpp"

namespace gtm {

/// Cuts fixed plates down to `size` members or one fewer, and gives the other params moderate
/// values that all differ, so that a formula which mistakes one for another is wrong. A change that
/// the model refuses is not made. `settings` are those that made `model`, and they stand, except
/// that with `cuts_settings` one that sizes a plate may be lowered.
Model small_model(const Model& model, std::vector<Setting> settings, int size, bool cuts_settings);

}  // namespace gtm
