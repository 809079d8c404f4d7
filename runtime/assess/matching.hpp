// The assignment problem, on the pairs that overlap at all.
#pragma once

#include <cstdint>
#include <vector>

namespace gtm {

struct ColumnOverlap {
  std::int32_t column = 0;
  std::int64_t count = 0;
};

/// For each row a column of its own, or -1, such that the total overlap is the greatest.
std::vector<std::int32_t> best_matching(const std::vector<std::vector<ColumnOverlap>>& rows,
                                        std::int32_t columns);

}  // namespace gtm
