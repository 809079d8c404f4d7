// Logs of rising factorials.
#include <fmt/core.h>

#include <algorithm>

#include "compiler/codegen/emitter.hpp"
#include "compiler/codegen/math.hpp"
#include "compiler/derive/simplify.hpp"

namespace gtm {

using ir::Value;

namespace {

/// rising(x, n) as Γ(start + step to) / Γ(start + step from), with whole `from` and `to`.
struct Stepped {
  double start;
  double step;
  Expr from;
  Expr to;
};

std::optional<Stepped> in_steps(const Expr& x, const Expr& n, const Ranges& ranges) {
  Exprs terms = addends_of(x);
  const Expr start = terms.back();
  terms.pop_back();
  if (!start.is(Op::Number) || start.number() <= 0) return std::nullopt;
  for (const int parts : {1, 2}) {
    const auto counted = [&](const Expr& e) { return parts == 1 ? e : simplify(e * parts); };
    const Expr from = counted(make(Op::Add, terms));
    const Expr to = from + counted(n);
    if (to.type() == int_type && whole_scalar(ranges.of(to)) != Scalar::F64) {
      return Stepped{start.number(), 1.0 / parts, from, to};
    }
  }
  return std::nullopt;
}

}  // namespace

bool Emitter::is_in_table(const Expr& expr) const {
  const auto stepped =
      expr.is(Op::LogRising) ? in_steps(expr[0], expr[1], plan_.ranges) : std::nullopt;
  return stepped && plan_.ranges.of(stepped->from).high < 2 * RisingTables::max_size;
}

Value Emitter::rising(const Expr& x, const Expr& n) {
  const bool is_often_empty = n.is(Op::Stat) && plan_.joint.tallies[n.id()].fields.size() > 1;
  if (!is_often_empty || lanes_of(n) > 1 || lanes_of(x) == 1) return rising_by_table(x, n);
  // Grouped rows may add to only one of a cell's fields, such as its failures.
  const ir::Variable result(builder_.constant(Scalar::F64, 0).broadcast(lanes_of(x)));
  builder_.if_then(!equal((*this)(n), 0), [&] {
    const Frame frame(*this);
    result.set(rising_by_table(x, n));
  });
  return *result;
}

/// Computes what no table holds.
Value Emitter::rising_by_table(const Expr& x, const Expr& n) {
  const auto computed = [&] { return ir::log_rising(real(x), real(n)); };
  const std::optional<Stepped> stepped = in_steps(x, n, plan_.ranges);
  if (!stepped) return computed();
  const Range from = plan_.ranges.of(stepped->from);
  const Range to = plan_.ranges.of(stepped->to);
  const double highest = std::max({from.high, to.high, 0.0});
  const auto size =
      static_cast<std::int64_t>(std::min<double>(highest + 1, RisingTables::max_size));
  const ir::Array table =
      builder_.constant_array(fmt::format("log_rising.{}", stepped->start), Scalar::F64,
                              tables_.table(stepped->start, stepped->step, size).data());
  // Padding, from which a variable that is left in may be subtracted too, must not go below 0.
  const auto counted = [&](const Expr& count, Range range) {
    return lanes_of(count) > 1 && range.low >= 0 ? max((*this)(count), 0) : (*this)(count);
  };
  const Value low = counted(stepped->from, from);
  const Value high = counted(stepped->to, to);
  const auto looked_up = [&] {
    return from.high == 0 && from.low == 0 ? gather(table, high)
                                           : gather(table, high) - gather(table, low);
  };
  if (highest < static_cast<double>(size) && from.low >= 0 && to.low >= 0) return looked_up();

  const ir::Variable result(builder_.constant(Scalar::F64, 0).broadcast(high.lanes));
  builder_.if_rare(
      any(!(below(low, size) & below(high, size))),
      [&] {
        const Frame frame(*this);
        result.set(computed());
      },
      [&] { result.set(looked_up()); });
  return *result;
}

/// Looks among the terms for rising factorials of some counts over one of their total.
std::optional<Value> Emitter::sum_with_quotient(const Expr& expr) {
  for (const Expr& term : expr.operands()) {
    const Expr whole = factors_of(term).back();
    if (!whole.is(Op::LogRising) || term != -whole || is_in_table(whole) ||
        lanes_of(whole[0]) == 1 || lanes_of(whole[1]) > 1) {
      continue;
    }
    Exprs rest = expr.operands();
    rest.erase(std::ranges::find(rest, term));
    Exprs parts;
    const Exprs counts = addends_of(whole[1]);
    for (const Expr& count : counts) {
      const auto part = std::ranges::find_if(
          rest, [&](const Expr& e) { return e.is(Op::LogRising) && e[1] == count; });
      if (part == rest.end()) break;
      parts.push_back(*part);
      rest.erase(part);
    }
    if (parts.size() < counts.size()) continue;
    return rising_quotient(parts, whole) + real(make(Op::Add, rest));
  }
  return std::nullopt;
}

/// Usually one count is the whole total, as when no link joins a node to a block.
Value Emitter::rising_quotient(const Exprs& parts, const Expr& whole) {
  const ir::Variable result(builder_.constant(Scalar::F64, 0).broadcast(lanes_of(whole)));
  const ir::Variable is_done(builder_.integer(0, Scalar::Bool));
  // A table is quicker still, where it reaches.
  const std::optional<Stepped> stepped = in_steps(whole[0], whole[1], plan_.ranges);
  const Value is_past_table = stepped ? any(!below((*this)(stepped->to), RisingTables::max_size))
                                      : builder_.integer(1, Scalar::Bool);
  for (const Expr& part : parts) {
    Exprs others_are_empty;
    for (const Expr& other : parts) {
      if (&other != &part) others_are_empty.push_back(make(Op::Equal, {other[1], 0}));
    }
    builder_.if_then(is_past_table & (*this)(conjunction(others_are_empty)), [&] {
      const Frame frame(*this);
      const Value total = real(whole[1]);
      const Value base = real(whole[0]);
      const Value x = real(part[0]);
      builder_.if_then(!any(!ir::are_narrow(x, total, base - x)), [&] {
        result.set(ir::log_rising_quotient(x, total, base - x));
        is_done.set(builder_.integer(1, Scalar::Bool));
      });
    });
  }
  builder_.if_then(!*is_done, [&] {
    const Frame frame(*this);
    result.set(real(make(Op::Add, parts)) - real(whole));
  });
  return *result;
}

}  // namespace gtm
