#include "runtime/data/where.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/roles.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

using Form = TableFile::Form;

/// Where a condition's column is in one input.
struct Match {
  Input* input;
  /// -1 if it is no column of the file: the words of a text, or part of a matrix.
  int field = -1;
  bool is_read = false;
  /// The plate whose members it chooses, or -1.
  int plate = -1;
};

std::optional<Match> find_column(const Model& model, Input& input, const std::string& name) {
  const TableFile& file = input.file();
  Match match{&input};
  const std::vector<int> found = input.header.find(name);
  if (!found.empty() && std::ranges::count(input.cell_fields, found[0]) == 0) {
    match.field = only_column(input, name);
  }
  if (file.form == Form::Labels) {
    if (match.field == input.fields[0]) match.plate = input.target;
    return match.field < 0 ? std::nullopt : std::optional(match);
  }
  const std::vector<Column>& columns = model.tables[input.target].columns;
  for (std::size_t i = 0; i < input.fields.size(); ++i) {
    const Column column = i < columns.size() ? columns[i] : Column{"count", int_type};
    const bool is_text = file.has_text() && i + 1 == columns.size();
    if (match.field < 0 ? !has_name({input.names[i], column.name}, name)
                        : match.field != input.fields[i] || is_text) {
      continue;
    }
    const bool is_alone = std::ranges::count(columns, column.type, &Column::type) == 1;
    return Match{&input, is_text ? -1 : input.fields[i], true,
                 is_alone ? data_plate(model, column.type) : -1};
  }
  return match.field < 0 ? std::nullopt : std::optional(match);
}

[[noreturn]] void fail_unknown(const Condition& condition, const std::vector<Input>& inputs) {
  std::vector<std::string> names;
  for (const Input& input : inputs) {
    for (const std::string& name : input.column_names()) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  fail_usage(fmt::format("{}: no file has a column `{}`", condition.shown(), condition.column()),
             printable(suggest(condition.column(), names, "the columns are")) +
                 " (to filter by another file, add it with --labels PLATE=FILE)");
}

void mark_all_but(Marks& marks, const Marks& kept) {
  for (std::size_t i = 0; i < kept.size(); ++i) marks[i] = marks[i] || !kept[i];
}

/// Drops the rows of the members that are marked, by plate. A member that so loses the row which
/// the model looks up goes too.
void drop_members(Draft& draft, std::vector<Marks> left_out) {
  bool has_dropped = false;
  for (bool is_settled = false; !is_settled;) {
    for (int id = 0; id < std::ssize(draft.tables); ++id) {
      DraftTable& table = draft.tables[id];
      if (table.lost_keys.empty()) continue;
      const int key = draft.model.tables[id].key[0];
      const Marks has_row = draft.members_in(id, key);
      for (const std::int32_t member : std::exchange(table.lost_keys, {})) {
        if (!has_row[member]) left_out[draft.model.tables[id].columns[key].type.of][member] = true;
      }
      has_dropped = true;
    }
    is_settled = true;
    for (int plate = 0; plate < std::ssize(left_out); ++plate) {
      if (std::ranges::count(left_out[plate], true) == 0) continue;
      for (int id = 0; id < std::ssize(draft.tables); ++id) {
        DraftTable& table = draft.tables[id];
        if (table.input == nullptr) continue;
        table.input->report.carried_over +=
            draft.drop_rows(id, draft.columns_of(id, plate), left_out[plate]);
        is_settled = is_settled && table.lost_keys.empty();
      }
      left_out[plate].assign(left_out[plate].size(), false);
      has_dropped = true;
    }
  }
  if (has_dropped) draft.renumber();
}

}  // namespace

Where::Where(const Model& model, const Reading& reading, std::vector<Input>& inputs)
    : model_(model), reading_(reading), conditions_(reading.where.begin(), reading.where.end()) {
  for (Condition& condition : conditions_) bind(condition, inputs);
}

void Where::bind(Condition& condition, std::vector<Input>& inputs) {
  const std::string& name = condition.column();
  std::vector<Match> matches;
  for (Input& input : inputs) {
    const std::string prefix = input.file().table + ".";
    std::optional<Match> match = find_column(model_, input, name);
    if (!match && name.starts_with(prefix)) {
      match = find_column(model_, input, name.substr(prefix.size()));
    }
    if (match) matches.push_back(*match);
  }
  if (matches.empty()) fail_unknown(condition, inputs);
  for (const auto& [input, field, is_read, plate] : matches) {
    const TableFile& file = input->file();
    const TableFile& first = matches[0].input->file();
    if (file.path != first.path && (plate < 0 || plate != matches[0].plate)) {
      fail_usage(fmt::format("{}: both {} and {} have a column `{}`", condition.shown(),
                             printable(first.path), printable(file.path), name),
                 fmt::format("write `{0}.{2}` or `{1}.{2}`", first.table, file.table, name));
    }
    const auto subject = [&] {
      return Condition::Subject{
          file.path,
          CellReader(model_, real_type, nullptr, file.path, name, input->header.separator),
          MissingValues(reading_, file.path, {name}, MissingValues::Holds::Notes)};
    };
    if (plate >= 0) of_members_.push_back({&condition, plate, subject()});
    if (field >= 0) {
      input->filters.push_back({&condition, field, subject()});
      input->chooses_subjects = input->chooses_subjects || (!is_read && plate < 0);
    } else if (plate < 0) {
      fail_usage(fmt::format("{}: `{}` is no column of the matrix {}", condition.shown(), name,
                             printable(file.path)),
                 "to leave out some cells, use --missing; to choose ids, use --labels");
    }
  }
}

void Where::carry_over(Draft& draft, const std::vector<LabelTable>& labels) {
  std::vector<Marks> left_out;
  left_out.reserve(draft.labels.size());
  for (const auto& members : draft.labels) left_out.emplace_back(members.size());
  for (auto& [condition, plate, subject] : of_members_) {
    Marks kept;
    for (const std::string& label : draft.labels[plate]) {
      kept.push_back(condition->holds(subject, label, 0));
    }
    mark_all_but(left_out[plate], kept);
  }
  for (const Condition& condition : conditions_) condition.check_matched();
  for (const LabelTable& table : labels) {
    const int plate = table.input().target;
    if (table.input().chooses_subjects) {
      mark_all_but(left_out[plate], table.describes(draft.labels[plate]));
    }
  }
  for (int id = 0; id < std::ssize(draft.tables); ++id) {
    const Input* input = draft.tables[id].input;
    if (input == nullptr || !input->chooses_subjects) continue;
    const Table& table = model_.tables[id];
    // The other columns of a matrix describe its rows.
    const int subject =
        input->file().form == Form::Wide ? 1 - input->heading_column : subject_column(table);
    const int plate = data_plate(model_, table.columns[subject].type);
    if (plate < 0 || draft.tables[id].patterns.contains(subject)) continue;
    Marks is_named(draft.labels[plate].size());
    for (const int column : draft.columns_of(id, plate)) {
      const Marks found = draft.members_in(id, column);
      for (std::size_t i = 0; i < found.size(); ++i) is_named[i] = is_named[i] || found[i];
    }
    mark_all_but(left_out[plate], is_named);
  }
  drop_members(draft, std::move(left_out));
}

}  // namespace gtm
