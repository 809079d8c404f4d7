#include "runtime/simulate/design.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "compiler/model/table_uses.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

/// A keyed table has a row for every key, so that lookups find one, but `given` leaves half to be
/// inferred. Labels, authors and the words of a pair come two to a member.
std::int64_t usual_rows(const Model& model, const Dataset& data, int id, double keys) {
  const Table& table = model.tables[id];
  const bool gives = gives_values(model, id);
  if (!table.key.empty()) {
    return static_cast<std::int64_t>(std::min(gives ? std::ceil(keys / 2) : keys, 1e6));
  }
  const bool is_paired = std::ranges::any_of(model.draws, [&](const Draw& draw) {
    return std::ranges::count(draw.scope.variables, Type{Kind::Row, id}, &Expr::type) > 1;
  });
  const Type first = table.columns[0].type;
  if (first.kind != Kind::Member || (draws_for_rows(model, id) && !is_paired)) return default_rows;
  return gives ? (members_of(model, data, first) + 1) / 2 : 2 * members_of(model, data, first);
}

/// Whether a value is a column outside the key, of a row that these loops name.
bool is_own_column(const Model& model, const Expr& value, const Exprs& loops) {
  if (!value.is(Op::Column)) return false;
  const Expr& row = value[0];
  const bool is_own =
      loops.size() == 1 && (row == loops[0] || (row.is(Op::Lookup) && row.operands() == loops) ||
                            (loops[0].is(Op::Pair) && contains(loops[0].operands(), row)));
  return is_own && std::ranges::count(model.tables[row.type().of].key, value.id()) == 0;
}

/// The rows of a table that is observed through `has` are made last, so nothing else can read them.
void require_no_other_reader(const Model& model, const Draw& draw, int table) {
  if (!rows_shape_model(model, table)) return;
  fail(draw.span,
       fmt::format(
           "`gtm simulate` cannot draw the rows of `{}`, since the model also reads them elsewhere",
           model.tables[table].name));
}

Rows make_rows(const Model& model, const Dataset& data, int id, const std::vector<bool>& observed,
               std::optional<int> wanted, Random& random) {
  const Table& table = model.tables[id];
  if (is_observed_through_has(model, id)) {
    if (wanted) {
      fail_usage(fmt::format("--size {}={}: the model draws how many rows this table has",
                             table.name, *wanted),
                 "give the sizes of its plates");
    }
    return {0, std::vector<Cells>(table.columns.size()), table.name, Lines()};
  }
  const auto extent = [&](int column) {
    return members_of(model, data, table.columns[column].type);
  };
  for (int column = 0; column < std::ssize(table.columns); ++column) {
    if (observed[column] || table.columns[column].type.is_finite()) continue;
    fail(table.span,
         fmt::format("the model does not say where the numbers in `{}` come from",
                     table.columns[column].name),
         fmt::format("give the columns that are not observed with --data {}=FILE", table.name));
  }
  double keys = 1;
  for (const int column : table.key) keys *= static_cast<double>(extent(column));
  const std::int64_t count = wanted ? *wanted : usual_rows(model, data, id, keys);
  if (!table.key.empty() && static_cast<double>(count) > keys) {
    fail_usage(fmt::format("--size {}={}: the table has only {} keys", table.name, count, keys));
  }
  Rows rows{count, std::vector<Cells>(table.columns.size()), table.name, Lines(count)};
  std::vector<std::int64_t> key =
      table.key.empty()
          ? std::vector<std::int64_t>{}
          : distinct_numbers(count, static_cast<std::int64_t>(std::min(keys, 0x1p53)), random);
  for (const int column : std::vector(table.key.rbegin(), table.key.rend())) {
    for (std::int64_t& rest : key) {
      rows.columns[column].codes.push_back(
          static_cast<std::int32_t>(std::exchange(rest, rest / extent(column)) % extent(column)));
    }
  }
  for (int column = 0; column < std::ssize(table.columns); ++column) {
    std::vector<std::int32_t>& codes = rows.columns[column].codes;
    for (std::int64_t row = std::ssize(codes); !observed[column] && row < count; ++row) {
      codes.push_back(static_cast<std::int32_t>(column == 0 ? row * extent(column) / count
                                                            : random.below(extent(column))));
    }
  }
  return rows;
}

}  // namespace

std::int64_t members_of(const Model& model, const Dataset& data, Type type) {
  if (type == bool_type) return 2;
  return model.plates[type.of].is_fixed() ? model.plates[type.of].fixed_size
                                          : std::ssize(data.labels[type.of]);
}

std::vector<std::int64_t> distinct_numbers(std::int64_t count, std::int64_t limit, Random& random) {
  std::set<std::int64_t> chosen;
  for (std::int64_t top = limit - count; top < limit; ++top) {
    if (!chosen.insert(random.below(top + 1)).second) chosen.insert(top);
  }
  return {chosen.begin(), chosen.end()};
}

std::optional<Expr> row_drawn_by(const Draw& draw) {
  const Exprs asked = observed_has(draw);
  if (asked.empty() || draw.values.size() > 1) return std::nullopt;
  const Expr& has = asked[0];
  const bool is_plain = draw.values[0] == has;
  // In either order, as for edges that have no direction. Two plain loops would ask of each twice.
  const auto is_pair = [](const Expr& axis) { return axis.is(Op::Pair); };
  const bool is_either = std::ranges::any_of(draw.axes, is_pair) && draw.values[0].is(Op::Or) &&
                         draw.values[0].operands() == asked && asked.size() == 2 &&
                         asked[1].id() == has.id() &&
                         sorted(asked[1].operands()) == sorted(has.operands());
  const bool names_row = has.operands().size() == pattern_of_row(has).size() &&
                         sorted(free_variables(has)) == sorted(draw.scope.variables);
  return (is_plain || is_either) && names_row ? std::optional(has) : std::nullopt;
}

std::vector<std::vector<bool>> observed_columns(const Model& model) {
  std::vector<std::vector<bool>> observed;
  observed.reserve(model.tables.size());
  for (const Table& table : model.tables) observed.emplace_back(table.columns.size());
  for (const Given& given : model.givens) {
    if (!is_own_column(model, given.value, given.scope.variables) ||
        !is_data_only(given.scope.guard)) {
      fail(given.span, "`gtm simulate` draws every latent variable, so it cannot hold this one",
           "it can fill a column that `given` reads, if that is outside the key");
    }
    observed[given.value[0].type().of][given.value.id()] = true;
  }
  for (const Draw& draw : model.draws) {
    if (const std::optional<Expr> row = row_drawn_by(draw)) {
      require_no_other_reader(model, draw, row->id());
      observed[row->id()].assign(observed[row->id()].size(), true);
      continue;
    }
    for (const Expr& value : draw.of == Draw::Of::Observation ? draw.values : Exprs{}) {
      if (!is_own_column(model, value, draw.axes)) {
        fail(draw.span, "`gtm simulate` cannot make data that give this observation",
             "it needs each observation to be a plain column, outside the key, in one loop over "
             "its rows; or `has` of a whole row, in loops over its members");
      }
      observed[value[0].type().of][value.id()] = true;
    }
  }
  return observed;
}

Dataset design(const Model& model, Dataset data, const std::vector<bool>& is_given,
               const std::map<std::string, int>& sizes, Random& random) {
  const auto size_of = [&](const std::string& name) {
    return sizes.contains(name) ? std::optional(sizes.at(name)) : std::nullopt;
  };
  for (std::size_t plate = 0; plate < model.plates.size(); ++plate) {
    std::vector<std::string>& labels = data.labels[plate];
    if (model.plates[plate].members != Plate::Members::FromData || !labels.empty()) continue;
    const std::string& name = model.plates[plate].name;
    for (int member = 1; member <= size_of(name).value_or(default_members); ++member) {
      labels.push_back(name + std::to_string(member));
    }
  }
  const std::vector<std::vector<bool>> observed = observed_columns(model);
  for (std::size_t id = 0; id < model.tables.size(); ++id) {
    const Table& table = model.tables[id];
    Rows& rows = data.tables[id];
    if (!is_given[id]) {
      rows =
          make_rows(model, data, static_cast<int>(id), observed[id], size_of(table.name), random);
    }
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      if (!observed[id][column]) continue;
      if (is_given[id]) {
        rows.columns.insert(rows.columns.begin() + static_cast<std::ptrdiff_t>(column), Cells{});
      }
      table.columns[column].type.is_finite() ? rows.columns[column].codes.resize(rows.count)
                                             : rows.columns[column].numbers.resize(rows.count);
    }
  }
  return data;
}

}  // namespace gtm
