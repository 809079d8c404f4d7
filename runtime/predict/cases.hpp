// Splits new data into cases that can be handled one at a time: a new document with its tokens, or
// one more link between known nodes.
#pragma once

#include "compiler/model/database.hpp"
#include "runtime/predict/switches.hpp"

namespace gtm {

/// One instance of a block.
struct Variable {
  int block = 0;
  std::int64_t unit = 0;
  bool operator==(const Variable&) const = default;
};

/// A new row or member.
struct Item {
  Type type;
  std::int64_t number = 0;
  /// The variables that come into being with it.
  std::vector<Variable> variables;
  /// For a row: the variables of the new members in its columns.
  std::vector<Variable> shared;
};

/// Members first, then rows in the order of the statements that draw for them.
using NewCase = std::vector<Item>;

std::vector<NewCase> find_cases(const SwitchedModel& switched, const Database& database,
                                const std::map<Type, std::int64_t>& first_new);

/// Whether new rows of a table can enter in any order: no statement reads a row's neighbours in the
/// file, and no latent variable belongs to a pair of rows or is read through a lookup.
bool are_rows_exchangeable(const Model& model, int table);

/// No instance before this one has a new row or member among its indices.
std::int64_t first_new_instance(const Database& database, const Exprs& indices,
                                const std::map<Type, std::int64_t>& first_new);

/// For an instance of something with these indices, the last of its rows and members that is new.
std::optional<std::pair<Type, std::int64_t>> newest_index(
    const Database& database, const Exprs& indices, std::int64_t instance,
    const std::map<Type, std::int64_t>& first_new);

}  // namespace gtm
