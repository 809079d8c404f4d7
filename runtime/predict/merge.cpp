#include "runtime/predict/merge.hpp"

#include <algorithm>

#include "compiler/plan/process_memory.hpp"
#include "runtime/predict/admission.hpp"

namespace gtm {

namespace {

/// A copy that more rows can be added to without copying it again.
Rows with_room(const Rows& rows, std::int64_t more) {
  const std::size_t row_bytes = rows.columns.size() * sizeof(double);
  require_memory(static_cast<double>((rows.count + more) * row_bytes), "adding the new rows");
  Rows copy{rows.count, {}, rows.file, rows.lines};
  for (const auto& [codes, numbers] : rows.columns) {
    Cells& cells = copy.columns.emplace_back();
    codes.empty() ? cells.numbers.reserve(rows.count + more)
                  : cells.codes.reserve(rows.count + more);
    cells.codes.assign(codes.begin(), codes.end());
    cells.numbers.assign(numbers.begin(), numbers.end());
  }
  return copy;
}

}  // namespace

Merged merge(const Model& model, const Dataset& fitted, const Dataset& added,
             const std::vector<bool>& closed) {
  const std::vector<std::int64_t> none(model.tables.size());
  Merged merged{{fitted.labels, {}, fitted.attributes}, {}, none, none, {}};
  for (std::size_t table = 0; table < fitted.tables.size(); ++table) {
    merged.data.tables.push_back(with_room(fitted.tables[table], added.tables[table].count));
  }
  for (int plate = 0; plate < std::ssize(model.plates); ++plate) {
    if (closed[plate] || added.labels[plate].size() == fitted.labels[plate].size()) continue;
    merged.first_new[{Kind::Member, plate}] = std::ssize(fitted.labels[plate]);
    merged.data.labels[plate] = added.labels[plate];
  }
  // Labels of the new data take the place of the run's, plate by plate.
  std::erase_if(merged.data.attributes, [&](const Attribute& old) {
    return std::ranges::count(added.attributes, old.plate, &Attribute::plate) > 0;
  });
  std::ranges::copy(added.attributes, std::back_inserter(merged.data.attributes));
  for (Attribute& attribute : merged.data.attributes) {
    attribute.values.resize(merged.data.labels[attribute.plate].size());
  }
  for (int table = 0; table < std::ssize(model.tables); ++table) {
    const std::vector<Column>& columns = model.tables[table].columns;
    const Rows& from = added.tables[table];
    Rows& into = merged.data.tables[table];
    Admission admission(model, fitted, merged.data, table);
    for (std::int64_t row = 0; row < from.count; ++row) {
      const Admission::Verdict verdict = admission.judge(from, row);
      merged.skipped[table] += verdict == Admission::Verdict::Skip ? 1 : 0;
      if (verdict != Admission::Verdict::Admit) continue;
      ++merged.added[table];
      merged.first_new.emplace(Type{Kind::Row, table}, into.count++);
      into.file = from.file;
      into.lines.append(from.lines.at(row));
      for (std::size_t i = 0; i < columns.size(); ++i) {
        columns[i].type.is_finite()
            ? into.columns[i].codes.push_back(from.columns[i].codes[row])
            : into.columns[i].numbers.push_back(from.columns[i].numbers[row]);
      }
    }
  }
  offer_all_options(model, merged);
  return merged;
}

}  // namespace gtm
