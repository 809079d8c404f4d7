// Statements that draw, observe, count or give a value.
#include <fmt/format.h>

#include <algorithm>

#include "compiler/analyse/analyser.hpp"
#include "compiler/analyse/counts.hpp"
#include "compiler/analyse/families.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

using Form = ast::Expr::Form;

std::span<const ast::Expr> targets_of(const ast::Draw& draw) {
  return draw.target.form == Form::Tuple ? std::span(draw.target.operands)
                                         : std::span(&draw.target, 1);
}

}  // namespace

void Analyser::require_closed_loops(const Span& span) const {
  for (const Expr& axis : context_.axes) {
    if (!model_.is_open(axis.type())) continue;
    fail(span,
         fmt::format("a loop over the open plate `{}` can declare only parameters",
                     model_.plates[axis.type().of].name),
         "its members come and go; move this to a loop over data");
  }
}

Draw Analyser::draw_here(Draw::Of of, const ast::Statement& statement) const {
  Draw draw;
  draw.of = of;
  draw.span = statement.span;
  draw.scope = context_.scope;
  draw.axes = context_.axes;
  return draw;
}

Arguments Analyser::family_arguments_at(const Draw& draw) const {
  const auto prior = priors_.find(draw.parameter);
  if (prior == priors_.end()) return {};
  Arguments arguments = prior->second.arguments;
  const Substitution at_keys = pair_up(model_.parameters[draw.parameter].indices, draw.keys);
  for (Argument& argument : arguments) {
    if (Expr* value = number_in(argument)) *value = substitute(*value, at_keys);
  }
  return arguments;
}

void Analyser::read_counts(Draw& draw, Arguments& arguments) {
  for (Argument& argument : arguments) {
    const auto* table = std::get_if<ParameterSymbol>(&argument.symbol);
    if (table == nullptr) continue;
    const Parameter& counts = model_.parameters[table->id];
    if (draw.parameter >= 0) {
      fail(argument.span, "a distribution draws from one parameter or one count table");
    }
    if (filling_.contains(table->id)) {
      fail(argument.span, fmt::format("`{}` is read inside a loop that fills it", counts.name),
           "move this draw to a later loop");
    }
    read_.insert(table->id);
    draw.parameter = table->id;
    draw.keys = table->keys.value_or(Exprs{});
    argument.symbol = counts_as_argument(counts);
  }
}

Expr Analyser::observed_value(const ast::Expr& target, Type type, const ast::Expr& distribution) {
  Checker check = checker();
  const Expr written = check.value(target);
  const bool is_label = written.type().kind == Kind::Member;
  if (written.type() != type &&
      (is_label || (type.kind == Kind::Member && written.is(Op::Column)))) {
    fail(target.span,
         fmt::format("`{}` gives {}, but `{}` is {}", distribution.span.text(),
                     describe(type, model_), target.span.text(), describe(written.type(), model_)),
         is_label
             ? fmt::format("draw it from a distribution over `{0}`, such as `Categorical(p)` "
                           "with `p ~ Dirichlet({0}, 1)`",
                           model_.name_of(written.type()))
             : fmt::format("declare the column as `{}: {}`", written.name(), model_.name_of(type)));
  }
  Expr value = check.convert(written, type, target.span);
  check.require_no_latent(
      value, target.span, "what is observed",
      "observe an expression of data alone; `given` holds a latent variable at a known value");
  check.require_not_sampled(value, target.span, "what is observed");
  effects_.observed.push_back(value);
  if (mentions(value, Op::Div)) {
    model_.requirements.push_back({target.span,
                                   context_.scope,
                                   less(value, number(infinity)) && less(number(-infinity), value),
                                   "an observation must be finite",
                                   {{std::string(target.span.text()), value}}});
  }
  return value;
}

Exprs Analyser::left_side(const ast::Draw& draw, const std::vector<Type>& types,
                          const ast::Statement& statement) {
  const auto targets = targets_of(draw);
  if (targets.size() != types.size()) {
    fail(draw.target.span,
         fmt::format("`{}` gives {}, not {}", draw.distribution.span.text(),
                     counted(std::ssize(types), "value"), targets.size()),
         types.size() == 1 ? "draw each on a line of its own"
                           : "draw them together, as in `(a[n], b[n]) ~ ...`");
  }
  Exprs values;
  std::vector<int> block;
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (draw.observed) {
      values.push_back(observed_value(targets[i], types[i], draw.distribution));
    } else if (types[i].is_finite()) {
      const std::size_t known = model_.latents.size();
      values.push_back(declare_latent(targets[i], types[i], statement));
      if (model_.latents.size() > known) block.push_back(values.back().id());
    } else {
      fail(draw.distribution.span,
           fmt::format("`{}` can only be observed: a latent variable must be a member or a bool",
                       draw.distribution.text),
           with_note("write `observe COLUMN ~ ...`",
                     "the sampler weighs every value that a latent variable can take, so there "
                     "must be a list of them"));
    }
  }
  if (!block.empty()) model_.blocks.push_back(block);
  return values;
}

void Analyser::declare_ahead(const ast::Draw& draw, const ast::Statement& statement) {
  const auto targets = targets_of(draw);
  const auto reads_itself = [&](const ast::Expr& target) {
    return target.form == Form::Index && names_.find(head_of(target).text) == nullptr &&
           mentions_name(draw.distribution, head_of(target).text);
  };
  if (draw.observed || std::ranges::none_of(targets, reads_itself)) return;
  for (const ast::Expr& operand : draw.distribution.operands) {
    const auto* parameter = operand.form == Form::Index
                                ? std::get_if<ParameterSymbol>(names_.find(head_of(operand).text))
                                : nullptr;
    if (parameter == nullptr) continue;
    // The family alone settles the type: a member for statistics of each member, or else a bool.
    std::vector<Type> types;
    for (const Expr& value : model_.parameters[parameter->id].values) types.push_back(value.type());
    if (types.empty()) types = {bool_type};
    for (const Expr& latent : left_side(draw, types, statement)) awaited_.insert(latent.name());
    return;
  }
}

void Analyser::analyse(const ast::Draw& draw, const ast::Statement& statement) {
  const ast::Expr& call = draw.distribution;
  if (call.form != Form::Call) {
    fail(call.span, "expected a distribution",
         "write it with its arguments, as in `Categorical(theta)`");
  }
  if (const ast::Family* family = library_.family(call.text)) {
    return declare_parameter(draw, *family, statement);
  }
  require_closed_loops(statement.span);

  Draw result = draw_here(draw.observed ? Draw::Of::Observation : Draw::Of::Latent, statement);
  result.target = draw.target.span.text();
  result.distribution = call.text;
  declare_ahead(draw, statement);
  const ast::Distribution& distribution = resolve(call, result);

  Checker check = checker();
  const Arguments of_family = family_arguments_at(result);
  Arguments arguments =
      bind_arguments(distribution.name, distribution.arguments, call, check, of_family);
  read_counts(result, arguments);
  result.values = left_side(draw, value_types(distribution, arguments), statement);
  arguments.push_back({distribution.value.name, symbol_of(result.values), draw.target.span});
  result.support = add_requirements(model_, distribution.name, distribution.requirements, arguments,
                                    context_.scope);

  arguments.erase(arguments.begin(), arguments.begin() + std::ssize(of_family));
  likelihoods_.push_back({model_.draws.size(), &distribution, arguments});
  model_.draws.push_back(result);
}

void Analyser::analyse(const ast::Count& count, const ast::Statement& statement) {
  require_closed_loops(statement.span);
  if (count.cell.form != Form::Index) {
    fail(count.cell.span, "`count` adds 1 to a cell of a table", "write `count TABLE[KEY]`");
  }
  const ast::Name name = head_of(count.cell);
  Checker check = checker();
  if (names_.find(name.text) == nullptr) {
    Exprs keys;
    for (const ast::Expr& key : brackets_of(count.cell)) {
      const Kind kind = keys.emplace_back(check.value(key)).type().kind;
      const bool is_last = keys.size() == brackets_of(count.cell).size();
      if (kind == Kind::Member || (!is_last && keys.back().type().is_finite())) continue;
      fail(key.span, "this cannot be a key of a count table",
           "keys are members, rows, pairs or bools, and the last is a member");
    }
    names_.declare(name, ParameterSymbol{static_cast<int>(model_.parameters.size()), std::nullopt});
    model_.parameters.push_back(
        count_table(model_, {name.text, statement.doc, statement.span}, keys));
  }
  const auto* symbol = std::get_if<ParameterSymbol>(&names_.at(name));
  if (symbol == nullptr || symbol->keys || !model_.parameters[symbol->id].is_count_table()) {
    names_.fail_taken(name);
  }
  if (read_.contains(symbol->id)) {
    fail(statement.span, fmt::format("`{}` has already been read", name.text),
         "fill a count table in loops that come before every draw from it");
  }
  filling_.insert(symbol->id);

  const Parameter& table = model_.parameters[symbol->id];
  Draw result = draw_here(Draw::Of::Count, statement);
  result.parameter = symbol->id;
  result.keys = check.indices(count.cell, concat(table.indices, table.values));
  result.values = {result.keys.back()};
  result.keys.pop_back();
  result.amounts = count_amounts();
  model_.draws.push_back(result);
}

void Analyser::analyse(const ast::Given& given, const ast::Statement& statement) {
  require_closed_loops(statement.span);
  Checker check = checker();
  const Expr latent = check.instance(given.target) ? Expr() : check.value(given.target);
  if (!latent.is(Op::Latent)) {
    fail(given.target.span,
         fmt::format("`given` holds a latent variable at a known value, and `{}` is not one",
                     given.target.span.text()),
         "write it as in `given topic[r.event] = r.topic`");
  }
  const Expr value = check.typed(given.value, latent.type());
  check.require_no_latent(make(Op::Add, concat(latent.operands(), {value, context_.scope.guard})),
                          statement.span, "what is given",
                          "take the variable's indices and its value from data");
  model_.givens.push_back({statement.span, context_.scope, latent, value});
}

void Analyser::analyse(const ast::Require& require, const ast::Statement& statement) {
  require_closed_loops(statement.span);
  Checker check = checker();
  const Expr condition = check.typed(require.condition, bool_type);
  const Expr whole = make(Op::Add, {condition, context_.scope.guard});
  check.require_no_latent(whole, statement.span, "what is required",
                          "state a condition on the data and fixed params");
  if (model_.mentions_sampled(whole)) {
    fail(statement.span, "what is required cannot depend on a sampled param",
         "state a condition on the data and fixed params");
  }
  std::string message = "this does not hold" + (statement.doc.empty() ? "" : ". " + statement.doc);
  std::ranges::replace(message, '\n', ' ');
  model_.requirements.push_back({require.condition.span, context_.scope, condition, message});
}

}  // namespace gtm
