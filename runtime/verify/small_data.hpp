// Data that are small enough for brute force: made up, or cut from the user's.
#pragma once

#include "compiler/model/database.hpp"
#include "runtime/sample/random.hpp"

namespace gtm {

/// Random tables of `rows` rows, over plates of `members` members or one fewer, that meet the
/// model's requirements. A table that is looked up has a row for every key. Null if none is found.
std::unique_ptr<Database> make_up_data(const Model& model, int members, int rows, Random& random);

/// The first `rows` rows of each table, and all of one that is looked up, with only the members
/// that they use. Null if they break the model's requirements.
std::unique_ptr<Database> first_rows(const Database& database, std::int64_t rows);

}  // namespace gtm
