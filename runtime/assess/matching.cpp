#include "runtime/assess/matching.hpp"

#include <queue>

namespace gtm {

// The Hungarian method, a row at a time, by shortest paths that stop at the first free column. Most
// rows find their best column free, which a general flow solver takes no advantage of. Row r has a
// spare column, `columns + r`, that stands for no match.
std::vector<std::int32_t> best_matching(const std::vector<std::vector<ColumnOverlap>>& rows,
                                        std::int32_t columns) {
  constexpr std::int64_t unreached = INT64_MAX;
  const std::size_t all = columns + rows.size();
  std::vector<std::int32_t> column_of(rows.size(), -1);
  std::vector<std::int32_t> row_of(all, -1);
  std::vector<std::int32_t> reached_from(all);
  std::vector<std::int64_t> price(all);
  std::vector<std::int64_t> distance(all, unreached);
  // The overlap of each matched column with its row, and with the row that reached it.
  std::vector<std::int64_t> held(all);
  std::vector<std::int64_t> offered(all);

  using Entry = std::pair<std::int64_t, std::int32_t>;
  for (std::int32_t start = 0; start < std::ssize(rows); ++start) {
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    std::vector<std::int32_t> reached;
    const auto leave = [&](std::int32_t row, std::int64_t base) {
      const auto reach = [&](const ColumnOverlap& overlap) {
        const auto [column, count] = overlap;
        const std::int64_t length = base - count + price[column];
        if (length >= distance[column]) return;
        if (distance[column] == unreached) reached.push_back(column);
        distance[column] = length;
        reached_from[column] = row;
        offered[column] = count;
        queue.emplace(length, column);
      };
      for (const ColumnOverlap& overlap : rows[row]) reach(overlap);
      reach({columns + row, 0});
    };
    leave(start, 0);
    std::int32_t end = -1;
    while (end < 0) {
      const auto [length, column] = queue.top();
      queue.pop();
      if (length > distance[column]) continue;
      if (row_of[column] < 0) {
        end = column;
      } else {
        leave(row_of[column], length + held[column] - price[column]);
      }
    }
    const std::int64_t shortest = distance[end];
    for (const std::int32_t column : reached) {
      if (distance[column] < shortest) price[column] += shortest - distance[column];
      distance[column] = unreached;
    }
    for (std::int32_t column = end; column >= 0;) {
      row_of[column] = reached_from[column];
      held[column] = offered[column];
      std::swap(column, column_of[row_of[column]]);
    }
  }
  for (std::int32_t& column : column_of) {
    if (column >= columns) column = -1;
  }
  return column_of;
}

}  // namespace gtm
