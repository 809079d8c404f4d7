// The model's statements, as the steps of a process.
#include <cctype>

#include "compiler/derive/simplify.hpp"
#include "compiler/teach/sections.hpp"

namespace gtm::teach {

using namespace typeset;  // NOLINT(google-build-using-namespace)
using Sort = Symbols::Sort;

namespace {

/// A list param is named whole, not by its element. A table of counts is named by the caller.
Math arguments_of(Notation& notation, const Exprs& arguments) {
  Maths parts;
  for (const Expr& argument : arguments) {
    if (mentions(argument, Op::Field)) continue;
    const Exprs cell = collect(argument, [](const Expr& e) { return e.is_variable(Role::Value); });
    if (argument.is(Op::Param) && !cell.empty() && argument.operands() == cell) {
      parts.push_back(bold(notation.symbols.of(Sort::Param, argument.id())));
      continue;
    }
    const Notation::Bound bound(notation, cell);
    const Math value = notation(simplify(argument));
    parts.push_back(cell.empty() ? value : scripts(fenced(value), notation(cell)));
  }
  return join(parts);
}

Math sources_of(Notation& notation, const Draw& draw) {
  return join({draw.parameter < 0 ? Math{} : notation.parameter(draw.parameter, draw.keys),
               arguments_of(notation, draw.arguments)});
}

Math distributed(const Math& what, const std::string& name, const Math& arguments) {
  return row(
      {what, relation("∼"), arguments.is_empty() ? word(name) : call(word(name), arguments)});
}

Text over_plates(const Model& model, const Exprs& values) {
  Texts names;
  for (const Expr& value : values) {
    if (value.type().kind == Kind::Member) names.push_back(code(model.name_of(value.type())));
  }
  if (names.empty()) return {};
  return names.size() == 1 ? " over " + names[0] : " over the combinations of " + listed(names);
}

Text step(Notation& notation, const Scope& scope, const std::string& verb, const Text& rest) {
  const Text loops = notation.for_each(scope, "For");
  if (!loops.runs.empty()) return loops + ", " + verb + " " + rest + ".";
  return static_cast<char>(std::toupper(verb[0])) + verb.substr(1) + " " + rest + ".";
}

Text step_of(Notation& notation, const Draw& draw) {
  const Notation::Bound bound(notation, draw.scope.variables);
  if (draw.of == Draw::Of::Count) {
    const Math cell = scripts(notation.symbols.of(Sort::Count, draw.parameter),
                              notation(concat(draw.keys, draw.values)));
    return step(notation, draw.scope, "add", "1 to the count " + Text(cell));
  }
  return step(notation, draw.scope, draw.of == Draw::Of::Latent ? "draw" : "observe",
              Text(distributed(
                  draw.values.size() > 1 ? fenced(notation(draw.values)) : notation(draw.values),
                  draw.distribution, sources_of(notation, draw))) +
                  (draw.parameter < 0 ? over_plates(notation.model, draw.values) : Text()));
}

}  // namespace

Math likelihood_of(Notation& notation, const Draw& draw) {
  return probability(notation(draw.values), sources_of(notation, draw));
}

Math prior_of(Notation& notation, int id) {
  const Parameter& parameter = notation.model.parameters[id];
  Exprs named_arguments = parameter.arguments;
  std::erase_if(named_arguments, [](const Expr& e) { return !mentions(e, Op::Param); });
  return probability(notation.parameter(id, parameter.indices),
                     arguments_of(notation, named_arguments));
}

Block story(Notation& notation) {
  const Model& model = notation.model;
  std::multimap<std::size_t, Text> steps;
  for (int id = 0; id < std::ssize(model.params); ++id) {
    const Param& param = model.params[id];
    if (!param.log_prior) continue;
    const Expr element = named(Op::Param, id, real_type, param.name);
    const Expr log_density = replace(*param.log_prior, [&](const Expr& e) {
      return e.is_variable(Role::Value) ? std::optional(element) : std::nullopt;
    });
    // Outside its support, a density is written as 0.
    const bool is_bounded = log_density.is(Op::Select) && log_density[2].is_number(-infinity);
    steps.emplace(
        0,
        (param.is_list ? "Draw each element of " : "Draw ") + Text(notation(element)) +
            " with density " +
            notation.exp(keep_literals(is_bounded ? log_density[1] : log_density)) +
            (is_bounded ? " where " + Text(notation.condition(simplify(log_density[0]))) : Text()) +
            ".");
  }
  for (int id = 0; id < std::ssize(model.parameters); ++id) {
    const Parameter& parameter = model.parameters[id];
    if (parameter.is_count_table()) continue;
    const Notation::Bound bound(notation, parameter.scope.variables);
    const Math draw = distributed(notation.parameter(id, parameter.indices), parameter.family,
                                  arguments_of(notation, parameter.arguments));
    steps.emplace(parameter.span.begin, step(notation, parameter.scope, "draw",
                                             Text(draw) + over_plates(model, parameter.values)));
  }
  for (const Draw& draw : model.draws) steps.emplace(draw.span.begin, step_of(notation, draw));
  for (const Given& given : model.givens) {
    const Notation::Bound bound(notation, given.scope.variables);
    steps.emplace(given.span.begin,
                  step(notation, given.scope, "take",
                       Text(row({notation(given.latent), relation("="), notation(given.value)})) +
                           " as known"));
  }
  Block block = section("The generative story");
  block.say("The model says that the data could have been made by these steps.");
  Block numbered{Block::Kind::Steps};
  for (const auto& [place, text] : steps) numbered.items.push_back(text);
  block.add(numbered);
  return block;
}

}  // namespace gtm::teach
