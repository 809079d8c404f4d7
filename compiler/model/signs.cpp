#include "compiler/model/signs.hpp"

#include <algorithm>

namespace gtm {
namespace {

/// Whether a sum has terms `a * c` and `b * not c` with a and b positive, so that one is.
bool covers_both_cases(const Model& model, const Expr& total) {
  Exprs conditions;
  for (const Expr& term : total.operands()) {
    Exprs factors = term.is(Op::Mul) ? term.operands() : Exprs{term};
    std::erase_if(factors, [&](const Expr& e) { return is_positive(model, e); });
    if (factors.size() == 1) conditions.push_back(factors[0]);
  }
  return std::ranges::any_of(
      conditions, [&](const Expr& e) { return e.is(Op::Not) && contains(conditions, e[0]); });
}

}  // namespace

bool is_never_negative(const Model& model, const Expr& expr) {
  const bool by_operands = expr.is(Op::Add) || expr.is(Op::Mul) || expr.is(Op::Div);
  if (by_operands) {
    return std::ranges::all_of(expr.operands(),
                               [&](const Expr& e) { return is_never_negative(model, e); });
  }
  if (expr.is(Op::Param)) return std::ranges::min(model.params[expr.id()].values) >= 0;
  return expr.type() == bool_type || expr.is_false() || is_positive(model, expr);
}

// A sampled param stays positive, as it starts.
bool is_positive(const Model& model, const Expr& expr) {
  const auto holds = [&](const Expr& e) { return is_positive(model, e); };
  switch (expr.op()) {
    case Op::Number: return expr.number() > 0;
    case Op::Param: return std::ranges::min(model.params[expr.id()].values) > 0;
    case Op::Size: return true;
    case Op::Mul:
    case Op::Div: return std::ranges::all_of(expr.operands(), holds);
    case Op::Add:
      return is_never_negative(model, expr) &&
             (std::ranges::any_of(expr.operands(), holds) || covers_both_cases(model, expr));
    case Op::Select: return holds(expr[1]) && holds(expr[2]);
    default: return false;
  }
}

}  // namespace gtm
