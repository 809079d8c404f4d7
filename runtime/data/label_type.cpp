#include "runtime/data/label_type.hpp"

#include <algorithm>
#include <array>

#include "runtime/data/input.hpp"
#include "runtime/data/memory_table.hpp"
#include "runtime/data/numbers.hpp"
#include "runtime/data/roles.hpp"

namespace gtm {
namespace {

constexpr std::array<std::string_view, 7> label_type_names = {"text", "int", "real",      "bool",
                                                              "date", "day", "arrow_date"};

LabelType type_in_file(const std::vector<std::string>& labels) {
  const auto is_int = [](const std::string& label) {
    return label.empty() || is_of_type(label, LabelType::Int);
  };
  return std::ranges::all_of(labels, is_int) ? LabelType::Int : LabelType::Text;
}

/// Of the labels that came from place `i` among an input's fields.
LabelType type_given(const Input& input, int i, const std::vector<std::string>& labels) {
  const TableFile& file = input.file();
  if (file.has_text() && i + 1 == std::ssize(input.fields)) return LabelType::Text;
  if (!file.memory || input.find_derived_column(input.fields[i]) != nullptr)
    return type_in_file(labels);
  if (input.multiplicity_field >= 0 && input.fields[i] >= 0) return LabelType::Text;
  if (input.fields[i] >= 0) return file.memory->columns[input.fields[i]].type;
  if (i == input.heading_column) return file.memory->heading_type;
  LabelType type = file.memory->columns[input.cell_fields[0]].type;
  for (const int field : input.cell_fields) {
    type = common_type(type, file.memory->columns[field].type);
  }
  return type;
}

}  // namespace

std::string name_of(LabelType type) {
  return std::string(label_type_names.at(static_cast<std::size_t>(type)));
}

LabelType label_type_named(std::string_view name) {
  const auto* found = std::ranges::find(label_type_names, name);
  return found == label_type_names.end() ? LabelType::Text
                                         : static_cast<LabelType>(found - label_type_names.begin());
}

LabelType common_type(LabelType a, LabelType b) {
  if (a == b) return a;
  if (std::min(a, b) >= LabelType::Date) return LabelType::Date;
  const bool are_numbers = std::min(a, b) == LabelType::Int && std::max(a, b) == LabelType::Real;
  return are_numbers ? LabelType::Real : LabelType::Text;
}

bool is_of_type(std::string_view label, LabelType type) {
  // Python refuses to convert far longer ones, and no table holds them as numbers.
  constexpr std::size_t max_digits = 20;
  const std::string_view digits = label.substr(label.starts_with('-') ? 1 : 0);
  switch (type) {
    case LabelType::Text: return true;
    case LabelType::Int:
      return label == "0" || (!digits.empty() && has_only_digits(digits) && digits[0] != '0' &&
                              digits.size() <= max_digits);
    case LabelType::Real: return label.empty() || parse_number(label).has_value();
    case LabelType::Bool:
      return label == "true" || label == "false" || label == "True" || label == "False";
    case LabelType::Date:
    case LabelType::ArrowDate:
      return label.size() >= 10 && has_only_digits(label.substr(0, 4)) && label[4] == '-' &&
             label.find_first_not_of("0123456789-:. ") == std::string_view::npos;
    case LabelType::Day: return label.size() == 10 && is_of_type(label, LabelType::Date);
  }
  return false;
}

LabelTypes find_label_types(const Model& model, std::span<const Input> inputs,
                            const Dataset& data) {
  LabelTypes types;
  const auto add = [&](const std::string& name, LabelType type) {
    std::string& known = types[name];
    known = name_of(known.empty() ? type : common_type(label_type_named(known), type));
  };
  auto attribute = data.attributes.begin();
  for (const Input& input : inputs) {
    if (input.file().form == TableFile::Form::Labels) {
      for (int i = 1; i < std::ssize(input.fields); ++i, ++attribute) {
        add(model.plates[input.target].name + "." + attribute->name,
            type_given(input, i, attribute->values));
      }
      continue;
    }
    const std::vector<Column>& columns = model.tables[input.target].columns;
    for (int i = 0; i < std::ssize(columns); ++i) {
      const int plate = data_plate(model, columns[i].type);
      if (plate >= 0) add(model.plates[plate].name, type_given(input, i, data.labels[plate]));
    }
  }
  return types;
}

}  // namespace gtm
