// The parameters and latent variables that `~` declares, once or in both arms of an `if`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/analyse/analyser.hpp"
#include "compiler/analyse/families.hpp"
#include "compiler/analyse/support.hpp"
#include "compiler/model/statements.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

using Form = ast::Expr::Form;

std::string written_axis(const Expr& axis) {
  if (!axis.is(Op::Pair)) return axis.name();
  const std::string both = axis[0].name() + ", " + axis[1].name();
  return axis.type().kind == Kind::MemberPair ? "{" + both + "}" : both;
}

[[noreturn]] void fail_unlike_first_arm(const Span& span, const Declared& first) {
  fail(span, fmt::format("`{}` is declared differently on line {}", first.name, first.span.line()),
       "both arms of an `if` declare it with the same indices, over the same plate, and for a "
       "parameter with the same family");
}

}  // namespace

Exprs Analyser::declared_indices(const ast::Expr& target) {
  Checker check = checker();
  Exprs indices;
  std::size_t unwritten = context_.scope.variables.size();
  Exprs seen;
  bool valid = true;
  for (const ast::Expr& syntax : brackets_of(target)) {
    const Expr written = check.value(syntax);
    const auto axis = std::ranges::find_if(context_.axes, [&](const Expr& e) {
      return e == written || (e.type().kind == Kind::RowPair && contains(e.operands(), written));
    });
    valid = valid && axis != context_.axes.end() && !contains(seen, written);
    if (!valid) break;
    seen.push_back(written);
    unwritten -= written.is(Op::Pair) ? 2 : 1;
    if (!contains(indices, *axis)) indices.push_back(*axis);
  }
  if (valid && unwritten == 0) return indices;
  std::vector<std::string> axes;
  for (const Expr& axis : context_.axes) axes.push_back(written_axis(axis));
  const std::string name = head_of(target).text;
  for (const Expr& axis : context_.axes) {
    if (axis.type().kind != Kind::Row ||
        find_named(model_.tables[axis.type().of].columns, name) < 0) {
      continue;
    }
    fail(target.span, fmt::format("`{}` is a column, so it is observed and not drawn", name),
         fmt::format("write `observe {}.{} ~ ...`", axis.name(), name));
  }
  fail(target.span,
       fmt::format("`{}` must be declared with exactly the variables of the loops around it", name),
       axes.empty() ? fmt::format("write `{}` alone, or put it in a loop", name)
                    : fmt::format("write `{}[{}]`", name, fmt::join(axes, ", ")));
}

const Symbol* Analyser::note_declaration(const ast::Name& name) {
  effects_.declared.emplace(name.text, name.span);
  return awaited_.erase(name.text) > 0 ? names_.find(name.text) : nullptr;
}

const std::vector<ast::Expr>& Analyser::get_support_lines(const ast::Family& family) const {
  return options_.language_version == 1 ? family.requirements : family.supports;
}

void Analyser::declare_parameter(const ast::Draw& draw, const ast::Family& family,
                                 const ast::Statement& statement) {
  if (draw.observed || (draw.target.form != Form::Name && draw.target.form != Form::Index)) {
    fail(
        draw.distribution.span,
        fmt::format("`{}` is a prior: it gives a parameter, which has a name and is never observed",
                    family.name.text),
        fmt::format("declare `p ~ {}`, then draw from it with {}", draw.distribution.span.text(),
                    list_distributions(family)));
  }
  const ast::Name name = head_of(draw.target);
  Checker check = checker();
  check.require_no_latent(context_.scope.guard, statement.span, "a parameter's prior",
                          "declare two parameters, and let the `if` choose which to draw from");
  Parameter parameter;
  static_cast<Declared&>(parameter) = {name.text, statement.doc, statement.span};
  parameter.indices = declared_indices(draw.target);
  parameter.scope = loops_of(model_, context_.axes);
  parameter.prior = draw.distribution.span.text();

  refuse_parameters_in(draw.distribution);
  Prior prior{&family, bind_arguments(family.name, family.arguments, draw.distribution, check)};
  for (Argument& argument : prior.arguments) {
    if (const Expr* value = number_in(argument)) {
      check.require_no_latent(
          *value, argument.span, "a parameter's prior",
          "declare a parameter for each case, and let the latent variable index them");
    }
    const auto* plates = std::get_if<PlatesSymbol>(&argument.symbol);
    if (plates != nullptr && model_.plates[plates->plates[0]].is_open()) {
      parameter.open_plate = plates->plates[0];
    }
  }
  if (parameter.open_plate >= 0 && !context_.axes.empty()) {
    fail(statement.span, fmt::format("`{}` cannot stand inside a loop", family.name.text),
         "an open plate has exactly one prior, outside all loops");
  }
  declare_statistics(parameter, family, prior.arguments);
  restrict_support(model_, parameter, get_support_lines(family), prior.arguments);
  add_requirements(model_, family.name, family.requirements, prior.arguments,
                   {context_.scope.variables, context_.scope.guard && parameter.support},
                   family.supports);

  if (const Symbol* earlier = note_declaration(name)) {
    const auto* first = std::get_if<ParameterSymbol>(earlier);
    if (first == nullptr || !priors_.contains(first->id)) names_.fail_taken(name);
    return redeclare_parameter(first->id, parameter, prior);
  }
  const int id = static_cast<int>(model_.parameters.size());
  names_.declare(name, ParameterSymbol{id, std::nullopt});
  model_.parameters.push_back(parameter);
  priors_[id] = prior;
}

void Analyser::redeclare_parameter(int id, const Parameter& again, const Prior& prior) {
  Parameter& first = model_.parameters[id];
  Prior& merged = priors_[id];
  if (merged.family != prior.family || first.indices != again.indices ||
      first.values != again.values) {
    fail_unlike_first_arm(again.span, first);
  }
  Arguments later = prior.arguments;
  for (std::size_t i = 0; i < later.size(); ++i) {
    Expr* value = number_in(merged.arguments[i]);
    if (value != nullptr && *value != *number_in(later[i])) {
      *value = select(context_.scope.guard, *number_in(later[i]), *value);
    }
    if (later[i].cell) merged.arguments[i].cell = later[i].cell;
  }
  restrict_support(model_, first, get_support_lines(*merged.family), merged.arguments);
  first.prior += " or " + again.prior;
}

Expr Analyser::declare_latent(const ast::Expr& target, Type type, const ast::Statement& statement) {
  if (target.form != Form::Name && target.form != Form::Index) {
    fail(target.span, "only a name can be declared by `~`",
         fmt::format("if this is data, write `observe {} ~ ...`", target.span.text()));
  }
  const ast::Name name = head_of(target);
  const Exprs indices = declared_indices(target);
  if (const Symbol* earlier = note_declaration(name)) {
    const auto* first = std::get_if<LatentSymbol>(earlier);
    if (first == nullptr) names_.fail_taken(name);
    const Latent& latent = model_.latents[first->id];
    if (latent.type != type || !same_types(latent.indices, indices)) {
      fail_unlike_first_arm(statement.span, latent);
    }
    return model_.own(first->id).with(indices);
  }
  const int id = static_cast<int>(model_.latents.size());
  names_.declare(name, LatentSymbol{id});
  model_.latents.push_back(
      {{{name.text, statement.doc, statement.span}, loops_of(model_, context_.axes), indices},
       type});
  return model_.own(id);
}

}  // namespace gtm
