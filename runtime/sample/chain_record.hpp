// All that a chain has done, and all that it needs to go on, in terms of the model alone.
#pragma once

#include "runtime/sample/kept_draws.hpp"
#include "runtime/sample/warmup.hpp"

namespace gtm {

struct Trace {
  std::vector<std::int64_t> sweeps;
  /// For each of `sweeps`: the log joint, the size of each open plate, and each sampled value.
  std::vector<double> values;
};

struct ChainRecord {
  /// Warm-up included. While it is 0, the rest is empty.
  std::int64_t sweeps = 0;
  State state;
  /// See Chain::capacities.
  std::map<int, int> capacities;
  SearchPosition search;
  Trace trace;
  KeptDraws draws;
};

inline std::int64_t sweeps_done(const std::vector<ChainRecord>& records) {
  std::int64_t total = 0;
  for (const ChainRecord& record : records) total += record.sweeps;
  return total;
}

}  // namespace gtm
