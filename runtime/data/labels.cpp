#include "runtime/data/labels.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/syntax/errors.hpp"
#include "runtime/data/categories.hpp"
#include "runtime/data/memory_table.hpp"
#include "runtime/data/spelling.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

using Strings = std::vector<std::string>;

/// What the plate is called in the other files, and then in the model.
Strings likely_id_names(const Model& model, std::span<const Input> tables, int plate,
                        const std::string& path) {
  Strings names;
  Strings in_model = {model.plates[plate].name};
  for (const Input& table : tables) {
    const std::vector<Column>& columns = model.tables[table.target].columns;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].type != Type{Kind::Member, plate} || table.names[i] == "text") continue;
      // Another file's rows may be in another order.
      if (!table.is_row_number(table.fields[i]) || table.file().path == path) {
        names.push_back(table.names[i]);
      }
      in_model.push_back(columns[i].name);
    }
  }
  names.insert(names.end(), in_model.begin(), in_model.end());
  return names;
}

/// Whether a table takes its words from this column of the same file.
bool is_read_as_text(std::span<const Input> tables, const Input& input, const std::string& name) {
  return std::ranges::any_of(tables, [&](const Input& table) {
    return table.file().has_text() && table.file().path == input.file().path &&
           table.names.back() == name;
  });
}

/// A member with several rows gets each of their values once.
void add_value(std::string& values, const std::string& value) {
  if (value.empty() || ("; " + values + "; ").find("; " + value + "; ") != std::string::npos) {
    return;
  }
  values += values.empty() ? value : "; " + value;
}

/// The values of one column while they are few, as parties are, and titles are not.
class Categories {
 public:
  explicit Categories(bool merges) : merges_(merges) {}

  /// The value, as it was first spelt.
  std::string spelling(std::string value, std::int64_t line) {
    if (value.empty() || seen_.size() > max_categories) return value;
    std::string key = get_label_key(value, merges_);
    const auto found = std::ranges::find(seen_, key, &Seen::key);
    if (found != seen_.end()) return found->value;
    seen_.push_back({std::move(key), value, line});
    return value;
  }

  void check(const std::string& file, const std::string& column, std::int64_t ids) const {
    if (seen_.size() > max_categories || 2 * std::ssize(seen_) > ids) return;
    SpellingCheck spellings;
    for (const auto& [key, value, line] : seen_) {
      if (const auto twin = spellings.twin_of(value)) {
        fail_on_spellings(file, line, column, *twin, value);
      }
    }
  }

 private:
  struct Seen {
    std::string key;
    std::string value;
    std::int64_t line;
  };
  bool merges_;
  std::vector<Seen> seen_;
};

}  // namespace

void match_labels(const Model& model, std::span<const Input> tables, Input& input) {
  const TableFile& file = input.file();
  Header& header = input.header;
  const auto find_id = [&](const std::string& name) {
    return !input.read_header({name}) && header.names.size() > 1;
  };
  if (!file.columns.empty()) {
    if (const auto absent = input.read_header(file.columns)) only_column(input, *absent);
    for (const std::string& name : file.columns) input.fields.push_back(only_column(input, name));
  } else {
    const Strings ids = likely_id_names(model, tables, input.target, file.path);
    const auto id = std::ranges::find_if(ids, find_id);
    if (id == ids.end()) input.read_header({});
    if (header.names.empty()) fail_in_file(file.path, 1, "the file has no header");
    // R and pandas put row numbers in front, in a column with no name.
    const bool is_numbered =
        header.names.size() > 2 && header.names[0].empty() && !header.sample.empty() &&
        (header.sample[0][0] == "0" || header.sample[0][0] == "1" || has_row_numbers(file));
    if (id == ids.end() && is_numbered) {
      fail_in_file(
          file.path, header.line,
          fmt::format("the ids of `{}` could be the row numbers, or a column", file.table),
          fmt::format("name the ids and then the labels, as in --columns {0}=ID,LABEL; for the row "
                      "numbers leave ID empty, as in --columns {0}=,LABEL",
                      file.table));
    }
    input.fields = {id == ids.end() ? 0 : only_column(input, *id)};
    const Input::DerivedColumn* derived_id = input.find_derived_column(input.fields[0]);
    const std::vector<int> id_parts =
        derived_id != nullptr ? derived_id->part_fields : std::vector<int>{};
    for (int i = 0; i < std::ssize(header.names); ++i) {
      const std::string& name = header.names[i];
      if (i != input.fields[0] && std::ranges::count(id_parts, i) == 0 && !name.empty() &&
          !is_read_as_text(tables, input, name)) {
        input.fields.push_back(i);
      }
    }
  }
  for (const int field : input.fields) input.names.push_back(header.names[field]);
}

LabelTable::LabelTable(Input& input, const Reading& reading)
    : input_(&input), merges_spellings_(merges_spellings(reading)) {
  std::vector<MissingValues> missing;
  missing.reserve(input.names.size());
  for (const std::string& name : input.names) {
    missing.emplace_back(reading, input.file().path, Strings{name}, MissingValues::Holds::Notes);
  }
  std::vector<Categories> categories(input.fields.size(), Categories(merges_spellings(reading)));
  for_each_record(input, reading, [&](const Record& record) {
    const auto cell = [&](std::size_t i) {
      const std::string_view text = from_field(trimmed(record.field(input.fields[i])));
      return missing[i].has(text, record.line) ? "" : composed(text);
    };
    ++input.report.file_rows;
    const std::string id = cell(0);
    if (first_id_.empty()) first_id_ = id;
    auto& values = values_[get_key(id)];
    if (!input.keeps(record)) return void(++input.report.filtered);
    if (!values) {
      values.emplace(input.fields.size() - 1);
      ++ids_kept_;
    }
    for (std::size_t i = 1; i < input.fields.size(); ++i) {
      add_value((*values)[i - 1], categories[i].spelling(cell(i), record.line));
    }
  });
  for (std::size_t i = 1; i < categories.size() && reading.spellings.empty(); ++i) {
    categories[i].check(input.file().path, input.names[i], ids_kept_);
  }
  // The documents of a folder may be listed by the names of their files.
  std::vector<std::pair<std::string, std::optional<Strings>>> shorter;
  for (const auto& [id, values] : values_) {
    if (document_id(id) != id) shorter.emplace_back(document_id(id), values);
  }
  values_.insert(shorter.begin(), shorter.end());
}

std::string LabelTable::get_key(std::string_view id) const {
  return get_label_key(id, merges_spellings_);
}

std::vector<bool> LabelTable::describes(const Strings& members) const {
  std::vector<bool> found;
  for (const std::string& member : members) {
    const auto row = values_.find(get_key(member));
    found.push_back(row != values_.end() && row->second);
  }
  return found;
}

std::int64_t LabelTable::unlisted(const Strings& members) const {
  return std::ranges::count_if(
      members, [&](const std::string& member) { return !values_.contains(get_key(member)); });
}

void LabelTable::check_overlap(const Strings& members) const {
  if (members.empty() || unlisted(members) < std::ssize(members)) return;
  const TableFile& file = input_->file();
  const bool has_near_spelling =
      std::ranges::count(members, spelling_key(first_id_), spelling_key) > 0;
  fail_in_file(file.path, input_->header.line,
               fmt::format("column `{}` names no member of `{}`: it starts with \"{}\", "
                           "and the members with \"{}\"",
                           input_->names[0], file.table, first_id_, members[0]),
               has_near_spelling
                   ? "add --spellings merge if these are the same ids"
                   : fmt::format("name the ids and then the labels, with --columns {}=ID,LABEL,...",
                                 file.table));
}

std::vector<Attribute> LabelTable::attributes(const Strings& members) const {
  std::vector<Attribute> attributes;
  for (const std::string& name : std::span(input_->names).subspan(1)) {
    attributes.push_back({input_->target, name, Strings(members.size())});
  }
  for (std::size_t member = 0; member < members.size(); ++member) {
    const auto row = values_.find(get_key(members[member]));
    if (row == values_.end()) continue;
    const std::optional<Strings>& values = row->second;
    for (std::size_t i = 0; values && i < attributes.size(); ++i) {
      attributes[i].values[member] = (*values)[i];
    }
  }
  return attributes;
}

std::vector<Attribute> select_attributes(Input& input, std::vector<Attribute> attributes) {
  if (!input.file().columns.empty()) return attributes;
  const std::vector<int> fields = input.fields;
  input.fields.resize(1);
  input.names.resize(1);
  std::vector<Attribute> selected;
  for (std::size_t i = 0; i < attributes.size(); ++i) {
    Attribute& attribute = attributes[i];
    if (has_name({"title", "name", "label"}, attribute.name) ||
        has_name(input.file().other_columns, attribute.name) ||
        has_shared_categories(attribute.values)) {
      input.fields.push_back(fields[i + 1]);
      input.names.push_back(attribute.name);
      selected.push_back(std::move(attribute));
    } else {
      input.omitted_names.push_back(attribute.name);
    }
  }
  return selected;
}

}  // namespace gtm
