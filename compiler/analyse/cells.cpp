// Arguments with a number for each cell.
#include <fmt/core.h>

#include "compiler/analyse/checker.hpp"
#include "compiler/model/evaluate.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {

Expr Checker::per_value(const ast::Expr& syntax, const Exprs& cells,
                        const std::optional<ast::Name>& name) {
  Names inner = names_;
  Context context = context_;
  if (name) {
    inner.declare(*name, symbol_of(cells), false);
    context.scope.variables = concat(context.scope.variables, cells);
  }
  Checker body(model_, inner, context, in_);
  body.cells_ = cells;
  return body.number(syntax);
}

Expr Checker::written_list(const ast::Expr& syntax) {
  // A list written in place is a param without a name of its own.
  Param unnamed{{std::string(syntax.span.text()), {}, syntax.span}, real_type, {}, true, false, {}};
  Checker scalar(model_, names_, context_, in_);
  for (const ast::Expr& element : syntax.operands) {
    const Expr known = scalar.constant(element, "an element of a list");
    require_not_sampled(known, element.span, "an element of a list");
    unnamed.values.push_back(evaluate_constant(known, model_, not_a_number));
  }
  model_.params.push_back(unnamed);
  return element(static_cast<int>(model_.params.size()) - 1, syntax.span);
}

Expr Checker::element(int list, const Span& span) const {
  const Param& param = model_.params[list];
  const std::string origin = param.overridden ? fmt::format("`{}`, as given by --set,", param.name)
                                              : fmt::format("`{}`", param.name);
  double size = 1;
  for (const Expr& cell : cells_) {
    const Plate& plate = model_.plates[cell.type().of];
    if (!plate.is_fixed()) {
      fail(span,
           fmt::format("{} is a list, but the members of `{}` come from the data", origin,
                       plate.name),
           "a list needs a plate of fixed size; give one number for all members");
    }
    size *= plate.fixed_size;
  }
  if (size != static_cast<double>(param.values.size())) {
    fail(span,
         fmt::format("{} has {}, but there are {} cells", origin,
                     counted(std::ssize(param.values), "value"), size),
         "give one number for each cell, or one number for all");
  }
  return named(Op::Param, list, real_type, param.name, cells_);
}

}  // namespace gtm
