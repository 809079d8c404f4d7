// From the full joint, through each conjugate integral, to the collapsed joint.
#include <algorithm>

#include "compiler/derive/simplify.hpp"
#include "compiler/model/statements.hpp"
#include "compiler/model/table_uses.hpp"
#include "compiler/teach/sections.hpp"

namespace gtm::teach {

using namespace typeset;  // NOLINT(google-build-using-namespace)
using Sort = Symbols::Sort;

namespace {

/// Every observed column and latent variable, and the parameters if asked.
Math everything(Notation& notation, bool with_parameters) {
  const Model& model = notation.model;
  Maths all;
  Maths tables;
  const auto add = [&](Sort sort, int id, int part = 0) {
    const Math symbol = bold(notation.symbols.of(sort, id, part));
    if (std::ranges::count(all, symbol) == 0) all.push_back(symbol);
  };
  for (const Draw& draw : model.draws) {
    if (draw.of != Draw::Of::Observation) continue;
    for (const Expr& column :
         collect(make(Op::Add, draw.values), [](const Expr& e) { return e.is(Op::Column); })) {
      add(Sort::Column, column[0].type().of, column.id());
    }
    for (const Expr& has : observed_has(draw)) {
      if (std::ranges::count(tables, word(has.name())) == 0) tables.push_back(word(has.name()));
    }
  }
  for (int id = 0; id < std::ssize(model.latents); ++id) add(Sort::Latent, id);
  for (int id = 0; with_parameters && id < std::ssize(model.parameters); ++id) {
    if (!model.parameters[id].is_count_table()) add(Sort::Parameter, id);
  }
  if (!all.empty()) {
    notation.symbols.note(all[0], "A letter with no subscript stands for all of its instances.");
  }
  all.insert(all.begin(), tables.begin(), tables.end());
  return probability(join(all));
}

/// A formula whose sums over a parameter's cells leave out those with a concentration of 0.
Expr over_support(const Parameter& parameter, const Expr& formula) {
  if (parameter.support.is_true()) return formula;
  return replace(formula, [&](const Expr& e) -> std::optional<Expr> {
    if (!e.is(Op::Sum) || !same_types(scope_of(e).variables, parameter.values)) {
      return std::nullopt;
    }
    const Scope cells = scope_of(e);
    const Substitution renamed = pair_up(parameter.values, cells.variables);
    Substitution inside;
    for (const auto& [written, positive] : parameter.within_support) {
      // A sum of several terms is clearer as it was written.
      if (mentions(positive, Op::Select)) continue;
      inside.emplace(substitute(written, renamed), substitute(positive, renamed));
    }
    return sum({cells.variables, cells.guard && substitute(parameter.support, renamed)},
               substitute(e[1], inside));
  });
}

/// One of a parameter's formulas over its tallies, ready to print.
Expr as_printed(const Notation& notation, int id, const Expr& formula) {
  const Parameter& parameter = notation.model.parameters[id];
  const int per_value = notation.joint.parameters[id].per_value;
  const Expr read =
      replace(over_support(parameter, formula), [&](const Expr& e) -> std::optional<Expr> {
        if (!e.is(Op::Field) || e.operands().empty()) return std::nullopt;
        const int field =
            find_named(notation.joint.tallies[per_value].fields, parameter.statistics[e.id()].name);
        return read_cell(notation.joint.tallies, per_value,
                         concat(parameter.indices, e.operands()))[field];
      });
  return in_tallies(notation.model, notation.joint, id, keep_literals(in_gammas(read)));
}

Expr marginal_of(const Notation& notation, int id) {
  const Parameter& parameter = notation.model.parameters[id];
  Expr cell = as_printed(notation, id, parameter.cell_term);
  if (parameter.values.empty()) return cell;
  const Expr values = over_support(parameter, sum(parameter.values, parameter.value_term));
  return cell + sum({parameter.values, simplify(values[0])}, as_printed(notation, id, values[1]));
}

/// The factors of the joint in which the instance of a parameter appears.
Math factors_with(Notation& notation, int id) {
  const Parameter& parameter = notation.model.parameters[id];
  Maths factors = {prior_of(notation, id)};
  for (const Draw& written : notation.model.draws) {
    if (written.parameter != id) continue;

    Draw draw = written;
    draw.scope = passes_at(written, parameter.indices);
    const Substitution solved = narrow(draw.scope);
    for (Exprs* part : {&draw.values, &draw.arguments}) {
      *part =
          map(*part, [&](const Expr& e) { return substitute(with_other_variables(e), solved); });
    }
    draw.keys = parameter.indices;
    const Notation::Bound bound(notation, draw.scope.variables);
    factors.push_back(notation.product_over(draw.scope, likelihood_of(notation, draw)));
  }
  return join(factors, gap());
}

void integrate(Notation& notation, int id, Block& block) {
  const Parameter& parameter = notation.model.parameters[id];
  const Notation::Bound bound(notation, parameter.scope.variables);
  const Math own = notation.parameter(id, parameter.indices);
  const Math marginal = notation.exp(marginal_of(notation, id));
  if (parameter.is_count_table()) {
    block.say(
        "This is a table of counts, so there is nothing to integrate. The draws from it together "
        "have probability");
    return block.show(marginal);
  }
  const auto integral = [&](const Math& integrand) {
    return row({big("∫", {}), space(), integrand, space(), word("d"), own});
  };
  const bool has_base = std::ranges::any_of(notation.model.draws, [&](const Draw& draw) {
    return draw.parameter == id && !simplify(draw.log_base).is_false();
  });
  const Math factors = integral(factors_with(notation, id));
  const Math becomes = relation(has_base ? "∝" : "=");
  const Text set_aside = has_base ? " Factors that do not depend on " + Text(own) +
                                        " are set aside, and return in the collapsed joint."
                                  : Text();
  if (!parameter.support.is_true()) {
    const Notation::Bound cell(notation, parameter.values);
    block.say("A cell whose concentration is 0 has probability 0 and is never drawn. So " +
              Text(own) + " has only the cells where " +
              notation.condition(simplify(parameter.support)) + ".");
  }
  if (parameter.log_density && parameter.log_likelihood) {
    notation.integrated = id;
    block.say("Gather the prior of " + Text(own) +
              " and every draw from it. The draws enter only through the counts." + set_aside);
    block.show(row({factors, becomes,
                    integral(notation.exp(as_printed(
                        notation, id, *parameter.log_density + *parameter.log_likelihood)))}));
    block.say("The prior is conjugate: the integrand has the form of another " + parameter.family +
              " density, with the counts added in. A density integrates to 1, so the integral is");
    block.show(marginal);
  } else {
    block.say("With " + Text(own) + " integrated out, the family " + code(parameter.family) +
              " gives the draws from it this probability." + set_aside);
    block.show(row({factors, becomes, marginal}));
  }
  if (parameter.open_plate >= 0) {
    block.say(
        "Members have no names of their own, so this is the probability of a partition, and its "
        "products run over the members in use.");
  }
}

}  // namespace

void define_counts(Notation& notation, int id, Block& into) {
  const Tally& tally = notation.joint.tallies[id];
  if (tally.use != Tally::Use::Statistics && tally.use != Tally::Use::Histogram) return;
  const Notation::Bound bound(notation, loops_of(notation.model, tally.indices).variables);
  const Exprs cell = read_cell(notation.joint.tallies, id, tally.indices);
  for (int field = 0; field < std::ssize(cell); ++field) {
    const Expr total = definition_of(notation.joint, id, field, tally.indices);
    if (!total.is_false()) into.show(row({notation(cell[field]), relation("="), notation(total)}));
  }
}

Block full_joint(Notation& notation) {
  const Model& model = notation.model;
  Maths groups;
  for (int id = 0; id <= std::ssize(model.parameters); ++id) {
    Maths factors;
    const bool is_parameter = id < std::ssize(model.parameters);
    if (is_parameter && !model.parameters[id].is_count_table()) {
      const Notation::Bound bound(notation, model.parameters[id].scope.variables);
      factors.push_back(notation.product_over(model.parameters[id].scope, prior_of(notation, id)));
    }
    for (const Draw& draw : model.draws) {
      if (draw.parameter != (is_parameter ? id : -1) || draw.of == Draw::Of::Count) continue;
      const Notation::Bound bound(notation, draw.scope.variables);
      factors.push_back(notation.product_over({draw.scope.variables, simplify(draw.scope.guard)},
                                              likelihood_of(notation, draw)));
    }
    groups.push_back(factors.size() > 1 ? fenced(join(factors, gap())) : row(factors));
  }
  const Math product = join(groups, binary("×"));
  if (product.is_empty()) return {};
  Block block = section("The full joint");
  block.say(
      "The joint has one factor for each draw of the story. Here each parameter's prior stands "
      "with the draws from it.");
  block.show(row({everything(notation, true), relation("="), product}));
  if (std::ranges::any_of(model.params,
                          [](const Param& param) { return param.log_prior.has_value(); })) {
    block.say("This and what follows are for fixed values of the sampled hyperparameters.");
  }
  return block;
}

Block integrals(Notation& notation) {
  Block block = section("Integrating the parameters out");
  if (notation.model.parameters.empty()) return block;
  block.say("No factor holds two parameters, so each can be integrated out alone.");
  for (int id = 0; id < std::ssize(notation.model.parameters); ++id) {
    const bool is_table = notation.model.parameters[id].is_count_table();
    Block part = section((is_table ? "The counts " : "The parameter ") +
                             Text(notation.symbols.of(Sort::Parameter, id)),
                         true);
    part.say("Define the counts");
    const auto [per_cell, per_value] = notation.joint.parameters[id];
    if (per_value >= 0) define_counts(notation, per_value, part);
    define_counts(notation, per_cell, part);
    if (part.inner.size() == 1) {
      part.inner[0].text = "Nothing is drawn from it, so its counts are all 0.";
    }
    integrate(notation, id, part);
    block.add(part);
  }
  return block;
}

Block collapsed_joint(Notation& notation) {
  const Model& model = notation.model;
  Maths factors;
  Texts weights;
  for (int id = 0; id < std::ssize(model.parameters); ++id) {
    const Parameter& parameter = model.parameters[id];
    Product product = product_of(model, marginal_of(notation, id));
    if (!parameter.scope.variables.empty() || !parameter.weight.is_true()) {
      product = {{.form = Power::Form::Over,
                  .exponent = parameter.weight,
                  .scope = parameter.scope,
                  .inner = product}};
    }
    factors.push_back(notation(product));
    if (!parameter.weight.is_true()) {
      weights.push_back("the factor of " + owner_of(notation, id) + " to the power " +
                        notation(parameter.weight));
    }
  }
  for (const Draw& draw : model.draws) {
    if (simplify(draw.log_base).is_false()) continue;
    const Expr weight = draw.parameter < 0 ? 1 : model.parameters[draw.parameter].weight;
    factors.push_back(notation.exp(weight * sum(draw.scope, keep_literals(draw.log_base))));
  }
  if (factors.empty()) return {};
  Block block = section("The collapsed joint");
  block.say("With the parameters integrated out, the joint is a function of the counts.");
  block.show(
      row({everything(notation, false), relation(weights.empty() ? "=" : "∝"), times(factors)}));
  if (!weights.empty()) {
    block.say("This is where a weight enters: the model raises " + listed(weights) +
              ", after the integral.");
  }
  return block;
}

}  // namespace gtm::teach
