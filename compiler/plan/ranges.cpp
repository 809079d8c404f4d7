#include "compiler/plan/ranges.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gtm {
namespace {

constexpr Range anything{-infinity, infinity};

Range hull(Range a, Range b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

Range operator+(Range a, Range b) { return {a.low + b.low, a.high + b.high}; }

Range operator*(Range a, Range b) {
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] = std::minmax(
      {times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {low, high};
}

Range span_of(std::span<const double> values) {
  if (values.empty()) return {};
  const auto [low, high] = std::ranges::minmax(values);
  return {low, high};
}

double least_positive_of(std::span<const double> values) {
  double least = infinity;
  for (const double value : values) least = value > 0 ? std::min(least, value) : least;
  return least < infinity ? least : 1;
}

}  // namespace

Scalar whole_scalar(Range range) {
  if (range.within(INT32_MAX)) return Scalar::I32;
  return range.within(0x1p62) ? Scalar::I64 : Scalar::F64;
}

std::int64_t Assumptions::extent(const Database& database, Type type) const {
  if (!database.model().is_open(type)) return database.extent(type);
  const std::int64_t capacity = capacities.at(type.of);
  return type.kind == Kind::Member ? capacity : member_pair(0, capacity);
}

double Assumptions::cells(const Database& database, const Exprs& keys) const {
  double count = 1;
  for (const Expr& key : keys) count *= static_cast<double>(extent(database, key.type()));
  return count;
}

Ranges::Ranges(const Database& database, const Joint& joint, Assumptions assumptions)
    : database_(&database), assumptions_(std::move(assumptions)) {
  const std::vector<Rows>& tables = database.data().tables;
  for (int table = 0; table < std::ssize(tables); ++table) {
    for (int column = 0; column < std::ssize(tables[table].columns); ++column) {
      columns_[{table, column}] = span_of(tables[table].columns[column].numbers);
    }
  }
  for (const Tally& tally : joint.tallies) fields_.emplace_back(tally.fields.size());
  for (const Step& step : joint.contributions) add(step.increment.value(), passes(step.scope));
  for (const FoldedPairs& pairs : joint.pairs) {
    const Order& order = database.order(pairs.classes.grouping);
    const auto largest = static_cast<double>(order.largest_group);
    fields_[pairs.histogram][0] = {0, largest};
    for (const Step& step : pairs.classes.steps) {
      const Increment& increment = step.increment.value();
      const bool of_one_group =
          !pairs.classes.group.empty() && contains(increment.keys, pairs.classes.group[0]);
      add(increment,
          of_one_group ? largest * (largest - 1) / 2 : static_cast<double>(order.pair_count));
    }
  }
  for (const OpenPlate& open : joint.open_plates) {
    fields_[open.prior].back() = {0, static_cast<double>(extent({Kind::Member, open.plate}))};
  }
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    if (joint.tallies[i].source >= 0) fields_[i] = fields_[joint.tallies[i].source];
  }
}

void Ranges::extend(const Tallies& tallies, Range range) {
  while (fields_.size() < tallies.size()) {
    const Tally& tally = tallies[fields_.size()];
    fields_.push_back(tally.source >= 0 ? fields_[tally.source]
                                        : std::vector(tally.fields.size(), range));
  }
}

void Ranges::add(const Increment& increment, double times) {
  for (std::size_t i = 0; i < increment.amounts.size(); ++i) {
    Range& field = fields_[increment.tally][i];
    field = field + Range{0, times} * of(increment.amounts[i]);
  }
}

double Ranges::get_max_iterations(const Loop& loop) const {
  std::int64_t most = loop.index == nullptr ? extent(loop.variable.type()) : 0;
  for (std::int64_t key = 0; loop.index != nullptr && key + 1 < std::ssize(loop.index->starts);
       ++key) {
    most = std::max<std::int64_t>(most, std::ssize(loop.index->at(key)));
  }
  return static_cast<double>(most);
}

double Ranges::passes(const Scope& scope) const {
  double count = 1;
  for (const Loop& loop : nest_loops(scope, *database_).loops) count *= get_max_iterations(loop);
  return count;
}

Scalar Ranges::scalar_of(const Expr& expr) const {
  return expr.type() == real_type ? Scalar::F64 : whole_scalar(of(expr));
}

Range Ranges::of_param(int id) const {
  const Param& param = database_->model().params[id];
  if (!param.log_prior) return span_of(param.values);
  return assumptions_.usual_params ? usual_range : Range{0, infinity};
}

Range Ranges::of(const Expr& expr) const {
  if (expr.is(Op::Number)) return {expr.number(), expr.number()};
  if (expr.type().is_finite()) {
    return {0, static_cast<double>(std::max<std::int64_t>(extent(expr.type()) - 1, 0))};
  }
  const auto fold = [&](Range start, auto combine) {
    for (const Expr& operand : expr.operands()) start = combine(start, of(operand));
    return start;
  };
  switch (expr.op()) {
    case Op::Stat: return of_field(expr.id(), expr.slot());
    case Op::Column: return columns_.at({expr[0].type().of, expr.id()});
    case Op::AtLevel: return columns_.at(database_->model().table_and_column(expr[0].type()));
    case Op::Param: return of_param(expr.id());
    case Op::Tabulated: return span_of(database_->tabulated(expr));
    case Op::Given: return {-1, max_extent};
    case Op::Add: return fold({0, 0}, [](Range a, Range b) { return a + b; });
    case Op::Mul: return fold({1, 1}, [](Range a, Range b) { return a * b; });
    case Op::Div:
      return of(expr[1]).low > 0 ? of(expr[0]) * Range{1 / of(expr[1]).high, 1 / of(expr[1]).low}
                                 : anything;
    case Op::Half: return of(expr[0]) * Range{0.5, 0.5};
    case Op::Min:
      return {std::min(of(expr[0]).low, of(expr[1]).low),
              std::min(of(expr[0]).high, of(expr[1]).high)};
    case Op::Max:
      return {std::max(of(expr[0]).low, of(expr[1]).low),
              std::max(of(expr[0]).high, of(expr[1]).high)};
    case Op::Select:
      if (expr[0] == less(0, expr[1])) {
        return hull({std::max(least_positive(expr[1]), 0.0), of(expr[1]).high}, of(expr[2]));
      }
      return hull(of(expr[1]), of(expr[2]));
    case Op::Log:
      return of(expr[0]).low > 0 ? Range{std::log(of(expr[0]).low), std::log(of(expr[0]).high)}
                                 : anything;
    case Op::Exp: return {std::exp(of(expr[0]).low), std::exp(of(expr[0]).high)};
    case Op::Sum: {
      const double most = passes(scope_of(expr));
      const bool is_full =
          expr[0].is_true() && std::ranges::none_of(scope_of(expr).variables, [&](const Expr& v) {
            return database_->model().is_open(v.type());
          });
      return Range{is_full ? most : 0, most} * of(expr[1]);
    }
    default: return anything;
  }
}

double Ranges::least_positive(const Expr& expr) const {
  if (expr.is(Op::Select)) return std::min(least_positive(expr[1]), least_positive(expr[2]));
  const double low = of(expr).low;
  if (low != 0) return low;
  if (expr.type().is_whole()) return 1;
  if (expr.is(Op::Tabulated)) return least_positive_of(database_->tabulated(expr));
  if (expr.is(Op::Column)) {
    return least_positive_of(
        database_->data().tables[expr[0].type().of].columns[expr.id()].numbers);
  }
  if (!expr.is(Op::Add) && !expr.is(Op::Mul)) return 0;
  double least = expr.is(Op::Add) ? infinity : 1;
  for (const Expr& part : expr.operands()) {
    if (of(part).low < 0) return 0;
    least = expr.is(Op::Add) ? std::min(least, least_positive(part)) : least * least_positive(part);
  }
  return least;
}

}  // namespace gtm
