// A model with data, from text.
#pragma once

#include <set>

#include "runtime/api/gtm.hpp"
#include "runtime/sample/chain.hpp"

namespace gtm::test {

struct Case {
  std::string name;
  /// Model text, or the name of a shipped model.
  std::string model;
  std::vector<Setting> settings;
  /// CSV text for each table.
  std::map<std::string, std::string> tables;
  OriginSource origin_source = OriginSource::Data;
};

class Fixture {
 public:
  explicit Fixture(const Case& written, const Programs::Planner& planner = make_plan);

  /// A chain at a random state of positive probability.
  Chain chain(std::uint64_t seed, int start_size = 3);

  Model model;
  Database database;
  Programs programs;
};

/// The names of the rewrites that some block of a plan uses, "shard" included.
std::set<std::string> get_applied_rewrites(const Plan& plan);

/// Plans for narrower vectors than the machine's, or with choices forced. It throws unless every
/// rewrite that is forced on was applied, and with ParallelSweeps unless some block is sharded.
Programs::Planner planner_with(int vector_bytes, const ForcedChoices& forced = {},
                               Usage usage = Usage::Sweeps);

/// Likewise, for tests over many models that check for themselves where each rewrite applied.
Programs::Planner make_lenient_planner(int vector_bytes, const ForcedChoices& forced = {},
                                       Usage usage = Usage::Sweeps);

}  // namespace gtm::test
