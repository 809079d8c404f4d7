// The models and data that samplers are tested on.
#pragma once

#include "tests/support/fixture.hpp"

namespace gtm::test {

/// Models on data so small that every state can be listed. They have asymmetric priors,
/// self-loops, repeated words, equal indices and empty groups.
const std::vector<Case>& tiny_cases();

/// Likewise, the catalogue and other uses of `has` and of concentrations of 0.
const std::vector<Case>& catalogue_cases();

/// One of either, by name, with further settings.
Case tiny_case(const std::string& name, const std::vector<Setting>& settings = {});

/// CSV text with two columns of labels, of which the second is skewed.
std::string random_rows(const std::string& header, int rows, int firsts, int seconds);

/// A model and data drawn from a grammar of everything that the language has.
Case random_case(std::uint64_t seed);
/// Likewise, with enough rows that the planner chooses rewrites and shards for itself.
Case make_large_random_case(std::uint64_t seed);

/// Likewise, with loops over all pairs of nodes that ask `has` about them.
Case random_network(std::uint64_t seed);

}  // namespace gtm::test
