#include "runtime/results/index_columns.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/data/csv.hpp"
#include "runtime/data/roles.hpp"
#include "runtime/results/members_in_use.hpp"

namespace gtm {
namespace {

/// A longer file has no columns of labels, unless it has just a row for each member.
constexpr std::int64_t max_labelled_instances = 100'000;

}  // namespace

std::string unused_name(const std::string& wanted, const std::vector<std::string>& taken) {
  std::string name = wanted;
  for (int number = 2; std::ranges::count(taken, name) > 0; ++number) {
    name = fmt::format("{}_{}", wanted, number);
  }
  return name;
}

std::array<std::int64_t, 2> members_of_pair(std::int64_t pair) {
  auto high = static_cast<std::int64_t>(std::sqrt(2.0 * static_cast<double>(pair)));
  if (member_pair(0, high) > pair) --high;
  return {pair - member_pair(0, high), high};
}

void ValueFields::add_next() {
  fields_.push_back(to_field(database_.label(type_, static_cast<double>(fields_.size()))) + ",");
}

IndexColumns::IndexColumns(const Database& database, Exprs indices,
                           const std::vector<std::string>& reserved,
                           const std::map<int, int>& open_sizes)
    : database_(database), indices_(std::move(indices)), fields_(database.model().plates.size()) {
  for (const Expr& index : indices_) {
    extents_.push_back(extent_in_use(database, index.type(), open_sizes));
  }
  has_labels_ = instances() <= max_labelled_instances ||
                (indices_.size() == 1 && indices_[0].type().kind == Kind::Member);
  for (const Expr& index : indices_) {
    add_columns(index.type(), open_sizes);
    column_ends_.push_back(columns_.size());
  }
  std::vector<std::string> taken = reserved;
  // Labels are named last, so that they change the name of no other column.
  for (const bool is_label : {false, true}) {
    for (Column& column : columns_) {
      if ((column.kind == "label") != is_label) continue;
      column.name = unused_name(column.name, taken);
      taken.push_back(column.name);
    }
  }
}

IndexColumns IndexColumns::first(std::size_t count) const {
  IndexColumns part = *this;
  part.indices_.erase(part.indices_.begin() + static_cast<std::ptrdiff_t>(count),
                      part.indices_.end());
  part.extents_.resize(count);
  part.column_ends_.resize(count);
  part.columns_.resize(count == 0 ? 0 : column_ends_[count - 1]);
  return part;
}

void IndexColumns::add_columns(Type type, const std::map<int, int>& open_sizes) {
  const Model& model = database_.model();
  const auto encode = [&](Type member) {
    if (member.kind != Kind::Member) return;
    std::vector<const Attribute*> labels;
    for (const Attribute& attribute : database_.data().attributes) {
      if (!has_labels_ || attribute.plate != member.of) continue;
      labels.push_back(&attribute);
      columns_.push_back({attribute.name, "label", model.name_of(member) + "." + attribute.name});
    }
    if (!fields_[member.of].text.empty()) return;
    auto& [text, starts] = fields_[member.of];
    const std::int64_t count = extent_in_use(database_, member, open_sizes);
    for (std::int64_t i = 0; i < count; ++i) {
      text += to_field(database_.label(member, static_cast<double>(i))) + ",";
      for (const Attribute* label : labels) text += to_field(label->values[i]) + ",";
      starts.push_back(text.size());
    }
  };
  if (type.kind == Kind::MemberPair || type.kind == Kind::RowPair) {
    const Type half = type.kind == Kind::RowPair ? Type{Kind::Row, model.groupings[type.of].table}
                                                 : Type{Kind::Member, type.of};
    add_columns(half, open_sizes);
    add_columns(half, open_sizes);
  } else if (type.kind == Kind::Row) {
    for (const auto& [name, column_type] : model.tables[type.of].columns) {
      columns_.push_back({name, "row", model.name_of(column_type)});
      encode(column_type);
    }
  } else {
    columns_.push_back({model.name_of(type), is_from_data(model, type) ? "member" : "cluster",
                        model.name_of(type)});
    encode(type);
  }
}

std::int64_t IndexColumns::instances() const {
  std::int64_t count = 1;
  for (const std::int64_t extent : extents_) count *= extent;
  return count;
}

Json IndexColumns::describe() const {
  Json described = Json::array();
  for (const auto& [name, kind, type] : columns_) {
    described.push_back({{"name", name}, {"kind", kind}, {"type", type}});
  }
  return described;
}

std::vector<std::int64_t> IndexColumns::locate(std::int64_t instance) const {
  std::vector<std::int64_t> values(extents_.size());
  for (auto i = std::ssize(values) - 1; i >= 0; instance /= extents_[i--]) {
    values[i] = instance % extents_[i];
  }
  return values;
}

OutputFile IndexColumns::create(RunFolder& folder, const std::string& name,
                                const std::vector<std::string>& others) const {
  OutputFile file = folder.create(name);
  for (const Column& column : columns_) file.write(to_field(column.name) + ",");
  for (const std::string& other : others) file.write(other + ",");
  file.end_row();
  return file;
}

void IndexColumns::write_value(OutputFile& file, Type type, std::int64_t value) const {
  const Model& model = database_.model();
  switch (type.kind) {
    case Kind::Member: {
      const auto& [text, starts] = fields_[type.of];
      return file.write({text.data() + starts[value], starts[value + 1] - starts[value]});
    }
    case Kind::MemberPair:
      for (const std::int64_t member : members_of_pair(value)) {
        write_value(file, {Kind::Member, type.of}, member);
      }
      return;
    case Kind::RowPair:
      for (const Codes& half : database_.halves(type)) {
        write_value(file, {Kind::Row, model.groupings[type.of].table}, half[value]);
      }
      return;
    case Kind::Row:
      for (std::size_t i = 0; i < model.tables[type.of].columns.size(); ++i) {
        const Type column = model.tables[type.of].columns[i].type;
        const Cells& cells = database_.data().tables[type.of].columns[i];
        if (column.is_finite()) {
          write_value(file, column, cells.codes[value]);
        } else {
          file.write_number(cells.numbers[value]);
          file.write(",");
        }
      }
      return;
    default: return file.write(value != 0 ? "true," : "false,");
  }
}

void IndexColumns::write(OutputFile& file, std::int64_t instance) const {
  std::int64_t stride = instances();
  for (std::size_t i = 0; i < indices_.size(); ++i) {
    stride /= extents_[i];
    write_value(file, indices_[i].type(), instance / stride);
    instance %= stride;
  }
}

}  // namespace gtm
