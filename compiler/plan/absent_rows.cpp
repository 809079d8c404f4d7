#include "compiler/plan/absent_rows.hpp"

#include <algorithm>

#include "compiler/derive/simplify.hpp"

namespace gtm {
namespace {

std::optional<Step> assuming(const Step& step, const Expr& condition, bool holds) {
  return simplify(
      map(step, [&](const Expr& e) { return substitute(e, {{condition, boolean(holds)}}); }));
}

Step where(Step step, const Expr& condition) {
  step.scope.guard = simplify(step.scope.guard && condition);
  return step;
}

/// A `has` that relates one of the step's members to something else, and that no loop follows yet.
std::optional<Expr> question_in(const Step& step) {
  const Exprs loops = member_loops(step);
  const Exprs asked = collect(contents_of(step), [&](const Expr& e) {
    return e.is(Op::Has) && is_data_only(e) && free_variables(e).size() > 1 &&
           std::ranges::any_of(e.operands(), [&](const Expr& x) { return contains(loops, x); });
  });
  const bool is_followed = std::ranges::any_of(
      asked, [&](const Expr& has) { return contains(conjuncts(step.scope.guard), has); });
  return asked.empty() || is_followed ? std::nullopt : std::optional(asked[0]);
}

void correct_at_rows(const Step& step, Steps& into) {
  const std::optional<Expr> has = question_in(step);
  if (!has) return into.push_back(step);
  const std::optional<Step> absent = assuming(step, *has, false);
  std::optional<Step> present = assuming(step, *has, true);
  if (absent) correct_at_rows(*absent, into);
  if (absent && present && absent->scope.variables == present->scope.variables &&
      absent->scope.guard == present->scope.guard &&
      absent->increment.value().keys == present->increment.value().keys) {
    Exprs& amounts = present->increment.value().amounts;
    for (std::size_t i = 0; i < amounts.size(); ++i) {
      amounts[i] = simplify(amounts[i] - absent->increment.value().amounts[i]);
    }
  } else if (absent) {
    into.push_back(where(negated(*absent), *has));
  }
  if (present) into.push_back(where(*present, *has));
}

/// `elsewhere` says that the earlier questions were answered no.
void part_by_answer(const Step& step, const Expr& elsewhere, Steps& into) {
  const std::optional<Expr> has = question_in(step);
  if (!has) return into.push_back(where(step, elsewhere));
  into.push_back(where(step, *has && elsewhere));
  if (const std::optional<Step> absent = assuming(step, *has, false)) {
    part_by_answer(*absent, elsewhere && !*has, into);
  }
}

}  // namespace

Steps with_rows_corrected(const Step& step) {
  Steps result;
  correct_at_rows(step, result);
  return result;
}

Steps with_rows_apart(const Step& step) {
  Steps result;
  part_by_answer(step, boolean(true), result);
  return result;
}

Exprs member_loops(const Step& step) {
  if (!step.increment || mentions(step.scope.guard, Op::Touched)) return {};
  Exprs loops = step.scope.variables;
  std::erase_if(loops, [](const Expr& loop) {
    return loop.type().kind != Kind::Member ||
           !(loop.is_variable(Role::Loop) || loop.is_variable(Role::Other));
  });
  return loops;
}

std::optional<Step> at_value(Step step, const Expr& loop, const Expr& value) {
  std::erase(step.scope.variables, loop);
  return simplify(map(step, [&](const Expr& e) { return substitute(e, {{loop, value}}); }));
}

Step negated(Step step) {
  for (Expr& amount : step.increment.value().amounts) amount = simplify(-amount);
  return step;
}

}  // namespace gtm
