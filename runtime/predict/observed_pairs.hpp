// `observe has(edges, i, j)` has a draw for each pair of members, and none for a row. So a new row
// among fitted members stands for one more draw for its pair, which comes out true. A row about a
// new member is part of that member's own observations.
#pragma once

#include "compiler/model/database.hpp"

namespace gtm {

/// The model with those draws. Where no row of such a table is new, nothing has been said about
/// the pairs of new members, and they are left unobserved.
Model with_draws_for_new_rows(Model model, const std::map<Type, std::int64_t>& first_new);

/// For each new row of a table, whether any statement observes something of it.
std::vector<bool> has_observation(const Database& database, int table);

}  // namespace gtm
