#include "compiler/analyse/definitions.hpp"

#include <fmt/core.h>

#include <limits>
#include <set>

#include "compiler/analyse/families.hpp"
#include "compiler/analyse/origin.hpp"
#include "compiler/analyse/support.hpp"
#include "compiler/syntax/faults.hpp"

namespace gtm {
namespace {

PlatesSymbol any_plate(Model& model, const ast::Name& name, bool open) {
  // Of the greatest size, so that a formula may name a member by any number.
  model.plates.push_back({{name.text, {}, name.span},
                          open ? Plate::Members::Open : Plate::Members::Fixed,
                          std::numeric_limits<int>::max()});
  return {{static_cast<int>(model.plates.size()) - 1}};
}

Expr any_value(const ast::Name& name, Type type, const Arguments& earlier) {
  return variable(Role::Other, static_cast<int>(earlier.size()), type, name.text);
}

Arguments any_arguments(Model& model, const std::vector<ast::TypedName>& signature,
                        Arguments bound = {}) {
  const auto bind = [&](const ast::Name& name, Symbol symbol) {
    bound.push_back({name, std::move(symbol), name.span});
  };
  for (const ast::TypedName& formal : signature) {
    if (formal.is("parameter")) continue;
    if (formal.is("plate") || formal.is("open")) {
      bind(formal.name, any_plate(model, formal.name, formal.is("open")));
      continue;
    }
    if (formal.is("counts")) {
      bind(plate_of_counts(formal), any_plate(model, plate_of_counts(formal), false));
    }
    const Expr value =
        any_value(formal.name, formal.is("counts") ? int_type : argument_type(formal), bound);
    const Exprs cells = member_variables(plates_named(formal.over, bound), Role::Value, "v");
    bind(formal.name, cells.empty() ? Symbol(value) : PerValueSymbol{cells, value});
  }
  return bound;
}

void check_draw(Model& model, const ast::Distribution& distribution, int parameter,
                const Arguments& of_family) {
  Arguments arguments = any_arguments(model, distribution.arguments, of_family);
  const ast::TypedName& value = distribution.value;
  if (!value.over.empty()) {
    fail(value.type_span(), "a distribution gives one value",
         "its type is `bool`, `int`, `real`, a plate argument `P`, or `P * P`");
  }
  Draw draw;
  draw.parameter = parameter;
  for (const Type type : value_types(distribution, arguments)) {
    draw.values.push_back(any_value(value.name, type, arguments));
  }
  arguments.push_back({value.name, symbol_of(draw.values), value.name.span});
  add_requirements(model, distribution.name, distribution.requirements, arguments, {});
  apply_distribution(model, draw, distribution, arguments);
}

void require_new(const ast::Name& name, std::string_view what, std::set<std::string>& seen) {
  if (seen.insert(name.text).second) return;
  fail(name.span, fmt::format("this family already has {} `{}`", what, name.text),
       "choose another name");
}

}  // namespace

void check_definition(const ast::Family& family) {
  for (const ast::TypedName& formal : family.arguments) {
    if (!formal.is("parameter") && !formal.is("counts")) continue;
    fail(formal.type_span(), "a family's arguments are numbers and plates",
         "only a distribution takes a `parameter` or `counts`");
  }
  Model model;
  Arguments arguments = any_arguments(model, family.arguments);
  Parameter& parameter = model.parameters.emplace_back();
  parameter.prior = family.name.text;
  for (int id = 0; id < std::ssize(model.plates); ++id) {
    if (model.plates[id].is_open()) parameter.open_plate = id;
  }
  declare_statistics(parameter, family, arguments);

  Faults faults;
  faults.attempt([&] { add_requirements(model, family.name, family.requirements, arguments, {}); });
  faults.attempt([&] { check_support_lines(family); });
  bind_origin(model, 0, family, OriginSource::Declared, arguments);
  std::set<std::string> distributions;
  for (const ast::Distribution& distribution : family.distributions) {
    faults.attempt([&] {
      require_new(distribution.name, "a distribution", distributions);
      check_draw(model, distribution, 0, arguments);
    });
  }
  faults.attempt([&] {
    apply_family(model, 0, family, arguments);
    std::set<std::string> estimates;
    for (const ast::Formula& estimate : family.estimates) {
      require_new(head_of(estimate.target), "an estimate", estimates);
    }
  });
  faults.raise();
}

void check_definition(const ast::Distribution& distribution) {
  Model model;
  check_draw(model, distribution, -1, {});
}

}  // namespace gtm
