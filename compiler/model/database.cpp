#include "compiler/model/database.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/model/evaluate.hpp"
#include "compiler/model/origins.hpp"
#include "compiler/model/relation.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

/// A vector load may run past the last value of a table.
constexpr std::size_t spare_values = 16;

Order order_rows(const Rows& rows, int by, std::int64_t group_count) {
  const auto count = static_cast<std::int32_t>(rows.count);
  const auto group_of = [&rows, by](std::int32_t row) {
    return by < 0 ? 0 : rows.columns[by].codes[row];
  };
  Codes sizes(group_count);
  for (std::int32_t row = 0; row < count; ++row) ++sizes[group_of(row)];

  const auto neighbours = [=](int step) {
    return [=](Codes& neighbour) {
      Codes latest(group_count, -1);
      for (std::int32_t row = step > 0 ? 0 : count - 1; row >= 0 && row < count; row += step) {
        const std::int32_t met = std::exchange(latest[group_of(row)], row);
        neighbour[row] = met < 0 ? row : met;
      }
    };
  };
  const auto ranks = [=](Codes& rank) {
    Codes met(group_count);
    for (std::int32_t row = 0; row < count; ++row) rank[row] = met[group_of(row)]++;
  };
  const auto pair_bases = [=](std::vector<std::int64_t>& base) {
    Codes met(group_count);
    std::int64_t pairs = 0;
    for (std::int32_t row = 0; row < count; ++row) {
      const std::int32_t so_far = ++met[group_of(row)];
      base[row] = pairs - so_far;
      pairs += sizes[group_of(row)] - so_far;
    }
  };
  const auto size = static_cast<std::size_t>(count);
  Order order{{size, neighbours(1)}, {size, neighbours(-1)}, {size, ranks}, {size, pair_bases}};
  for (const std::int64_t group : sizes) {
    order.pair_count += group * (group - 1) / 2;
    order.largest_group = std::max(order.largest_group, group);
  }
  return order;
}

[[noreturn]] void fail_too_many(const Declared& what, std::string_view noun, double count) {
  fail(what.span, fmt::format("`{}` would have {:.3g} {} with these data", what.name, count, noun),
       "the limit is " + counted(max_extent, "instance"));
}

}  // namespace

Database::Database(const Model& model, Dataset data, std::map<Type, std::int64_t> first_new)
    : model_(&model),
      data_(std::move(data)),
      first_new_(std::move(first_new)),
      tabulated_(model.origins.size()) {
  for (const auto& [table, by] : model.groupings) {
    const bool one_group = by < 0 || data_.tables[table].count == 0;
    const std::int64_t groups = one_group ? 1 : extent(model.tables[table].columns[by].type);
    orders_.push_back(order_rows(data_.tables[table], by, groups));
  }
}

void Database::fill(int table, int column, std::int64_t row, double value) {
  Cells& cells = data_.tables[table].columns[column];
  if (cells.codes.empty()) {
    cells.numbers[row] = value;
  } else {
    cells.codes[row] = static_cast<std::int32_t>(value);
  }
}

std::int64_t Database::extent(Type type) const {
  if (model_->is_open(type)) throw InternalError("an open plate has no fixed extent");
  switch (type.kind) {
    case Kind::Bool: return 2;
    case Kind::Member: {
      const Plate& plate = model_->plates[type.of];
      return plate.is_fixed() ? plate.fixed_size : std::ssize(data_.labels[type.of]);
    }
    case Kind::Row: return data_.tables[type.of].count;
    case Kind::MemberPair: return member_pair(0, extent({Kind::Member, type.of}));
    case Kind::Level: return std::ssize(levels(type).values);
    case Kind::RowPair: return orders_[type.of].pair_count;
    default: throw InternalError("numbers have no extent");
  }
}

std::int64_t Database::instances(const Indexed& indexed) const {
  double count = 1;
  for (const Expr& index : indexed.indices) count *= static_cast<double>(extent(index.type()));
  if (count > max_extent) fail_too_many(indexed, "instances", count);
  return static_cast<std::int64_t>(count);
}

std::vector<std::int64_t> Database::locate(const Exprs& indices, std::int64_t instance) const {
  std::vector<std::int64_t> values(indices.size());
  for (auto i = std::ssize(indices) - 1; i >= 0; --i) {
    const std::int64_t size = extent(indices[i].type());
    values[i] = instance % size;
    instance /= size;
  }
  return values;
}

std::string Database::label(Type type, double value) const {
  if (type.kind == Kind::Bool) return value != 0 ? "true" : "false";
  if (type.is_number()) return fmt::format("{}", value);
  const auto code = static_cast<std::size_t>(value);
  const bool has_text =
      type.kind == Kind::Member && model_->plates[type.of].members == Plate::Members::FromData;
  return has_text ? data_.labels[type.of].at(code) : std::to_string(code + 1);
}

template <class Key, class Value, class Build>
const Value& Database::cached(std::map<Key, Value>& cache, const Key& key, Build build) const {
  const std::scoped_lock lock(mutex_);
  const auto found = cache.find(key);
  return found != cache.end() ? found->second : cache.emplace(key, build()).first->second;
}

const Codes& Database::rows_by_key(int table) const {
  return cached(rows_by_key_, table, [&] {
    const Table& declared = model_->tables[table];
    const Rows& rows = data_.tables[table];
    const auto extent_of = [&](int column) { return extent(declared.columns[column].type); };
    double positions = 1;
    for (const int column : declared.key) positions *= static_cast<double>(extent_of(column));
    if (positions > max_extent) fail_too_many(declared, "possible keys to look up", positions);
    Codes found(static_cast<std::size_t>(positions), -1);
    for (std::int32_t row = 0; row < rows.count; ++row) {
      std::int64_t position = 0;
      for (const int column : declared.key) {
        position = position * extent_of(column) + rows.columns[column].codes[row];
      }
      found[position] = row;
    }
    return found;
  });
}

const Index& Database::index(const Expr& key) const {
  const Expr written = free_variables(key).at(0);
  const Expr entry = variable(Role::Loop, 0, written.type(), written.name());
  const Expr shared_key = substitute(key, {{written, entry}});
  return cached(indexes_, shared_key, [&] {
    if (shared_key.is(Op::Column) && shared_key[0] == entry) {
      return index_by(data_.tables[entry.type().of].columns[key.id()].codes, extent(key.type()));
    }
    Evaluator evaluate(*this);
    Codes keys(extent(entry.type()));
    for (std::int32_t i = 0; i < std::ssize(keys); ++i) {
      evaluate.bind(entry, i);
      // A row that a condition shields from a failed lookup is filed anywhere; the guard skips it.
      keys[i] = std::max(0, static_cast<std::int32_t>(evaluate(shared_key)));
    }
    return index_by(keys, extent(key.type()));
  });
}

const std::int32_t* Database::in_order_of(const Index& index, const Codes& column) const {
  if (std::ranges::is_sorted(index.entries)) return column.data();
  return cached(reordered_, std::pair(&index, &column),
                [&] {
                  Codes cells = index.entries;
                  for (std::int32_t& cell : cells) cell = column[cell];
                  return cells;
                })
      .data();
}

const Codes& Database::as_codes(const std::vector<double>& column) const {
  return cached(converted_, &column, [&] {
    Codes cells(column.size());
    std::ranges::transform(column, cells.begin(),
                           [](double x) { return static_cast<std::int32_t>(x); });
    return cells;
  });
}

const std::array<Codes, 2>& Database::halves(Type pair) const {
  return cached(halves_, pair, [&] {
    std::array<Codes, 2> result;
    const auto add = [&](std::int32_t low, std::int32_t high) {
      result[0].push_back(low);
      result[1].push_back(high);
    };
    if (pair.kind == Kind::MemberPair) {
      for (std::int32_t high = 0; high < extent({Kind::Member, pair.of}); ++high) {
        for (std::int32_t low = 0; low <= high; ++low) add(low, high);
      }
      return result;
    }
    const Codes& next = orders_[pair.of].next;
    for (std::int32_t x = 0; x < std::ssize(next); ++x) {
      for (std::int32_t y = x; next[y] != y; y = next[y]) add(x, next[y]);
    }
    return result;
  });
}

const Levels& Database::levels(Type level) const {
  return cached(levels_, level, [&] {
    const auto [table, column] = model_->table_and_column(level);
    const std::vector<double>& numbers = data_.tables[table].columns[column].numbers;
    const std::set<double> distinct(numbers.begin(), numbers.end());
    Levels result{{distinct.begin(), distinct.end()}, Codes(numbers.size())};
    std::ranges::transform(numbers, result.of_rows.begin(), [&](double number) {
      return static_cast<std::int32_t>(std::ranges::lower_bound(result.values, number) -
                                       result.values.begin());
    });
    return result;
  });
}

const Relation& Database::relation(const Expr& has) const {
  return *cached(relations_, std::pair(has.id(), has.slot()),
                 [&] { return std::make_shared<const Relation>(*this, has); });
}

Expr Database::tabulate(const Expr& formula, const Exprs& variables) const {
  const int id = cached(table_numbers_, concat({formula}, variables), [&] {
    std::vector<double> values;
    Evaluator evaluate(*this);
    evaluate.for_each(variables, [&] { values.push_back(evaluate(formula)); });

    values.resize(values.size() + spare_values);
    tabulated_.push_back(std::move(values));
    return static_cast<int>(tabulated_.size()) - 1;
  });
  return named(Op::Tabulated, id, formula.type(), fmt::format("sum{}", id + 1), variables);
}

std::span<const double> Database::tabulated(const Expr& node) const {
  const std::scoped_lock lock(mutex_);
  std::vector<double>& values = tabulated_[node.id()];
  if (values.empty()) {
    values = compute_origin_values(*this, model_->origins.at(node.id()));
    values.resize(values.size() + spare_values);
  }
  return std::span(values).first(values.size() - spare_values);
}

const Codes& Database::given(int latent) const {
  return cached(givens_, latent, [&] {
    const Latent& declared = model_->latents[latent];
    Codes values(instances(declared), -1);
    Evaluator evaluate(*this);
    for (const Given& given : model_->givens) {
      if (given.latent.id() != latent) continue;
      evaluate.for_each(given.scope, [&] {
        std::int32_t& held = values[evaluate.position(given.latent.operands())];
        const auto value = static_cast<std::int32_t>(evaluate(given.value));
        if (held >= 0 && held != value) {
          std::vector<std::string> instance;
          for (const Expr& index : given.latent.operands()) {
            instance.push_back(label(index.type(), evaluate(index)));
          }
          evaluate.fail_here(
              given.scope.variables, given.span,
              fmt::format("this row gives `{}[{}]` the value {}, and an earlier one gave it {}",
                          declared.name, fmt::join(instance, ", "), label(declared.type, value),
                          label(declared.type, held)));
        }
        held = value;
      });
    }
    return values;
  });
}

}  // namespace gtm
