#include "compiler/analyse/families.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/model/statements.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

using Form = ast::Expr::Form;

bool is_per_value_field(const Expr& expr) { return expr.is(Op::Field) && !expr.operands().empty(); }

/// Drops the index from each per-value statistic, which must be read at `values` alone.
std::optional<Expr> at_own_values(const Expr& expr, const Exprs& values) {
  const auto elsewhere = [&](const Expr& e) {
    return is_per_value_field(e) && e.operands() != values;
  };
  if (mentions(expr, elsewhere)) return std::nullopt;
  return replace(expr, [](const Expr& e) {
    return is_per_value_field(e) ? std::optional(e.with({})) : std::nullopt;
  });
}

std::optional<Expr> as_value_term(const Expr& term, const Exprs& values) {
  const auto is_cell_field = [](const Expr& e) { return e.is(Op::Field) && e.operands().empty(); };
  if (!term.is(Op::Sum) || mentions(term, is_cell_field)) return std::nullopt;
  const Exprs summed = scope_of(term).variables;
  if (!same_types(summed, values)) return std::nullopt;
  return at_own_values(substitute(term[1], pair_up(summed, values)), values);
}

void split_marginal(Parameter& parameter, const Expr& marginal, const Span& span) {
  for (const auto& [sign, term] : written_terms(marginal)) {
    if (!mentions(term, is_per_value_field)) {
      parameter.cell_term = parameter.cell_term + sign * term;
    } else if (const std::optional<Expr> body = as_value_term(term, parameter.values)) {
      parameter.value_term = parameter.value_term + sign * *body;
    } else {
      fail(span, "one draw would change more than a few terms of this marginal",
           "read a statistic of each member only in a term `sum(v in P, ...)` of its own, at `v`; "
           "keep any total as another `stat`");
    }
  }
}

Estimate estimate_of(Model& model, const Parameter& parameter, const ast::Formula& formula,
                     Names names) {
  const auto brackets = brackets_of(formula.target);
  Exprs values;
  if (!brackets.empty()) {
    const bool is_binder = brackets.size() == 1 && brackets[0].form == Form::Binder;
    if (is_binder) {
      values = member_variables(Checker(model, names, {}).plates(brackets[0].operands[0]),
                                Role::Value, brackets[0].text);
    }
    if (!is_binder || values != parameter.values) {
      fail(formula.target.span, "an estimate runs over the same members as the statistics do",
           "write `estimate mean[v in P] = ...`, or `estimate mean = ...`");
    }
    names.declare({brackets[0].text, brackets[0].span}, symbol_of(values));
  }
  const auto own =
      at_own_values(Checker(model, names, {}, Checker::In::Family).number(formula.value), values);
  if (!own) {
    fail(formula.value.span, "an estimate reads a statistic of each member only at its own member",
         "keep any total as another `stat`");
  }
  return {head_of(formula.target).text, !values.empty(), *own};
}

/// A formula in the parameter itself, whose parts become Point nodes.
Expr at_point(Model& model, const Parameter& parameter, const ast::Formula& formula, Names names) {
  int id = 0;
  for (const ast::Expr& part : formula.target.operands) {
    const ast::Name name = head_of(part);
    const auto brackets = brackets_of(part);
    if (brackets.empty()) {
      names.declare(name, named(Op::Point, id++, real_type, name.text));
      continue;
    }
    const Exprs values =
        member_variables(Checker(model, names, {}).plates(brackets[0]), Role::Value, "v");
    if (brackets.size() > 1 || values != parameter.values) {
      fail(part.span, "a parameter runs over the same members as the statistics do",
           "with `stat n: int[P]`, write `x[P]`; for one number, write `x`");
    }
    names.declare(name,
                  PerValueSymbol{values, named(Op::Point, id++, real_type, name.text, values)});
  }
  return Checker(model, names, {}, Checker::In::Family).number(formula.value);
}

void require_same_parts(const ast::Expr& density, const ast::Expr& likelihood) {
  const auto same = [](const ast::Expr& a, const ast::Expr& b) {
    return a.form == b.form && head_of(a).text == head_of(b).text;
  };
  if (std::ranges::equal(density.operands, likelihood.operands, same)) return;
  fail(likelihood.span, "`log_likelihood` and `log_density` must name the parameter alike",
       fmt::format("give it the same parts as `{}`", density.span.text()));
}

void add_increment(Draw& draw, const Parameter& parameter, const ast::Distribution& distribution,
                   const ast::Formula& increment, Checker& checker) {
  const ast::Name name = head_of(increment.target);
  const int field = find_named(parameter.statistics, name.text);
  if (field < 0) {
    fail(name.span, fmt::format("`{}` is not a statistic of this family", name.text),
         suggest(name.text, names_of(parameter.statistics), "its statistics are"));
  }
  const Statistic& statistic = parameter.statistics[field];
  const std::string& value = distribution.value.name.text;
  const auto brackets = brackets_of(increment.target);
  const bool at_value = brackets.size() == 1 && brackets[0].span.text() == value &&
                        same_types(draw.values, parameter.values);
  if (statistic.per_value ? !at_value : !brackets.empty()) {
    fail(increment.target.span,
         "a draw adds to a statistic of each member at the member drawn, and to others without an "
         "index",
         fmt::format("write `{}{} += ...`", name.text,
                     statistic.per_value ? "[" + value + "]" : ""));
  }
  const Expr amount = checker.typed(increment.value, statistic.type);
  Expr& total = draw.amounts[field];
  total = total.is_false() ? amount : total + amount;
}

}  // namespace

std::vector<SignedTerm> written_terms(const Expr& expr) {
  if (expr.is(Op::Mul) && expr[0].is_number(-1)) {
    std::vector<SignedTerm> terms = written_terms(expr[1]);
    for (SignedTerm& each : terms) each.sign = -each.sign;
    return terms;
  }
  if (!expr.is(Op::Add)) return {{1, expr}};
  std::vector<SignedTerm> terms;
  for (const Expr& operand : expr.operands()) {
    std::ranges::copy(written_terms(operand), std::back_inserter(terms));
  }
  return terms;
}

void declare_statistics(Parameter& parameter, const ast::Family& family,
                        const Arguments& arguments) {
  for (const ast::TypedName& declared : family.statistics) {
    if (!declared.is("int") && !declared.is("real")) {
      fail(declared.type_span(), "a statistic is an `int` or a `real`");
    }
    const Exprs values = member_variables(plates_named(declared.over, arguments), Role::Value, "v");
    if (parameter.values.empty()) parameter.values = values;
    if (!values.empty() && values != parameter.values) {
      fail(declared.name.span, "a family's statistics all run over the same members, or over none");
    }
    parameter.statistics.push_back(
        {declared.name.text, declared.is("int") ? int_type : real_type, !values.empty()});
  }
}

void apply_family(Model& model, int id, const ast::Family& family, const Arguments& arguments) {
  Parameter& parameter = model.parameters[id];
  Names names = names_for(arguments);
  for (int i = 0; i < std::ssize(parameter.statistics); ++i) {
    const auto& [name, type, per_value] = parameter.statistics[i];
    const Expr field = named(Op::Field, i, type, name, per_value ? parameter.values : Exprs{});
    names.declare(family.statistics[i].name,
                  per_value ? Symbol(PerValueSymbol{parameter.values, field}) : field);
  }
  if (const auto& marginal = family.log_marginal) {
    split_marginal(parameter, Checker(model, names, {}, Checker::In::Family).number(*marginal),
                   marginal->span);
    if (parameter.open_plate >= 0 && mentions(parameter.value_term, Op::Size)) {
      fail(marginal->span, "a new member would change every term of this sum",
           "use the size of an open plate outside `sum`");
    }
  }
  for (const ast::Formula& formula : family.estimates) {
    parameter.estimates.push_back(estimate_of(model, parameter, formula, names));
  }
  if (const auto& density = family.log_density) {
    // A prior is stated before any draw, so it cannot read the statistics.
    parameter.log_density = at_point(model, parameter, *density, names_for(arguments));
  }
  if (const auto& likelihood = family.log_likelihood) {
    if (family.log_density) require_same_parts(family.log_density->target, likelihood->target);
    parameter.log_likelihood = at_point(model, parameter, *likelihood, names);
  }
}

bool has_density_of_one_number(const ast::Family& family) {
  if (!family.log_density) return false;
  const std::vector<ast::Expr>& parts = family.log_density->target.operands;
  return parts.size() == 1 && parts[0].form == Form::Name;
}

Expr log_density(Model& model, const ast::Family& family, const Arguments& arguments) {
  if (!family.log_density) throw InternalError("this family has no density");
  Names names = names_for(arguments);
  const ast::Name point = head_of(family.log_density->target.operands[0]);
  names.declare(point, variable(Role::Value, 0, real_type, point.text));
  return on_its_support(
      Checker(model, names, {}, Checker::In::Family).number(family.log_density->value));
}

std::vector<Type> value_types(const ast::Distribution& distribution, const Arguments& arguments) {
  if (const std::optional<Type> type = number_type(distribution.value)) return {*type};
  std::vector<Type> types;
  for (const int plate : plates_named(distribution.value.type, arguments)) {
    types.push_back({Kind::Member, plate});
  }
  return types;
}

void apply_distribution(Model& model, Draw& draw, const ast::Distribution& distribution,
                        const Arguments& arguments) {
  const Names names = names_for(arguments);
  Checker checker(model, names, {}, Checker::In::Family);
  if (distribution.log_base) draw.log_base = checker.number(*distribution.log_base);
  if (draw.parameter < 0 || model.parameters[draw.parameter].is_count_table()) {
    for (const ast::Formula& increment : distribution.increments) {
      fail(increment.target.span, "only a family has statistics to add to",
           "state the log probability as `log_base = ...`");
    }
    return;
  }
  const Parameter& parameter = model.parameters[draw.parameter];
  draw.amounts.resize(parameter.statistics.size());
  for (const ast::Formula& increment : distribution.increments) {
    add_increment(draw, parameter, distribution, increment, checker);
  }
  const auto is_open_size = [&](const Expr& e) {
    return e.is(Op::Size) && model.plates[e.id()].is_open();
  };
  if (mentions(make(Op::Add, concat(draw.amounts, {draw.log_base})), is_open_size)) {
    fail(distribution.name.span, "one draw cannot depend on the size of an open plate",
         "use the size in `log_marginal`");
  }
}

}  // namespace gtm
