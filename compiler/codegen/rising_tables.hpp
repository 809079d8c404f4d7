// Tables of log rising factorials, which turn log Γ of a count into a load.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace gtm {

class RisingTables {
 public:
  /// Longer tables would fall out of cache; larger counts are computed.
  static constexpr std::int64_t max_size = 1 << 17;

  /// Entry i is log Γ(start + step i) - log Γ(start), for a step of 1 or 1/2. There are at least
  /// `size` entries, and they stay in place for as long as this object lives.
  std::span<const double> table(double start, double step, std::int64_t size);

 private:
  std::map<std::pair<double, double>, std::vector<double>> tables_;
};

}  // namespace gtm
