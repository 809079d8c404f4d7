#include "compiler/model/model.hpp"

#include "compiler/model/statements.hpp"

namespace gtm {

Type Model::level_type(int table, int column) const {
  return {Kind::Level, column * static_cast<int>(tables.size()) + table};
}

std::pair<int, int> Model::table_and_column(Type level) const {
  const auto count = static_cast<int>(tables.size());
  return {level.of % count, level.of / count};
}

std::string Model::name_of(Type type) const {
  switch (type.kind) {
    case Kind::Bool: return "bool";
    case Kind::Int: return "int";
    case Kind::Real: return "real";
    case Kind::Member: return plates[type.of].name;
    case Kind::Row: return "row of " + tables[type.of].name;
    case Kind::Level: {
      const auto [table, column] = table_and_column(type);
      return "value of " + tables[table].columns[column].name;
    }
    case Kind::MemberPair: return "pair of " + plates[type.of].name;
    case Kind::RowPair: return "pair of " + tables[groupings[type.of].table].name;
  }
  return {};
}

Expr pair_guard(const Model& model, const Expr& pair) {
  if (pair.type().kind == Kind::MemberPair) return !less(pair[1], pair[0]);
  const auto& [table, by] = model.groupings[pair.type().of];
  if (by < 0) return less(pair[0], pair[1]);
  const auto& [name, type] = model.tables[table].columns[by];
  return equal(named(Op::Column, by, type, name, {pair[0]}),
               named(Op::Column, by, type, name, {pair[1]})) &&
         less(pair[0], pair[1]);
}

Scope loops_of(const Model& model, const Exprs& indices) {
  Scope scope;
  for (const Expr& index : indices) {
    scope.variables = concat(scope.variables, index.is(Op::Pair) ? index.operands() : Exprs{index});
    if (index.is(Op::Pair)) scope.guard = scope.guard && pair_guard(model, index);
  }
  return scope;
}

Expr rows_counted(const Model& model, int table, const Exprs& keys) {
  Expr total = 0;
  for (const Draw* count : counts_into(model, table))
    total = total + sum(passes_at(*count, keys), 1);
  return total;
}

}  // namespace gtm
