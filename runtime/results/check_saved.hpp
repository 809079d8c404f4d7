// Compiled code trusts every index. So whatever is read from a run's files is held to the model
// first, even when its checksum is right. Each function throws a UserError that names `file`.
#pragma once

#include "runtime/sample/chain_record.hpp"
#include "runtime/sample/schedule.hpp"

namespace gtm {

/// Enough for a Database to be made of them, and validated.
void check_data(const Dataset& data, const Model& model, const std::string& file);
void check_state(const State& state, const Database& database, const std::string& file);
void check_schedule(const Schedule& schedule, const Model& model, const std::string& file);
/// There is a record for each chain, or none at all. The schedule must have been checked.
void check_chains(const std::vector<ChainRecord>& chains, const Schedule& schedule,
                  const Database& database, const std::string& file);

}  // namespace gtm
