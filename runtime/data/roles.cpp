#include "runtime/data/roles.hpp"

#include <algorithm>

#include "compiler/model/table_uses.hpp"

namespace gtm {

int data_plate(const Model& model, Type type) {
  return type.kind == Kind::Member && model.plates[type.of].members == Plate::Members::FromData
             ? type.of
             : -1;
}

bool is_cluster(const Model& model, Type type) {
  return (type.kind == Kind::Member || type.kind == Kind::MemberPair) &&
         model.plates[type.of].members != Plate::Members::FromData;
}

std::vector<bool> vocabularies(const Model& model) {
  std::vector<bool> found(model.plates.size());
  for (const Draw& draw : model.draws) {
    for (const Expr& value : draw.values) {
      if (value.type().kind == Kind::Member) found[value.type().of] = true;
    }
  }
  return found;
}

std::vector<bool> closed_plates(const Model& model) {
  std::vector<bool> closed = vocabularies(model);
  for (int id = 0; id < std::ssize(model.tables); ++id) {
    const Table& table = model.tables[id];
    if (draws_for_rows(model, id) && table.columns.size() > 1 &&
        table.columns[0].type.kind == Kind::Member) {
      closed[table.columns[0].type.of] = false;
    }
  }
  return closed;
}

int subject_column(const Table& table) { return table.key.size() == 1 ? table.key[0] : 0; }

bool is_id_column(const Model& model, const Table& table, int column) {
  const Type type = table.columns[column].type;
  if (!is_from_data(model, type)) return false;
  if (!table.key.empty()) return std::ranges::count(table.key, column) > 0;
  return column == 0 && type != table.columns.back().type;
}

bool holds_words(const Model& model, const Table& table) {
  const int plate = table.columns.size() > 1 ? data_plate(model, table.columns.back().type) : -1;
  return plate >= 0 && table.key.empty() && table.columns[0].type.kind == Kind::Member &&
         closed_plates(model)[plate];
}

bool has_one_node_plate(const Model& model, const Table& table) {
  return table.columns.size() > 1 && table.columns[0].type == table.columns[1].type &&
         is_from_data(model, table.columns[0].type);
}

bool is_read_as_set(const Model& model, int table) {
  const auto loops_over_rows = [&](const auto& statement) {
    return loops_over(statement.scope, {Kind::Row, table});
  };
  return (is_observed_through_has(model, table) || rows_shape_model(model, table)) &&
         std::ranges::none_of(model.draws, loops_over_rows) && !gives_values(model, table) &&
         lookup_column(model, table) < 0;
}

bool observes_words(const Model& model, int table) {
  return holds_words(model, model.tables[table]) && draws_for_rows(model, table);
}

int lookup_column(const Model& model, int table) {
  const Table& declared = model.tables[table];
  const auto looks_up = [&](const Requirement& requirement) {
    return mentions(requirement.condition,
                    [&](const Expr& e) { return e.is(Op::Lookup) && e.id() == table; });
  };
  const bool has_id =
      declared.key.size() == 1 && is_from_data(model, declared.columns[declared.key[0]].type);
  return has_id && std::ranges::any_of(model.requirements, looks_up) ? declared.key[0] : -1;
}

}  // namespace gtm
