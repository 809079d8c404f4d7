// Zeros can cut the states of a model into pieces that no Gibbs step leads between.
#pragma once

#include "compiler/model/database.hpp"

namespace gtm {

/// Throws UserError where the data would do so.
void check_mobility(const Database& database);

}  // namespace gtm
