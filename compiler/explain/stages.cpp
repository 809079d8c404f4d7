#include "compiler/explain/stages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/explain/formula.hpp"
#include "compiler/model/graph.hpp"

namespace gtm {
namespace {

std::string describe_scope(const Model& model, const Scope& scope) {
  std::vector<std::string> loops;
  for (const Expr& loop : scope.variables) {
    const Type type = loop.type();
    loops.push_back(
        fmt::format("{} in {}", loop.name(),
                    type.kind == Kind::Row ? model.tables[type.of].name : model.name_of(type)));
  }
  if (loops.empty()) return scope.guard.is_true() ? "" : "if " + to_text(scope.guard);
  return fmt::format("for {}{}", fmt::join(loops, ", "),
                     scope.guard.is_true() ? "" : " where " + to_text(scope.guard));
}

std::string scoped(const Model& model, const Scope& scope, const std::string& statement) {
  const std::string loops = describe_scope(model, scope);
  return loops.empty() ? statement : loops + ": " + statement;
}

std::string describe_step(const Model& model, const Tallies& tallies, const Step& step,
                          int indent) {
  const std::string loops = describe_scope(model, step.scope);
  std::string text = loops.empty() ? "" : fmt::format("{:{}}{}:\n", "", indent, loops);
  if (!loops.empty()) indent += 2;
  for (const Step& inner : step.inner) text += describe_step(model, tallies, inner, indent);
  if (!step.increment) return text;
  const Increment& increment = *step.increment;
  if (!increment.gain.is_false()) {
    text += fmt::format("{:{}}weight = weight {}\n", "", indent,
                        fmt::join(as_factors(increment.gain), " "));
  }
  const Exprs cell = read_cell(tallies, increment.tally, increment.keys);
  for (std::size_t i = 0; i < cell.size(); ++i) {
    if (!increment.amounts[i].is_false()) {
      text += fmt::format("{:{}}{} += {}\n", "", indent, to_text(cell[i]),
                          to_text(increment.amounts[i]));
    }
  }
  return text;
}

std::string describe_steps(const Model& model, const Tallies& tallies, std::string_view title,
                           const Steps& steps, int indent) {
  std::string text = steps.empty() ? "" : fmt::format("{:{}}{}\n", "", indent, title);
  for (const Step& step : steps) text += describe_step(model, tallies, step, indent + 2);
  return text;
}

std::string describe_draw(const Model& model, const Draw& draw) {
  const std::string source = draw.parameter < 0 ? "" : model.parameters[draw.parameter].name;
  if (draw.of == Draw::Of::Count) {
    return fmt::format("count {}[{}]", source, to_text(concat(draw.keys, draw.values)));
  }
  const std::string values =
      draw.values.size() > 1 ? "(" + to_text(draw.values) + ")" : to_text(draw.values);
  return fmt::format(
      "{}{} ~ {}{}", draw.of == Draw::Of::Observation ? "observe " : "", values, draw.distribution,
      source.empty()
          ? ""
          : fmt::format("({}{})", source, draw.keys.empty() ? "" : "[" + to_text(draw.keys) + "]"));
}

std::string describe_conditional(const Model& model, const Tallies& tallies,
                                 const Conditional& conditional) {
  const Unit& unit = conditional.unit;
  std::vector<std::string> choices;
  std::vector<int> block;
  for (std::size_t i = 0; i < unit.latents.size(); ++i) {
    choices.push_back(
        fmt::format("{} = {}", to_text(unit.latents[i]), to_text(unit.candidates[i])));
    block.push_back(unit.latents[i].id());
  }
  std::string text = fmt::format("P({} | the rest) is proportional to\n", fmt::join(choices, ", "));
  std::vector<std::string> factors;
  Exprs violations;
  for (const auto& [tally, change] : conditional.factors) {
    if (!change.violations.is_false()) violations.push_back(change.violations);
    if (!change.log_weight.is_false()) {
      std::ranges::copy(as_factors(change.log_weight), std::back_inserter(factors));
    }
  }
  if (!conditional.trials.empty()) factors.emplace_back("* weight");
  if (factors.empty() || factors[0].starts_with('/')) factors.insert(factors.begin(), "* 1");
  factors[0][0] = ' ';
  text += fmt::format("    {}\n", fmt::join(factors, "\n    "));
  if (!conditional.allowed.is_true()) {
    text += fmt::format("  among candidates where {}\n", to_text(conditional.allowed));
  }
  if (!violations.empty()) {
    text += fmt::format("  among candidates that leave fewest draws impossible: least {}\n",
                        to_text(make(Op::Add, violations)));
  }
  text += describe_steps(model, tallies,
                         "where the rows that it moves are grouped:", conditional.groupings, 2);
  text += describe_steps(
      model, tallies,
      "where weight starts at 1, and these steps are run and taken back:", conditional.trials, 2);
  text += describe_steps(model, tallies,
                         "Statistics are read with these rows taken out:", conditional.steps, 2);
  return text +
         fmt::format("  Markov blanket: {}\n", fmt::join(markov_blanket(model, block), ", "));
}

}  // namespace

std::string describe_table(const Model& model, const Table& table) {
  std::vector<std::string> columns;
  std::vector<std::string> key;
  columns.reserve(table.columns.size());
  key.reserve(table.key.size());
  for (const auto& [name, type] : table.columns) {
    columns.push_back(name + ": " + model.name_of(type));
  }
  for (const int column : table.key) key.push_back(table.columns[column].name);
  return fmt::format("{}({}){}", table.name, fmt::join(columns, ", "),
                     key.empty() ? "" : fmt::format(" key({})", fmt::join(key, ", ")));
}

std::string describe_shape(const Model& model, const std::string& name, const Exprs& indices) {
  std::vector<std::string> types;
  for (const Expr& index : indices) types.push_back(model.name_of(index.type()));
  return types.empty() ? name : fmt::format("{}[{}]", name, fmt::join(types, ", "));
}

std::string describe_model(const Model& model) {
  std::string text;
  for (const Param& param : model.params) {
    text += fmt::format("param {} = {}{}{}{}\n", param.name, param.is_list ? "[" : "",
                        fmt::join(param.values, ", "), param.is_list ? "]" : "",
                        param.log_prior ? ", sampled" : "");
  }
  for (const Plate& plate : model.plates) {
    text += fmt::format("plate {}{}\n", plate.name,
                        plate.is_fixed()  ? fmt::format(" = {}", plate.fixed_size)
                        : plate.is_open() ? " open"
                                          : "");
  }
  for (const Table& table : model.tables) text += "data " + describe_table(model, table) + "\n";
  for (const Parameter& parameter : model.parameters) {
    const std::string shape = describe_shape(
        model, parameter.name,
        concat(parameter.indices, parameter.is_count_table() ? parameter.values : Exprs{}));
    text += parameter.is_count_table()
                ? fmt::format("counts {}\n", shape)
                : fmt::format(
                      "parameter {} ~ {}{}\n", shape, parameter.prior,
                      parameter.weight.is_true() ? "" : ", weight " + to_text(parameter.weight));
  }
  for (const Latent& latent : model.latents) {
    text += fmt::format("latent {}: {}\n", describe_shape(model, latent.name, latent.indices),
                        model.name_of(latent.type));
  }
  for (const Draw& draw : model.draws) {
    text += scoped(model, draw.scope, describe_draw(model, draw)) + "\n";
  }
  for (const Given& given : model.givens) {
    text += scoped(model, given.scope,
                   fmt::format("given {} = {}", to_text(given.latent), to_text(given.value))) +
            "\n";
  }
  return text;
}

std::string describe_joint(const Model& model, const Joint& joint) {
  std::string text = describe_steps(model, joint.tallies, "Statistics", counting_steps(joint), 0) +
                     "log joint =\n";
  std::string_view sign = " ";
  for (int id = 0; id < std::ssize(joint.tallies); ++id) {
    const Tally& tally = joint.tallies[id];
    if (tally.term.is_false()) continue;
    const Expr term =
        at_cell(tally, tally.term, tally.indices, read_cell(joint.tallies, id, tally.indices));
    const Scope cells = loops_of(model, tally.indices);
    text += cells.variables.empty()
                ? fmt::format("  {} ({})\n", sign, to_text(term))
                : fmt::format("  {} sum({}{}: {})\n", sign, describe_scope(model, cells).substr(4),
                              tally.skips_empty ? " in use" : "", to_text(term));
    sign = "+";
  }
  for (const Param& param : model.params) {
    if (param.log_prior) {
      text += fmt::format("  + sum(x in {}: {})\n", param.name, to_text(*param.log_prior));
    }
  }
  return text;
}

std::string describe_conditionals(const Model& model, const Joint& joint,
                                  const std::vector<Conditional>& conditionals) {
  std::vector<std::string> parts;
  parts.reserve(conditionals.size());
  for (const Conditional& conditional : conditionals) {
    parts.push_back(describe_conditional(model, joint.tallies, conditional));
  }
  return parts.empty() ? "The model has no latent variables.\n"
                       : fmt::format("{}", fmt::join(parts, "\n"));
}

}  // namespace gtm
