#include "runtime/data/position_ids.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "compiler/model/database.hpp"
#include "compiler/syntax/errors.hpp"
#include "runtime/data/roles.hpp"
#include "runtime/data/spelling.hpp"

namespace gtm {
namespace {

/// A link's end that is both a position and a fitted id could mean either.
void check_links_unambiguous(const Model& model, int plate, const Marks& is_ambiguous,
                             const Dataset& data) {
  for (std::size_t id = 0; id < model.tables.size(); ++id) {
    const Table& table = model.tables[id];
    if (!has_one_node_plate(model, table) || table.columns[0].type.of != plate) continue;
    const Rows& rows = data.tables[id];
    for (std::int64_t row = 0; row < rows.count; ++row) {
      for (const int column : {0, 1}) {
        const std::int32_t member = rows.columns[column].codes[row];
        if (!is_ambiguous[member]) continue;
        fail_in_file(rows.file, rows.lines.at(row),
                     fmt::format("\"{}\" could be a fitted `{}`, or the new one at that position",
                                 data.labels[plate][member], model.plates[plate].name),
                     "give the new members ids of their own, in place of their positions");
      }
    }
  }
}

void renumber_members(const Model& model, int plate, const Codes& numbers, Dataset& data) {
  for (std::size_t id = 0; id < model.tables.size(); ++id) {
    const std::vector<Column>& columns = model.tables[id].columns;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].type != Type{Kind::Member, plate}) continue;
      for (std::int32_t& code : data.tables[id].columns[i].codes) code = numbers[code];
    }
  }
  for (Attribute& attribute : data.attributes) {
    if (attribute.plate != plate) continue;
    std::vector<std::string> values(data.labels[plate].size());
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      values[numbers[i]] = std::move(attribute.values[i]);
    }
    attribute.values = std::move(values);
  }
}

}  // namespace

int find_position_column(const Model& model, const Input& input) {
  const std::vector<Column>& columns = model.tables[input.target].columns;
  const int subject = input.file().form == TableFile::Form::Wide ? 1 - input.heading_column : 0;
  for (int i = 0; i < std::ssize(columns); ++i) {
    const int field = input.fields[i];
    const int plate = data_plate(model, columns[i].type);
    if (field < 0 || plate < 0) continue;
    const bool holds_positions = input.find_derived_column(field) != nullptr
                                     ? input.is_row_number(field)
                                     : i == subject && input.sheet->holds_positions(field);
    if (holds_positions && !closed_plates(model)[plate] &&
        std::ranges::count(columns, columns[i].type, &Column::type) == 1) {
      return i;
    }
  }
  return -1;
}

Marks mark_positions(const Draft& draft, int plate) {
  Marks is_position(draft.labels[plate].size());
  for (int id = 0; id < std::ssize(draft.tables); ++id) {
    const Input* input = draft.tables[id].input;
    if (input == nullptr ||
        std::ranges::count(draft.columns_of(id, plate), input->position_column) == 0) {
      continue;
    }
    const Marks is_named = draft.members_in(id, input->position_column);
    for (std::size_t i = 0; i < is_named.size(); ++i)
      is_position[i] = is_position[i] || is_named[i];
  }
  return is_position;
}

bool append_to_fitted_members(const Model& model, int plate, const Marks& is_position,
                              const std::vector<std::string>& fitted_labels, bool merges_spellings,
                              Dataset& data, std::string& notes) {
  const std::vector<std::string>& labels = data.labels[plate];
  std::unordered_set<std::string> taken_keys;
  for (const std::string& label : fitted_labels) {
    taken_keys.insert(get_label_key(label, merges_spellings));
  }
  const auto mark_collisions = [&](const std::string& prefix) {
    Marks collides(labels.size());
    for (std::size_t i = 0; i < labels.size(); ++i) {
      collides[i] = is_position[i] &&
                    taken_keys.contains(get_label_key(prefix + labels[i], merges_spellings));
    }
    return collides;
  };
  check_links_unambiguous(model, plate, mark_collisions(""), data);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (!is_position[i]) taken_keys.insert(get_label_key(labels[i], merges_spellings));
  }
  std::string prefix;
  while (std::ranges::count(mark_collisions(prefix), true) > 0) prefix += "new-";

  MemberNumbers members(fitted_labels, merges_spellings);
  Codes numbers;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    numbers.push_back(members.number(is_position[i] ? prefix + labels[i] : labels[i]));
  }
  data.labels[plate] = std::move(members).labels();
  renumber_members(model, plate, numbers, data);
  if (prefix.empty()) return false;
  notes += fmt::format(
      "note: the fit has ids like the positions of the new `{}`, so position N is {}N\n",
      model.plates[plate].name, prefix);
  return true;
}

}  // namespace gtm
