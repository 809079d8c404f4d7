// Sums.
#include <algorithm>
#include <cmath>

#include "compiler/codegen/emitter.hpp"
#include "compiler/codegen/math.hpp"
#include "compiler/derive/simplify.hpp"

namespace gtm {

using ir::Value;

/// A group's rising factorial is the product, over its rows, of x plus the row's rank. That takes a
/// multiplication for each row, and a log only as often as the product could overflow.
std::optional<Value> Emitter::sum_as_product(const Expr& expr) {
  const Expr& touched = expr[0];
  const Expr rising = factors_of(expr[1]).back();
  const Expr coefficient = simplify(substitute(expr[1], {{rising, 1}}));
  if (!touched.is(Op::Touched) || !rising.is(Op::LogRising) ||
      !free_variables(coefficient).empty() ||
      rising[1] != read_cell(plan_.joint.tallies, touched.id(), touched.operands())[0]) {
    return std::nullopt;
  }
  const TallyLayout& layout = plan_.layout.tallies[touched.id()];
  const Range factor = plan_.ranges.of(rising[0] + rising[1]);
  const double digits = std::max({std::log(factor.high), -std::log(factor.low), 1.0});
  if (!layout.ranks || !(factor.low > 0 && digits < std::log(double_limit))) return std::nullopt;

  const auto stretch = static_cast<std::int64_t>(std::log(double_limit) / digits);
  const Value one = builder_.constant(Scalar::F64, 1).broadcast(lanes_of(expr));
  const Value rows = builder_.array(layout.touched_count).load(0);
  const ir::Variable total(one - one);
  builder_.for_range(0, (rows + (stretch - 1)) / stretch, [&](Value part) {
    const ir::Variable product(one);
    for_each_touched(
        touched, part * stretch, min(part * stretch + stretch, rows), [&](Value place) {
          const Value rank = builder_.array(layout.ranks.value()).load(place);
          // The counts are summed as they are, and converted once.
          Exprs terms = addends_of(rising[0]);
          const auto reals = std::ranges::stable_partition(
              terms, [](const Expr& e) { return e.type().is_whole(); });
          const Value counts = (*this)(make(Op::Add, {terms.begin(), reals.begin()})) + rank;
          product.set(*product * (real(make(Op::Add, {reals.begin(), reals.end()})) + counts));
        });
    total.add(ir::log(*product));
  });
  return *total * real(coefficient);
}

Value Emitter::sum_lane_by_lane(const Expr& expr) {
  const Lanes along = *lanes();
  const std::int64_t extent = plan_.ranges.extent(along.variable.type());
  std::vector<ir::Variable> totals;
  while (std::ssize(totals) < std::min<std::int64_t>(extent, along.count)) {
    totals.emplace_back(builder_.constant(Scalar::F64, 0));
  }
  for_each(scope_of(expr), [&] {
    // What no lane changes is computed once for all.
    replace(expr[1], [&](const Expr& e) {
      return lanes_of(e) == 1 ? ((*this)(e), std::optional(e))
             : e.is(Op::Sum)  ? std::optional(e)
                              : std::nullopt;
    });
    for (std::size_t i = 0; i < totals.size(); ++i) {
      const Frame frame(*this);
      const Value member = along.first.to(Scalar::I32) + i;
      bind(along.variable, extent % along.count == 0 ? member : min(member, extent - 1));
      frames_.front().lanes = Lanes{};
      totals[i].add(real(expr[1]));
    }
  });
  Value result = builder_.constant(Scalar::F64, 0).broadcast(along.count);
  for (std::size_t i = 0; i < totals.size(); ++i) {
    result = select(equal(builder_.lane_numbers(along.count), i), *totals[i], result);
  }
  return result;
}

void Emitter::hoist(const Expr& total) {
  const Exprs variables = free_variables(total);
  if (variables.empty()) return void((*this)(total));
  const ir::Array values = builder_.stack_array(
      Scalar::F64, round_up(plan_.ranges.extent(variables[0].type()), buffer_alignment));
  for_each(variables, [&] { values.store((*this)(variables[0]), real(total)); });
  hoisted_[total] = values;
}

Value Emitter::sum(const Expr& expr) {
  if (const auto known = hoisted_.find(expr); known != hoisted_.end()) {
    return lanes_of(expr) > 1 ? known->second.load(lanes()->first, lanes()->count)
                              : gather(known->second, (*this)(free_variables(expr)[0]));
  }
  if (const std::optional<Value> product = sum_as_product(expr)) return *product;
  // A table is read one lane at a time, so a sum of lookups is quicker if it never enters a vector.
  const bool only_looks_up =
      mentions(expr[1], Op::LogRising) &&
      !mentions(expr[1], [&](const Expr& e) { return is_log_or_exp(e) && !is_in_table(e); });
  if (only_looks_up && lanes_of(expr) > 1 && lanes_of(expr[0]) == 1) return sum_lane_by_lane(expr);

  constexpr int short_body = 32;
  constexpr int few_members = 4;
  const Scalar type = plan_.ranges.scalar_of(expr);
  const ir::Variable total(builder_.constant(type, 0).broadcast(lanes_of(expr)));
  // A condition that differs from lane to lane cannot be a branch.
  Scope scope = scope_of(expr);
  Exprs branches;
  Expr body = expr[1];
  for (const Expr& condition : conjuncts(scope.guard)) {
    const bool is_cheap = body.node_count() <= short_body && condition.is(Op::Not) &&
                          condition[0].is(Op::Equal) && is_data_only(condition);
    if (lanes_of(condition) > 1 || is_cheap) {
      body = condition * body;
    } else {
      branches.push_back(condition);
    }
  }
  scope.guard = conjunction(branches);
  for_each(
      scope, [&] { total.add((*this)(body).to(type)); },
      expr[1].node_count() <= short_body ? few_members : 0);
  return *total;
}

}  // namespace gtm
