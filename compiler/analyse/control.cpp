// Loops and branches.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compiler/analyse/analyser.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

using Form = ast::Expr::Form;

void require_variables(const ast::For& loop, std::size_t count, bool unordered,
                       std::string_view form) {
  if (loop.variables.size() == count && loop.unordered == unordered) return;
  fail(loop.variables.front().span.through(loop.variables.back().span),
       "these variables do not fit what the loop runs over", fmt::format("write {}", form));
}

}  // namespace

Expr Analyser::enter_variable(const ast::Name& name, Type type) {
  Exprs& variables = context_.scope.variables;
  Expr entered = variable(Role::Loop, static_cast<int>(variables.size()), type, name.text);
  variables.push_back(entered);
  names_.declare(name, entered, false);
  return entered;
}

void Analyser::enter_members(const ast::For& loop, int plate) {
  require_variables(
      loop, loop.unordered ? 2 : 1, loop.unordered,
      fmt::format("`for k in {0}`, or `for {{g, h}} in {0}` for unordered pairs", loop.range.text));
  if (loop.by) {
    fail(loop.by->span, "`by` groups the rows of a table, and this loop is over a plate",
         "remove it");
  }
  const Expr low = enter_variable(loop.variables[0], {Kind::Member, plate});
  if (!loop.unordered) return context_.axes.push_back(low);
  const Expr high = enter_variable(loop.variables[1], low.type());
  context_.axes.push_back(named(Op::Pair, 0, {Kind::MemberPair, plate}, {}, {low, high}));
  context_.scope.guard = context_.scope.guard && pair_guard(model_, context_.axes.back());
}

int Analyser::grouping_of(const ast::For& loop, int table) {
  Grouping grouping{table, -1};
  if (loop.by) {
    const Table& declared = model_.tables[table];
    grouping.by = column_named(declared, *loop.by);
    if (declared.columns[grouping.by].type.kind != Kind::Member) {
      fail(loop.by->span,
           fmt::format("rows are grouped by a column of members, and `{}` holds numbers",
                       loop.by->text),
           "declare a plate as the column's type");
    }
  }
  const auto found = std::ranges::find(model_.groupings, grouping);
  const int id = static_cast<int>(found - model_.groupings.begin());
  if (found == model_.groupings.end()) model_.groupings.push_back(grouping);
  return id;
}

void Analyser::enter_rows(const ast::For& loop, int table, bool pairs) {
  require_variables(loop, pairs ? 2 : 1, false,
                    fmt::format("`for n in {0}`, or `for x, y in pairs({0})` for pairs of rows",
                                model_.tables[table].name));
  const int grouping = grouping_of(loop, table);
  const Expr x = enter_variable(loop.variables[0], {Kind::Row, table});
  if (!pairs) {
    context_.orders[x] = grouping;
    return context_.axes.push_back(x);
  }
  const Expr y = enter_variable(loop.variables[1], x.type());
  context_.axes.push_back(named(Op::Pair, 0, {Kind::RowPair, grouping}, {}, {x, y}));
  context_.scope.guard = context_.scope.guard && pair_guard(model_, context_.axes.back());
}

void Analyser::analyse(const ast::For& loop, const ast::Statement& /*statement*/) {
  const bool pairs = loop.range.form == Form::Call && loop.range.text == "pairs";
  if (pairs) require_operands(loop.range, 1, "pairs(TABLE)");
  const ast::Expr& range = pairs ? loop.range.operands[0] : loop.range;
  const Symbol* symbol = range.form == Form::Name ? &names_.at(head_of(range)) : nullptr;
  const auto* table = std::get_if<TableSymbol>(symbol);
  const auto* plates = std::get_if<PlatesSymbol>(symbol);
  const bool counts_up = (range.form == Form::Call && range.text == "range") ||
                         range.form == Form::Number || std::get_if<ParamSymbol>(symbol) != nullptr;
  if (counts_up && !pairs) {
    const bool has_end = range.form == Form::Call && !range.operands.empty();
    fail(
        range.span, "a loop runs over a plate or a table, not over numbers",
        fmt::format("declare `plate Group = {}`, then write `for {} in Group`",
                    (has_end ? range.operands.back() : range).span.text(), loop.variables[0].text));
  }
  if (table == nullptr && (plates == nullptr || pairs)) {
    fail(range.span,
         fmt::format("`{}` is not {}", range.span.text(), pairs ? "a table" : "a plate or a table"),
         "a loop is `for k in Plate`, `for {g, h} in Plate`, `for n in table` or `for x, y in "
         "pairs(table)`");
  }

  const Context outer = context_;
  const std::size_t mark = names_.mark();
  Exprs observed = std::exchange(effects_.observed, {});
  if (table != nullptr) {
    enter_rows(loop, table->id, pairs);
  } else {
    enter_members(loop, plates->plates[0]);
  }
  ++depth_;
  body(loop.body);
  --depth_;
  for (const Expr& inner : effects_.observed) {
    observed.push_back(sum(Exprs{context_.axes.back()}, inner));
  }
  effects_.observed = observed;
  names_.forget_locals(mark);
  context_ = outer;
}

Analyser::Effects Analyser::arm(const ast::Body& statements, const Expr& condition) {
  Effects outer = std::exchange(effects_, {});
  const Expr guard = std::exchange(context_.scope.guard, context_.scope.guard && condition);
  ++depth_;
  body(statements);
  --depth_;
  context_.scope.guard = guard;
  return std::exchange(effects_, std::move(outer));
}

std::set<Expr> Analyser::densities(std::size_t first, std::size_t last) const {
  std::set<Expr> observed;
  for (const Likelihood& likelihood : std::span(likelihoods_).subspan(first, last - first)) {
    if (!likelihood.distribution->value.is("real")) continue;
    observed.insert(model_.draws[likelihood.draw].values[0]);
  }
  return observed;
}

void Analyser::analyse(const ast::If& branch, const ast::Statement& /*statement*/) {
  Checker check = checker();
  const Expr condition = check.condition(branch.condition);
  check.require_not_sampled(condition, branch.condition.span, "a condition");
  if (context_.scope.guard.node_count() + condition.node_count() > max_expression_size) {
    fail(branch.condition.span,
         fmt::format("with the conditions around it, this has more than {} parts",
                     max_expression_size),
         "compute it beforehand, as a column of the data");
  }

  const std::set<std::string> awaited = awaited_;
  const int missing = missing_;
  const std::size_t start = likelihoods_.size();
  const Effects then = arm(branch.then, condition);
  const std::size_t middle = likelihoods_.size();
  awaited_ = awaited;
  for (const auto& [name, span] : then.declared) awaited_.insert(name);
  const Effects otherwise = arm(branch.otherwise, !condition);
  effects_.declared.insert(then.declared.begin(), then.declared.end());
  if (missing_ > missing) return;

  for (const auto& [one, other] : {std::pair(&then, &otherwise), std::pair(&otherwise, &then)}) {
    for (const auto& [name, span] : one->declared) {
      if (other->declared.contains(name)) continue;
      fail(span,
           fmt::format("`{}` is declared in only one arm of the `if` on line {}", name,
                       branch.condition.span.line()),
           "declare it in both arms, or before the `if`");
    }
  }

  if (sorted(then.observed) == sorted(otherwise.observed)) {
    if (mentions(condition, Op::Latent) &&
        densities(start, middle) != densities(middle, likelihoods_.size())) {
      fail(branch.condition.span,
           "one arm of this `if` gives the data a density and the other a probability, and a "
           "latent variable chooses between them",
           with_note("use distributions over `real` in both arms, or in neither",
                     "a density changes with the unit of measurement and a probability does not, "
                     "so their ratio means nothing"));
    }
    effects_.observed = concat(effects_.observed, then.observed);
    return;
  }
  if (mentions(condition, Op::Latent)) {
    fail(branch.condition.span,
         "the arms of this `if` observe different things, and a latent variable chooses between "
         "them",
         "observe the same expressions in both arms, so that every state explains the same data");
  }
  for (const Expr& observed : then.observed) {
    effects_.observed.push_back(select(condition, observed, 0));
  }
  for (const Expr& observed : otherwise.observed) {
    effects_.observed.push_back(select(!condition, observed, 0));
  }
}

}  // namespace gtm
