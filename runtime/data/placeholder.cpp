// Made-up rows, for a plan without data.
#include "runtime/data/load.hpp"

namespace gtm {

Dataset placeholder_data(const Model& model) {
  constexpr int member_count = 10;
  constexpr int row_count = 1000;
  Dataset data;
  for (const Plate& plate : model.plates) {
    data.labels.emplace_back(plate.members == Plate::Members::FromData ? member_count : 0);
  }
  for (const Table& table : model.tables) {
    Rows& rows = data.tables.emplace_back(Rows{row_count, {}, table.name, Lines(row_count)});
    for (const auto& [name, type] : table.columns) {
      Cells& cells = rows.columns.emplace_back();
      const bool is_member = type.kind == Kind::Member;
      const int values = !is_member                         ? 2
                         : model.plates[type.of].is_fixed() ? model.plates[type.of].fixed_size
                                                            : member_count;
      for (int row = 0; row < row_count; ++row) {
        type.is_finite() ? cells.codes.push_back(row % member_count % values)
                         : cells.numbers.push_back(1);
      }
    }
  }
  return data;
}

}  // namespace gtm
