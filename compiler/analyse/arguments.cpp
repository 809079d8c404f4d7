#include "compiler/analyse/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/analyse/library.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

Symbol plate_argument(const ast::Name& callee, bool open, const ast::Expr& syntax,
                      Checker& checker) {
  const std::vector<int> plates = checker.plates(syntax);
  if (open && plates.size() > 1) {
    fail(syntax.span, fmt::format("`{}` takes one open plate", callee.text));
  }
  for (const int id : plates) {
    const Plate& plate = checker.model().plates[id];
    if (plate.is_open() == open) continue;
    if (open) {
      fail(syntax.span,
           fmt::format("`{}` needs an open plate, and `{}` is not open", callee.text, plate.name),
           fmt::format("declare it as `plate {} open`, or use `Dirichlet`", plate.name));
    }
    fail(syntax.span,
         fmt::format("`{}` cannot range over `{}`, which is open", callee.text, plate.name),
         "draw from a `CRP` or `CRP2` parameter, or give the plate a size");
  }
  return PlatesSymbol{plates};
}

/// A count table binds two names: itself, and the plate of its last key.
void bind_counts(const ast::TypedName& formal, const ast::Expr& syntax, Checker& checker,
                 Arguments& bound) {
  const std::optional<ParameterSymbol> table = checker.instance(syntax);
  if (!table || !checker.model().parameters[table->id].is_count_table()) {
    if (!table) checker.value(syntax);
    fail(syntax.span, fmt::format("`{}` is not a count table", syntax.span.text()),
         "fill one in an earlier loop, as in `count ends[sender[l]]`");
  }
  const Type last = checker.model().parameters[table->id].values[0].type();
  bound.push_back({plate_of_counts(formal), PlatesSymbol{{last.of}}, syntax.span});
  bound.push_back({formal.name, *table, syntax.span});
}

Argument number_argument(const ast::Name& callee, const ast::TypedName& formal,
                         const ast::Expr& syntax, Checker& checker, const Arguments& bound) {
  if (formal.is("constant")) {
    const Expr value = checker.number(syntax);
    checker.require_not_sampled(value, syntax.span,
                                fmt::format("`{}` is not normalised, so it", callee.text));
    return {formal.name, value, syntax.span};
  }
  if (formal.over.empty()) {
    return {formal.name, checker.typed(syntax, argument_type(formal)), syntax.span};
  }
  std::optional<ast::Name> cell;
  for (const Argument& plate : bound) {
    if (formal.over.size() == 1 && plate.name.text == formal.over[0].text) cell = plate.cell;
  }
  const Exprs cells =
      member_variables(plates_named(formal.over, bound), Role::Value, cell ? cell->text : "v");
  return {formal.name, PerValueSymbol{cells, checker.per_value(syntax, cells, cell)}, syntax.span,
          cell};
}

bool has_number_for_each(const ast::Name& plate, const std::vector<ast::TypedName>& signature) {
  return std::ranges::any_of(signature, [&](const ast::TypedName& formal) {
    return formal.is("real") && formal.over.size() == 1 && formal.over[0].text == plate.text;
  });
}

}  // namespace

Arguments bind_arguments(const ast::Name& callee, const std::vector<ast::TypedName>& signature,
                         const ast::Expr& call, Checker& checker, Arguments earlier) {
  require_operands(call, signature.size(), signature_of(callee, signature));
  Arguments bound = std::move(earlier);
  for (std::size_t i = 0; i < signature.size(); ++i) {
    const ast::TypedName& formal = signature[i];
    const ast::Expr& syntax = call.operands[i];
    if (formal.is("plate") || formal.is("open")) {
      const bool names_cells = syntax.form == ast::Expr::Form::Binder && formal.is("plate") &&
                               has_number_for_each(formal.name, signature);
      bound.push_back({formal.name,
                       plate_argument(callee, formal.is("open"),
                                      names_cells ? syntax.operands[0] : syntax, checker),
                       syntax.span});
      if (names_cells) bound.back().cell = {syntax.text, syntax.span};
    } else if (formal.is("counts")) {
      bind_counts(formal, syntax, checker, bound);
    } else if (!formal.is("parameter")) {
      bound.push_back(number_argument(callee, formal, syntax, checker, bound));
    }
  }
  return bound;
}

std::vector<int> plates_named(const std::vector<ast::Name>& product, const Arguments& arguments) {
  if (product.empty()) return {};
  const Names known = names_for(arguments);
  std::vector<int> plates;
  for (const ast::Name& name : product) {
    const auto* found = std::get_if<PlatesSymbol>(&known.at(name));
    if (found == nullptr) {
      fail(name.span, fmt::format("`{}` is not a plate", name.text),
           "name an argument whose type is `plate` or `open`");
    }
    std::ranges::copy(found->plates, std::back_inserter(plates));
  }
  return plates;
}

std::optional<Type> number_type(const ast::TypedName& typed) {
  if (typed.is("bool")) return bool_type;
  if (typed.is("int")) return int_type;
  if (typed.is("real")) return real_type;
  return std::nullopt;
}

Type argument_type(const ast::TypedName& formal) {
  if (formal.is("constant") && formal.over.empty()) return real_type;
  const std::optional<Type> type = number_type(formal);
  if (type && (formal.over.empty() || type == real_type)) return *type;
  fail(formal.type_span(), "this is no type of argument",
       "the types are `real`, `int`, `bool`, `constant`, `real[P]`, `plate`, `open`, `parameter` "
       "and `counts[P]`");
}

const ast::Name& plate_of_counts(const ast::TypedName& formal) {
  if (formal.over.size() == 1) return formal.over[0];
  fail(formal.type_span(), "a count table names the plate of its last key", "write `counts[P]`");
}

Expr* number_in(Argument& argument) {
  auto* cells = std::get_if<PerValueSymbol>(&argument.symbol);
  return cells != nullptr ? &cells->body : std::get_if<Expr>(&argument.symbol);
}

Names names_for(const Arguments& arguments) {
  Names known;
  for (const Argument& argument : arguments) known.declare(argument.name, argument.symbol);
  return known;
}

Expr add_requirements(Model& model, const ast::Name& callee,
                      const std::vector<ast::Expr>& conditions, Arguments arguments,
                      const Scope& scope, const std::vector<ast::Expr>& support_lines) {
  // `require alpha > 0` speaks of every member's value at once.
  for (Argument& argument : arguments) {
    if (const Expr* value = number_in(argument)) argument.symbol = Expr(*value);
  }
  const Names known = names_for(arguments);
  Expr all = boolean(true);
  for (const ast::Expr& condition : conditions) {
    Requirement requirement{condition.span,
                            scope,
                            Checker(model, known, {}, Checker::In::Family).condition(condition),
                            fmt::format("`{}` needs {}", callee.text, condition.span.text()),
                            {}};
    for (Argument& argument : arguments) {
      if (number_in(argument) == nullptr || !mentions_name(condition, argument.name.text)) continue;
      requirement.span = argument.span;
      const bool allows_zero = std::ranges::any_of(support_lines, [&](const ast::Expr& line) {
        return line.span.text() == condition.span.text();
      });
      if (argument.cell && allows_zero) requirement.link = ", or 0 to leave a cell out, but";
      requirement.shown.push_back({std::string(argument.span.text()), *number_in(argument)});
    }
    model.requirements.push_back(requirement);
    all = all && requirement.condition;
  }
  return all;
}

}  // namespace gtm
