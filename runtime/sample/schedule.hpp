#pragma once

#include <cstdint>
#include <map>

namespace gtm {

struct Schedule {
  std::int64_t warmup = 1000;
  std::int64_t sweeps = 200;
  int chains = 1;
  /// 0 for one a core.
  int threads = 0;
  /// Threads that no chain needs for itself share the chains, wherever the model allows.
  bool is_parallel = false;
  /// The widest vectors to use, if the machine has them. The width changes which draws are made.
  int vector_bits = 512;
  std::uint64_t seed = 1;
  std::int64_t trace_every = 10;
  /// The states that each chain saves from its sampling phase.
  std::int64_t keep_draws = 0;
  /// By plate.
  std::map<int, int> start_sizes;
};

}  // namespace gtm
