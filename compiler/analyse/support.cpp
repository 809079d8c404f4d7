#include "compiler/analyse/support.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/model/signs.hpp"
#include "compiler/model/statements.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

/// The condition that a number is not 0, in terms of the conditions that it is made of.
Expr is_nonzero(const Model& model, const Expr& expr) {
  if (is_positive(model, expr)) return boolean(true);
  if (expr.type() == bool_type) return expr;
  const Rewrite each = [&](const Expr& e) { return is_nonzero(model, e); };
  if (expr.is(Op::Div)) return each(expr[0]);
  if (expr.is(Op::Mul)) return boolean(true) && conjunction(map(expr.operands(), each));
  if (expr.is(Op::Add) && is_never_negative(model, expr)) {
    return make(Op::Or, map(expr.operands(), each));
  }
  if (expr.is(Op::Select)) return (expr[0] && each(expr[1])) || (!expr[0] && each(expr[2]));
  return !equal(expr, 0);
}

/// What a number is wherever it is not 0, and something positive elsewhere.
Expr where_nonzero(const Model& model, const Expr& expr) {
  if (is_positive(model, expr)) return expr;
  if (expr.type() == bool_type) return 1;
  const Rewrite each = [&](const Expr& e) { return where_nonzero(model, e); };
  if (expr.is(Op::Mul) && is_never_negative(model, expr)) {
    return expr.with(map(expr.operands(), each));
  }
  if (expr.is(Op::Div) && is_positive(model, expr[1])) return each(expr[0]) / expr[1];
  return select(less(0, expr), expr, 1);
}

/// Whether two mentions name the variables that one block would draw together.
bool are_alongside(const Model& model, const Expr& a, const Expr& b) {
  const auto indices = [&](const Expr& latent) {
    return pair_up(model.latents[latent.id()].indices, latent.operands());
  };
  return a.id() != b.id() && !model.is_open(a.type()) && !model.is_open(b.type()) &&
         indices(a) == indices(b);
}

/// Whether `line` is `name > 0`.
bool is_support_line_for(const ast::Expr& line, const ast::Name& name) {
  using Form = ast::Expr::Form;
  return line.form == Form::Binary && line.text == ">" && line.operands[0].form == Form::Name &&
         line.operands[0].text == name.text && line.operands[1].span.text() == "0";
}

}  // namespace

void check_support_lines(const ast::Family& family) {
  for (const ast::Expr& line : family.supports) {
    const auto is_named = [&](const ast::TypedName& formal) {
      return !formal.over.empty() && is_support_line_for(line, formal.name);
    };
    if (std::ranges::any_of(family.arguments, is_named)) continue;
    fail(line.span, "expected `support ARGUMENT > 0`, for an argument of type `real[P]`",
         "state any other condition with `require`");
  }
}

void restrict_support(const Model& model, Parameter& parameter,
                      const std::vector<ast::Expr>& support_lines, const Arguments& arguments) {
  parameter.support = boolean(true);
  for (const Argument& argument : arguments) {
    const auto* cells = std::get_if<PerValueSymbol>(&argument.symbol);
    const bool allows_zero = std::ranges::any_of(support_lines, [&](const ast::Expr& line) {
      return is_support_line_for(line, argument.name);
    });
    if (cells == nullptr || !allows_zero || !argument.cell ||
        cells->variables != parameter.values || is_positive(model, cells->body)) {
      continue;
    }
    parameter.support = parameter.support && is_nonzero(model, cells->body);
    parameter.within_support[cells->body] = where_nonzero(model, cells->body);
  }
  if (parameter.support.is_true()) return;
  Expr is_drawn = boolean(false);
  for (int i = 0; i < std::ssize(parameter.statistics); ++i) {
    const auto& [name, type, per_value] = parameter.statistics[i];
    if (per_value) is_drawn = is_drawn || !equal(named(Op::Field, i, type, name), 0);
  }
  parameter.violation = is_drawn && !parameter.support;
}

void restrict_draw(Model& model, Draw& draw) {
  const Parameter& parameter = model.parameters[draw.parameter];
  if (parameter.support.is_true() || !same_types(draw.values, parameter.values)) return;
  draw.possible = substitute(parameter.support, pair_up(concat(parameter.indices, parameter.values),
                                                        concat(draw.keys, draw.values)));
  // Where a latent chooses the statement, another arm may explain the row.
  if (!is_data_only(draw.scope.guard)) return;
  Substitution any_value;
  Exprs choices;
  for (const Expr& latent : latents_in(draw.possible)) {
    if (model.is_open(latent.type())) return;
    const int number = 2 * first_free_sum + static_cast<int>(choices.size());
    any_value[latent] = choices.emplace_back(variable(Role::Summed, number, latent.type(), {}));
  }
  Requirement requirement{draw.span, draw.scope,
                          less(0, sum({choices, substitute(draw.possible, any_value)}, 1)),
                          fmt::format("`{}` needs a cell of `{}` whose concentration is not 0",
                                      draw.target, parameter.name)};
  requirement.link = ", and there is none where";
  for (const Expr& key : concat(draw.keys, draw.values)) {
    if (key.type().kind == Kind::Member && is_data_only(key) &&
        mentions_any(requirement.condition, {key})) {
      requirement.shown.push_back({model.name_of(key.type()), key});
    }
  }
  model.requirements.push_back(requirement);
}

void join_tied_blocks(Model& model) {
  const auto block_of = [&](const Expr& latent) {
    return std::ranges::find_if(model.blocks, [&](const std::vector<int>& block) {
      return std::ranges::count(block, latent.id()) > 0;
    });
  };
  for (const Draw& draw : model.draws) {
    if (draw.possible.is_true()) continue;
    const Exprs tied = latents_in(draw.scope.guard && draw.possible);
    for (const Expr& a : tied) {
      for (const Expr& b : tied) {
        if (block_of(a) >= block_of(b) || !are_alongside(model, a, b)) continue;
        const auto later = block_of(b);
        std::ranges::copy(*later, std::back_inserter(*block_of(a)));
        model.blocks.erase(later);
      }
    }
  }
}

}  // namespace gtm
