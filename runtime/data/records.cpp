// The rows of an input as the options shape them, before any is given a meaning.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "runtime/data/input.hpp"
#include "runtime/data/spelling.hpp"
#include "runtime/data/unicode.hpp"

namespace gtm {
namespace {

using Strings = std::vector<std::string>;

constexpr std::string_view row_number_name = "@row";

/// The names that `+` joins, or `name` alone.
Strings split_composite(const std::string& name) {
  Strings parts;
  for (std::size_t start = 0, end = 0; start <= name.size(); start = end + 1) {
    end = std::min(name.find('+', start), name.size());
    parts.emplace_back(trimmed(std::string_view(name).substr(start, end - start)));
  }
  return parts.size() == 1 || std::ranges::count(parts, "") > 0 ? Strings{name} : parts;
}

/// Computes the cells of one derived column.
class ColumnDeriver {
 public:
  ColumnDeriver(const Input& input, const Reading& reading, int field)
      : part_fields_(input.find_derived_column(field)->part_fields),
        is_text_(input.file().has_text() && field == input.fields.back()),
        text_separator_(input.options.split.empty() ? "\n" : input.options.split),
        merges_spellings_(merges_spellings(reading)) {
    for (const int part : part_fields_) {
      missing_.emplace_back(reading, input.file().path, Strings{input.header.names[part]},
                            is_text_ ? MissingValues::Holds::Labels : MissingValues::Holds::Ids,
                            !input.file().memory);
    }
  }

  std::string_view derive_cell(const Record& record, std::int64_t row_number) {
    cell_ = part_fields_.empty() ? fmt::format_int(row_number).c_str() : "";
    for (std::size_t i = 0; i < part_fields_.size(); ++i) {
      const std::string_view part = trimmed(record.field(part_fields_[i]));
      if (missing_[i].has(part, record.line)) {
        if (is_text_) continue;
        return {};
      }
      if (!cell_.empty()) cell_ += is_text_ ? text_separator_ : "+";
      is_text_ ? void(cell_ += part) : append_id_part(part);
    }
    return cell_;
  }

 private:
  /// Escaping keeps `a+b` and `c` apart from `a` and `b+c`.
  void append_id_part(std::string_view part) {
    for (const char character : merges_spellings_ ? without_zero_decimals(part) : part) {
      if (character == '+' || character == '\\') cell_ += '\\';
      cell_ += character;
    }
  }

  std::vector<int> part_fields_;
  bool is_text_;
  std::string text_separator_;
  bool merges_spellings_;
  std::vector<MissingValues> missing_;
  std::string cell_;
};

}  // namespace

std::optional<std::string> Input::read_header(const Strings& column_names) {
  Strings stored_names = column_names;
  std::erase(stored_names, row_number_name);
  Strings part_names;
  for (const std::string& name : stored_names) {
    std::ranges::move(split_composite(name), std::back_inserter(part_names));
  }
  const auto is_absent = [&](const std::string& name) { return header.find(name).empty(); };
  derived_columns.clear();
  header = sheet->header(part_names);
  // A column may have `+` in its own name.
  if (part_names != stored_names && std::ranges::any_of(part_names, is_absent)) {
    header = sheet->header(stored_names);
  }
  const auto skipped_count =
      std::min<std::int64_t>(file().skipped_row_count.value_or(0), std::ssize(header.sample));
  header.sample.erase(header.sample.begin(), header.sample.begin() + skipped_count);
  header.sample_lines.erase(header.sample_lines.begin(),
                            header.sample_lines.begin() + skipped_count);
  for (const std::string& name : column_names) {
    if (!is_absent(name) || add_derived_column(name)) continue;
    const Strings parts = split_composite(name);
    const auto absent = std::ranges::find_if(parts, is_absent);
    return absent != parts.end() ? *absent : name;
  }
  return std::nullopt;
}

bool Input::add_derived_column(const std::string& name) {
  if (header.names.empty() || !header.find(name).empty()) return false;
  DerivedColumn column;
  for (const std::string& part : name == row_number_name ? Strings{} : split_composite(name)) {
    if (header.find(part).empty()) return false;
    column.part_fields.push_back(only_column(*this, part));
  }
  derived_columns.push_back(std::move(column));
  header.names.push_back(name);
  return true;
}

const Input::DerivedColumn* Input::find_derived_column(int field) const {
  const std::int64_t index = field - (std::ssize(header.names) - std::ssize(derived_columns));
  return index < 0 ? nullptr : &derived_columns[index];
}

bool Input::is_row_number(int field) const {
  const DerivedColumn* column = find_derived_column(field);
  return column != nullptr && column->part_fields.empty();
}

void bind_recoders(const Model& model, Recoding& recoding, Input& input) {
  const TableFile& file = input.file();
  std::vector<Strings> field_names;
  field_names.reserve(input.header.names.size());
  for (const std::string& name : input.header.names) field_names.push_back({name});
  for (const int field : input.cell_fields) field_names[field].clear();
  for (int i = 0; i < std::ssize(input.fields) && file.form != TableFile::Form::Labels; ++i) {
    const std::vector<Column>& columns = model.tables[input.target].columns;
    Strings names = {input.names[i]};
    if (i < std::ssize(columns)) names.push_back(columns[i].name);
    if (i < std::ssize(file.other_columns)) names.push_back(file.other_columns[i]);
    if (input.fields[i] < 0) {
      (i == input.heading_column ? input.heading_recoder : input.cell_recoder) =
          recoding.bind_column(file.table, names);
    } else if (file.has_text() && i + 1 == std::ssize(columns)) {
      input.word_recoder = recoding.bind_words(file.table, names);
      field_names[input.fields[i]].clear();
    } else {
      std::ranges::move(names, std::back_inserter(field_names[input.fields[i]]));
    }
  }
  for (int field = 0; field < std::ssize(field_names); ++field) {
    if (field_names[field].empty()) continue;
    Recoder recoder = recoding.bind_column(file.table, field_names[field]);
    if (!recoder.is_empty()) input.field_recoders.emplace(field, std::move(recoder));
  }
}

void for_each_record(Input& input, const Reading& reading, const Sheet::Visit& visit) {
  const int skipped_count = input.file().skipped_row_count.value_or(0);
  if (input.derived_columns.empty() && input.field_recoders.empty() && skipped_count == 0) {
    return input.sheet->for_each_row(input.header, visit);
  }
  Header stored_header = input.header;
  const int stored_count =
      static_cast<int>(input.header.names.size() - input.derived_columns.size());
  stored_header.names.resize(stored_count);
  std::vector<ColumnDeriver> derivers;
  for (int field = stored_count; field < std::ssize(input.header.names); ++field) {
    derivers.emplace_back(input, reading, field);
  }
  std::vector<std::string_view> fields(input.header.names.size());
  std::int64_t row_count = 0;
  std::int64_t last_line = -1;
  input.sheet->for_each_row(stored_header, [&](const Record& record) {
    // An array in a line of JSON gives several records, and a table in memory has no blank rows.
    if (std::exchange(last_line, record.line) != record.line || record.line == 0) ++row_count;
    if (row_count <= skipped_count) return;
    const std::int64_t row_number = (input.file().memory ? record.line : row_count) - skipped_count;
    auto recoder = input.field_recoders.begin();
    for (int field = 0; field < std::ssize(fields); ++field) {
      fields[field] = field < stored_count ? record.field(field)
                                           : derivers[field - stored_count].derive_cell(
                                                 {record.line, fields}, row_number);
      if (recoder != input.field_recoders.end() && recoder->first == field) {
        fields[field] = (recoder++)->second.recode(fields[field]);
      }
    }
    visit({record.line, fields});
  });
}

}  // namespace gtm
