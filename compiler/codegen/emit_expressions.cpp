// Bindings, and the arithmetic of expressions.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compiler/codegen/emitter.hpp"
#include "compiler/codegen/math.hpp"
#include "compiler/derive/simplify.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {

using ir::Value;

void Emitter::bind(const Expr& variable, Value value) {
  // What was computed from an earlier value no longer holds.
  for (Known& frame : frames_) {
    std::erase_if(frame.values, [&](const auto& entry) {
      return !entry.first.is(Op::Variable) && entry.first != variable &&
             mentions_any(entry.first, {variable});
    });
  }
  frames_.front().values[variable] = variable.type() == bool_type ? value.to(Scalar::Bool) : value;
}

void Emitter::with(const Expr& variable, Value value, const Body& body) {
  const Frame frame(*this);
  bind(variable, value);
  body();
}

void Emitter::bind_lanes(const Expr& variable, Value first, int count) {
  const std::int64_t last = std::max<std::int64_t>(plan_.ranges.extent(variable.type()) - 1, 0);
  const Value members = count_from(first, count);
  bind(variable, (last + 1) % count == 0 ? members : min(members, last));
  frames_.front().lanes = {variable, first, count};
}

Value Emitter::bind_instance(const Exprs& indices, Value place, const Index* order) {
  const Value number =
      order != nullptr ? codes("order", order->entries).load(place).to(Scalar::I64) : place;
  if (order != nullptr && indices.size() == 1) frames_.front().places[indices[0]] = {order, place};
  Value instance = number;
  for (auto i = std::ssize(indices) - 1; i >= 0; --i) {
    const Expr& index = indices[i];
    const std::int64_t extent = std::max<std::int64_t>(plan_.ranges.extent(index.type()), 1);
    const Value value = i == 0 ? instance : instance % extent;
    if (i > 0) instance = instance / extent;
    bind(index, value);
    for (int half = 0; half < std::ssize(index.operands()); ++half) {
      bind(index[half],
           codes(fmt::format("pairs.half{}", half), plan_.database->halves(index.type()).at(half))
               .load(value));
    }
  }
  return number;
}

const Emitter::Lanes* Emitter::lanes() const {
  for (const Known& frame : frames_) {
    if (const std::optional<Lanes>& bound = frame.lanes) {
      return bound->count > 1 ? &*bound : nullptr;
    }
  }
  return nullptr;
}

int Emitter::lanes_of(const Expr& expr) const {
  return lanes() != nullptr && mentions_any(expr, {lanes()->variable}) ? lanes()->count : 1;
}

void Emitter::forget(Op op, int id) {
  for (Known& frame : frames_) {
    std::erase_if(frame.values, [&](const auto& entry) {
      return mentions(entry.first, [&](const Expr& e) { return e.is(op) && e.id() == id; });
    });
  }
}

Value Emitter::operator()(const Expr& expr) {
  for (const Known& frame : frames_) {
    const auto found = frame.values.find(expr);
    // Within one lane, the vectors of the frames outside are of no use.
    if (found != frame.values.end() && (found->second.lanes == 1 || lanes() != nullptr)) {
      return found->second;
    }
  }
  const Value value = compute(expr);
  return frames_.front().values[expr] = value;
}

Value Emitter::real(const Expr& expr, Scalar precision) {
  if (precision == Scalar::F64 || expr.type() != real_type) return (*this)(expr).to(precision);
  if (expr.is(Op::Select)) {
    return select((*this)(expr[0]), real(expr[1], precision), real(expr[2], precision));
  }
  if (const std::optional<Expr> radicand = under_root(expr);
      radicand && plan_.ranges.of(*radicand).within(single_limit) &&
      plan_.ranges.of(*radicand).low > 1 / single_limit) {
    return sqrt(real(*radicand, precision));
  }
  // Terms that could cancel are summed in doubles.
  const bool is_safe = (expr.is(Op::Add) || expr.is(Op::Mul)) &&
                       std::ranges::all_of(expr.operands(), [&](const Expr& e) {
                         return plan_.ranges.of(e).low >= 0;
                       });
  return is_safe ? arithmetic(expr, precision) : (*this)(expr).to(precision);
}

Value Emitter::product(const Ratio& ratio, Scalar precision) {
  const auto multiplied = [&](const Exprs& factors) {
    Value result = builder_.constant(precision, 1);
    for (const Expr& factor : factors) result = result * real(factor, precision);
    return result;
  };
  return multiplied(ratio.above) / multiplied(ratio.below);
}

Value Emitter::arithmetic(const Expr& expr, Scalar type) {
  const auto operand = [&](const Expr& e) {
    return type == Scalar::F32 ? real(e, type) : (*this)(e).to(type);
  };
  Exprs parts = expr.operands();
  if (expr.is(Op::Add) && expr.type() == real_type && parts.size() > 2) {
    // Counts are summed exactly, and converted once.
    const auto whole =
        std::ranges::stable_partition(parts, [](const Expr& e) { return !e.type().is_whole(); });
    const Exprs counts(whole.begin(), whole.end());
    parts.erase(whole.begin(), whole.end());
    if (!counts.empty()) parts.push_back(make(Op::Add, counts));
  }
  std::optional<Value> result;
  std::optional<Value> condition;
  for (const Expr& part : parts) {
    if (expr.is(Op::Mul) && part.type() == bool_type) {
      condition = condition ? *condition & (*this)(part) : (*this)(part);
    } else {
      result = result ? combine(expr.is(Op::Add) ? ir::Binary::Add : ir::Binary::Mul, *result,
                                operand(part))
                      : operand(part);
    }
  }
  if (!result) result = builder_.constant(type, expr.is(Op::Add) ? 0 : 1);
  // A condition switches its term off, even where the term is not finite.
  return condition ? select(*condition, *result, 0) : *result;
}

Value Emitter::pair_number(const Expr& pair) {
  const Value a = (*this)(pair[0]);
  const Value b = (*this)(pair[1]);
  if (pair.type().kind == Kind::MemberPair) {
    const Value high = max(a, b).to(Scalar::I64);
    return ((high * (high + 1)) >> 1) + min(a, b);
  }
  const Order& order = plan_.database->order(pair.type().of);
  const Value number =
      gather(builder_.constant_array("pairs.base", Scalar::I64, order.pair_base.data()), a) +
      gather(codes("pairs.rank", order.rank), b);
  // Two rows that are no pair are met only where a condition discards them.
  return max(min(number, order.pair_count - 1), 0);
}

Value Emitter::log(const Expr& x) {
  const auto is_ordinary = [&](const Expr& e) {
    return plan_.ranges.of(e).low > 1 / double_limit && plan_.ranges.of(e).high < double_limit;
  };
  if (x.is(Op::Div) && is_ordinary(x[0]) && is_ordinary(x[1])) {
    return ir::log_of_quotient(real(x[0]), real(x[1]));
  }
  return plan_.ranges.of(x).low > 0 ? ir::log_of_positive(real(x)) : ir::log(real(x));
}

Value Emitter::vacancy(const Expr& expr) {
  const ir::Array holders = builder_.array(plan_.layout.tallies[expr.id()].copies[0].fields[0]);
  const Expr earlier = named(Op::Vacancy, expr.id(), expr.type(), expr.name(), {}, expr.slot() - 1);
  const ir::Variable member(expr.slot() == 0 ? builder_.integer(0, Scalar::I32)
                                             : (*this)(earlier) + 1);
  builder_.while_loop([&] { return holders.load(*member) > 0; }, [&] { member.add(1); });
  return *member;
}

Value Emitter::compute(const Expr& expr) {
  const auto operand = [&](int i) { return (*this)(expr[i]); };
  const auto all = [&](ir::Binary op) {
    Value result = operand(0);
    for (int i = 1; i < std::ssize(expr.operands()); ++i) result = combine(op, result, operand(i));
    return result;
  };
  const auto type = [&] { return plan_.ranges.scalar_of(expr); };
  switch (expr.op()) {
    case Op::Number:
      return builder_.constant(expr.type() == bool_type ? Scalar::Bool : type(), expr.number());
    case Op::Pair:
    case Op::Unordered: return pair_number(expr);
    case Op::Vacancy: return vacancy(expr);
    case Op::Sum: return sum(expr);
    case Op::Add:
      if (const std::optional<Value> quicker = sum_with_quotient(expr)) return *quicker;
      [[fallthrough]];
    case Op::Mul: return arithmetic(expr, type());
    case Op::Div: return real(expr[0]) / real(expr[1]);
    case Op::Half:
      return operand(0).is_real() ? operand(0) / 2
                                  : operand(0).to(std::max(operand(0).type, Scalar::I32)) >> 1;
    case Op::Min: return all(ir::Binary::Min);
    case Op::Max: return all(ir::Binary::Max);
    case Op::Equal: return all(ir::Binary::Equal);
    case Op::Less: return all(ir::Binary::Less);
    case Op::And: return all(ir::Binary::And);
    case Op::Or: return all(ir::Binary::Or);
    case Op::Not: return !operand(0);
    case Op::Select: return select(operand(0), operand(1), operand(2));
    case Op::Exp: {
      const std::optional<Expr> radicand = under_root(expr);
      return radicand ? sqrt(real(*radicand)) : ir::exp(real(expr[0]));
    }
    case Op::Log: return log(expr[0]);
    case Op::LogGamma:
      // Γ(n + 1) is n!, which the tables hold.
      if (expr[0].type() == int_type) return rising(1, simplify(expr[0] - 1));
      return ir::log_gamma(real(expr[0]));
    case Op::LogRising: return rising(expr[0], expr[1]);
    case Op::LogPower:
      return select(real(expr[0]) > 0, real(expr[1]) * (*this)(make(Op::Log, {expr[0]})), 0);
    default: return read(expr);
  }
}

}  // namespace gtm
