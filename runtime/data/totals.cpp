// Finds the row or column of totals that a spreadsheet adds below or beside its data.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/model/database.hpp"
#include "compiler/syntax/errors.hpp"
#include "runtime/data/draft.hpp"
#include "runtime/data/roles.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

bool names_a_total(const std::string& label) {
  return has_name({"total", "totals", "total:", "grand total", "sum", "all"}, label);
}

/// Whether the rows of `member` sum to as much as two or more other rows do, in some column of
/// numbers.
bool equals_sum_of_others(const Rows& rows, const Codes& codes, std::int32_t member) {
  return std::ranges::any_of(rows.columns, [&](const Cells& cells) {
    double own_sum = 0;
    double other_sum = 0;
    double magnitude = 0;
    std::int64_t own_count = 0;
    for (std::size_t row = 0; row < cells.numbers.size(); ++row) {
      (codes[row] == member ? own_sum : other_sum) += cells.numbers[row];
      own_count += codes[row] == member ? 1 : 0;
      magnitude += std::abs(cells.numbers[row]);
    }
    return rows.count > 2 * own_count && magnitude > 0 &&
           std::abs(own_sum - other_sum) <= 5e-4 * magnitude;
  });
}

/// Why a member that is called a total may be one, or empty.
std::string_view find_sign_of_total(const Draft& draft, const DraftTable& table, int column,
                                    std::int32_t member) {
  constexpr std::string_view is_sum = "is the sum of the others";
  const Input& input = *table.input;
  const std::vector<Column>& columns = draft.model.tables[input.target].columns;
  const std::vector<std::string>& labels = draft.labels[columns[column].type.of];
  const Codes& codes = table.rows.columns[column].codes;
  if (input.fields.size() > columns.size()) {
    return 2 * std::ranges::count(codes, member) == table.rows.count && labels.size() > 2 ? is_sum
                                                                                          : "";
  }
  // Sums of codes would be read as further codes.
  if (input.file().form == TableFile::Form::Wide && column < 2 && !columns[2].type.is_number() &&
      folded(labels[member]).find("total") != std::string::npos) {
    return "is at the edge of the matrix";
  }
  return equals_sum_of_others(table.rows, codes, member) ? is_sum : "";
}

}  // namespace

void check_totals(const Draft& draft) {
  for (const DraftTable& table : draft.tables) {
    const Rows& rows = table.rows;
    if (rows.count == 0) continue;
    const std::vector<Column>& columns = draft.model.tables[table.input->target].columns;
    for (int i = 0; i < std::ssize(columns); ++i) {
      const int plate = data_plate(draft.model, columns[i].type);
      if (plate < 0 || table.patterns.contains(i)) continue;
      for (const std::int64_t row : {rows.count - 1, std::int64_t{0}}) {
        const std::int32_t member = rows.columns[i].codes[row];
        const std::string& label = draft.labels[plate][member];
        const std::string_view sign =
            names_a_total(label) ? find_sign_of_total(draft, table, i, member) : "";
        if (sign.empty()) continue;
        fail_in_file(rows.file, rows.lines.at(row),
                     fmt::format("\"{}\" {}, so it may be a total", label, sign),
                     fmt::format("add --where {} if it is, or give it another name if it is not",
                                 shell_word(table.input->names[i] + "!=" + label)));
      }
    }
  }
}

}  // namespace gtm
