// What a fit will need, worked out before it is allocated.
#pragma once

#include "runtime/sample/chain_record.hpp"
#include "runtime/sample/schedule.hpp"

namespace gtm {

/// A parameter with more cells than this has intervals only for the highest of each instance.
constexpr std::int64_t max_interval_cells = 50'000;
/// Intervals thin the draws to keep cells times draws near this, but never below the minimum.
constexpr std::int64_t max_interval_components = 4'000'000;
constexpr std::int64_t min_interval_draws = 50;
/// The top words of a topic that its coherence is computed from.
constexpr std::int64_t coherence_word_count = 10;

/// Compiles what every sweep needs, for the program that the chains are likely to start with.
/// Throws UserError, with the sizes, if the process would pass its memory limit while it samples or
/// writes the results. `records` are those that a resumed fit has loaded.
Program& compile_within_memory(Programs& programs, const Schedule& schedule,
                               const std::vector<ChainRecord>& records);

/// The most that writing the results takes at once, beside the chain, the draws and the estimates.
double estimate_output_bytes(const Plan& plan, const Schedule& schedule);

}  // namespace gtm
