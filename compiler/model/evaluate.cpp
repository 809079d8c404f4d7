#include "compiler/model/evaluate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <numeric>

#include "compiler/model/relation.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

/// The reentrant form, since chains run on threads. The extra digits survive subtraction.
long double log_gamma(long double x) {
  int sign = 0;
  return lgammal_r(x, &sign);
}

template <class Evaluate>
double compute_over(const Expr& expr, Evaluate&& evaluate) {
  boost::container::small_vector<double, 4> operands;
  for (const Expr& operand : expr.operands()) operands.push_back(evaluate(operand));
  return compute(expr.op(), {operands.data(), operands.size()});
}

}  // namespace

double compute(Op op, std::span<const double> operands) {
  const auto x = operands;
  const auto holds = [](double value) { return value != 0; };
  switch (op) {
    case Op::Add: return std::accumulate(x.begin(), x.end(), 0.0);
    case Op::Mul:
      // A factor of 0 switches a term off, whatever the term is.
      if (!std::ranges::all_of(x, holds)) return 0;
      return std::accumulate(x.begin(), x.end(), 1.0, std::multiplies());
    case Op::Div: return x[0] / x[1];
    case Op::Half: return x[0] / 2;
    case Op::Min: return std::min(x[0], x[1]);
    case Op::Max: return std::max(x[0], x[1]);
    case Op::Equal: return x[0] == x[1] ? 1 : 0;
    case Op::Less: return x[0] < x[1] ? 1 : 0;
    case Op::And: return std::ranges::all_of(x, holds) ? 1 : 0;
    case Op::Or: return std::ranges::any_of(x, holds) ? 1 : 0;
    case Op::Not: return holds(x[0]) ? 0 : 1;
    case Op::Select: return holds(x[0]) ? x[1] : x[2];
    case Op::Exp: return std::exp(x[0]);
    case Op::Log: return std::log(x[0]);
    case Op::LogGamma: return static_cast<double>(log_gamma(x[0]));
    case Op::LogRising:
      if (x[1] == 0) return 0;
      return static_cast<double>(log_gamma(static_cast<long double>(x[0]) + x[1]) -
                                 log_gamma(x[0]));
    case Op::LogPower: return x[0] == 0 ? 0 : x[1] * std::log(x[0]);
    default: throw InternalError("this node is no operator");
  }
}

double evaluate_constant(const Expr& expr, const Model& model, double unknown_size) {
  if (expr.is(Op::Number)) return expr.number();
  if (expr.is(Op::Param)) {
    std::size_t at = 0;
    for (const Expr& index : expr.operands()) {
      at = at * model.plates[index.type().of].fixed_size + static_cast<std::size_t>(index.number());
    }
    return model.params[expr.id()].values.at(at);
  }
  if (expr.is(Op::Size)) {
    const Plate& plate = model.plates[expr.id()];
    return plate.is_fixed() ? plate.fixed_size : unknown_size;
  }
  return compute_over(expr,
                      [&](const Expr& e) { return evaluate_constant(e, model, unknown_size); });
}

Evaluator::Evaluator(const Database& database, const State* state)
    : database_(database), state_(state), rows_by_key_(database.model().tables.size()) {
  const Model& model = database.model();
  for (std::size_t i = 0; state != nullptr && i < state->latents.size(); ++i) {
    if (!model.is_open(model.latents[i].type)) continue;
    for (const std::int32_t member : state->latents[i]) admit(model.latents[i].type, member);
  }
}

void Evaluator::admit(Type type, std::int32_t member) {
  std::vector<bool>& in_use = members_in_use_[type.of];
  if (member >= std::ssize(in_use)) in_use.resize(member + 1);
  in_use[member] = true;
}

void Evaluator::bind(const Expr& variable, double value) {
  std::vector<double>& values = bindings_.at(variable.slot());
  if (variable.id() >= std::ssize(values)) values.resize(variable.id() + 1);
  values[variable.id()] = value;
}

void Evaluator::bind_instance(const Exprs& indices, std::int64_t instance) {
  const std::vector<std::int64_t> values = database_.locate(indices, instance);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Expr& index = indices[i];
    if (!index.is(Op::Pair)) bind(index, static_cast<double>(values[i]));
    for (std::size_t half = 0; half < index.operands().size(); ++half) {
      bind(index[half], database_.halves(index.type()).at(half)[values[i]]);
    }
  }
}

std::int64_t Evaluator::extent(Type type) const {
  if (!database_.model().is_open(type)) return database_.extent(type);
  const auto found = members_in_use_.find(type.of);
  const std::int64_t members = found == members_in_use_.end() ? 0 : std::ssize(found->second);
  return type.kind == Kind::Member ? members : member_pair(0, members);
}

bool Evaluator::exists(Type type, std::int64_t value) const {
  return !database_.model().is_open(type) || members_in_use_.at(type.of)[value];
}

std::int64_t Evaluator::position(const Exprs& indices) {
  std::int64_t result = 0;
  for (const Expr& index : indices) {
    // A failed lookup reads row 0; the value is used only where a condition discards it.
    result =
        result * extent(index.type()) + static_cast<std::int64_t>(std::max((*this)(index), 0.0));
  }
  return result;
}

double Evaluator::read_pair(const Expr& pair) {
  const auto a = static_cast<std::int64_t>((*this)(pair[0]));
  const auto b = static_cast<std::int64_t>((*this)(pair[1]));
  if (pair.type().kind == Kind::MemberPair) {
    return static_cast<double>(member_pair(std::min(a, b), std::max(a, b)));
  }
  const Order& order = database_.order(pair.type().of);
  // Two rows that are no pair are met only where a condition discards them.
  return static_cast<double>(std::min(order.pair_base[a] + order.rank[b], order.pair_count - 1));
}

double Evaluator::read_data(const Expr& expr) {
  const std::int64_t at = position(expr.operands());
  switch (expr.op()) {
    case Op::Column: {
      const Rows& rows = database_.data().tables[expr[0].type().of];
      if (rows.count == 0) return 0;
      const Cells& cells = rows.columns[expr.id()];
      return expr.type().is_finite() ? cells.codes[at] : cells.numbers[at];
    }
    case Op::Lookup: {
      const Codes*& rows = rows_by_key_[expr.id()];
      if (rows == nullptr) rows = &database_.rows_by_key(expr.id());
      return (*rows)[at];
    }
    case Op::Has: return database_.relation(expr).contains(at) ? 1 : 0;
    case Op::Tabulated: return database_.tabulated(expr)[at];
    case Op::Given: return database_.given(expr.id())[at];
    case Op::Level: return database_.levels(expr.type()).of_rows.at(at);
    case Op::AtLevel: return database_.levels(expr[0].type()).values.at(at);
    case Op::Prev: return database_.order(expr.id()).prev[at];
    case Op::Next: return database_.order(expr.id()).next[at];
    case Op::First: return database_.order(expr.id()).prev[at] == at ? 1 : 0;
    case Op::Last: return database_.order(expr.id()).next[at] == at ? 1 : 0;
    case Op::Latent: return state_->latents[expr.id()].empty() ? 0 : state_->latents[expr.id()][at];
    case Op::Param:
      return state_ != nullptr ? state_->params[expr.id()][at]
                               : database_.model().params[expr.id()].values[at];
    default: throw InternalError("this node reads no data");
  }
}

double Evaluator::operator()(const Expr& expr) {
  switch (expr.op()) {
    case Op::Number: return expr.number();
    case Op::Variable: return bindings_.at(expr.slot()).at(expr.id());
    case Op::Stat:
    case Op::Touched:
    case Op::Vacancy:
    case Op::Point:
    case Op::Field: return read_statistic(expr);
    case Op::Column:
    case Op::Level:
    case Op::AtLevel:
    case Op::Lookup:
    case Op::Prev:
    case Op::Next:
    case Op::First:
    case Op::Last:
    case Op::Has:
    case Op::Tabulated:
    case Op::Latent:
    case Op::Given:
    case Op::Param: return read_data(expr);
    case Op::Pair:
    case Op::Unordered: return read_pair(expr);
    case Op::Size: {
      const Type type{Kind::Member, expr.id()};
      if (!database_.model().is_open(type)) return static_cast<double>(extent(type));
      return static_cast<double>(std::ranges::count(members_in_use_[expr.id()], true));
    }
    case Op::Sum: {
      const auto [cached, is_new] = nests_of_sums_.try_emplace(expr);
      if (is_new) cached->second = nest_loops(scope_of(expr), database_);
      double total = 0;
      run_nest(cached->second, [&] { total += (*this)(expr[1]); });
      return total;
    }
    default: return compute_over(expr, *this);
  }
}

void Evaluator::for_each(const Scope& scope, const std::function<void()>& visit) {
  run_nest(nest_loops(scope, database_), visit);
}

void Evaluator::run_nest(const Nest& nest, const std::function<void()>& visit) {
  if ((*this)(nest.condition) != 0) run_loops(nest.loops, visit);
}

void Evaluator::run_loops(std::span<const Loop> loops, const std::function<void()>& visit) {
  if (loops.empty()) return visit();
  const Loop& loop = loops.front();
  const auto enter = [&](std::int64_t value) {
    bind(loop.variable, static_cast<double>(value));
    if ((*this)(loop.condition) != 0) run_loops(loops.subspan(1), visit);
  };
  if (loop.index != nullptr) {
    for (const std::int32_t entry : loop.index->at(position(loop.keys))) enter(entry);
    return;
  }
  const Type type = loop.variable.type();
  for (std::int64_t value = 0, end = extent(type); value < end; ++value) {
    if (exists(type, value)) enter(value);
  }
}

void Evaluator::fail_here(const Exprs& variables, const Span& span, const std::string& message) {
  for (const Expr& variable : variables) {
    if (variable.type().kind != Kind::Row) continue;
    const Rows& rows = database_.data().tables[variable.type().of];
    const auto row = static_cast<std::int64_t>((*this)(variable));
    if (row < 0) continue;
    fail_in_file(rows.file, rows.lines.at(row), message,
                 fmt::format("{} asks for this, in `{}`", span.place(), span.text()));
  }
  fail(span, printable(message));
}

}  // namespace gtm
