// Labels are held as text. Their type says what a caller gave, and so what it should get back.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace gtm {

struct Dataset;
struct Input;
struct Model;

/// A Date may have a time of day, and a Day has none. An ArrowDate is a Date from an Arrow column,
/// which pandas merges only with another Arrow column.
enum class LabelType : std::uint8_t { Text, Int, Real, Bool, Date, Day, ArrowDate };

/// As run.json spells it: "text", "int" and so on. An unknown name is text.
std::string name_of(LabelType type);
LabelType label_type_named(std::string_view name);

/// Whether a label stands for a value of the type, with nothing lost: `007` is no int.
bool is_of_type(std::string_view label, LabelType type);

/// Names of types, by plate, and for what --labels adds by "PLATE.COLUMN".
using LabelTypes = std::map<std::string, std::string>;

/// The type of a plate that has labels of both types.
LabelType common_type(LabelType a, LabelType b);

/// A table in memory says its types. A file gives ints where every label is one, and otherwise
/// text. So do inputs that disagree.
LabelTypes find_label_types(const Model& model, std::span<const Input> inputs, const Dataset& data);

}  // namespace gtm
