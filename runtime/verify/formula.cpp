#include "runtime/verify/formula.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/model/statements.hpp"
#include "compiler/syntax/errors.hpp"
#include "compiler/syntax/parse.hpp"
#include "runtime/verify/notation.hpp"

namespace gtm {
namespace {

std::vector<int> block_of(const Model& model, const ast::Conditional& written) {
  std::vector<int> block;
  for (const auto& [variable, candidate] : written.targets) {
    const ast::Name name = head_of(variable);
    const int id = find_named(model.latents, name.text);
    if (id < 0) {
      fail(name.span, fmt::format("`{}` is not a latent variable", name.text),
           model.latents.empty()
               ? "this model has none"
               : suggest(name.text, names_of(model.latents), "the latent variables are"));
    }
    if (std::ranges::count(block, id) > 0) fail(name.span, "this variable is named twice");
    if (!block.empty() &&
        sorted(model.latents[id].indices) != sorted(model.latents[block[0]].indices)) {
      fail(name.span, "variables that are drawn together must have the same indices",
           "give each a --conditional of its own");
    }
    block.push_back(id);
  }
  return block;
}

/// The indices and candidates, under the names that the formula gives them or else their own.
std::vector<Local> locals_of(const Model& model, const ast::Conditional& written,
                             const Unit& unit) {
  const ast::Expr& first = written.targets[0].variable;
  const Exprs indices = loops_of(model, unit.latents[0].operands()).variables;
  std::vector<ast::Name> renamed;
  for (const ast::Expr& index : brackets_of(first)) {
    const bool is_pair = index.form == ast::Expr::Form::Pair;
    for (const ast::Expr& part : is_pair ? std::span(index.operands) : std::span(&index, 1)) {
      renamed.push_back(head_of(part));
    }
  }
  if (!renamed.empty() && renamed.size() != indices.size()) {
    fail(first.span,
         fmt::format("expected a name for each index, and there are {}", indices.size()),
         "or leave the brackets out, to use the model's own names");
  }
  std::vector<Local> locals;
  locals.reserve(indices.size() + unit.candidates.size());
  for (std::size_t i = 0; i < indices.size(); ++i) {
    locals.push_back(
        {renamed.empty() ? ast::Name{indices[i].name(), first.span} : renamed[i], indices[i]});
  }
  for (std::size_t i = 0; i < unit.candidates.size(); ++i) {
    const auto& [variable, candidate] = written.targets[i];
    const std::string usual = unit.candidates.size() == 1 ? "k" : fmt::format("k{}", i + 1);
    const ast::Name name = candidate.value_or(ast::Name{usual, variable.span});
    if (std::ranges::count(locals, name.text, [](const Local& l) { return l.name.text; }) > 0) {
      fail(name.span, fmt::format("`{}` is taken, so it cannot name the candidate", name.text),
           fmt::format("choose a name, as in `{} = j: ...`", variable.span.text()));
    }
    locals.push_back({name, unit.candidates[i]});
  }
  return locals;
}

/// Holds for the rows of a statement that read one of the unit's variables.
Expr involves(const Draw& draw, const Unit& unit) {
  const Exprs parts =
      concat(concat(draw.keys, draw.values), concat(draw.amounts, {draw.scope.guard}));
  Expr any = boolean(false);
  for (const Expr& own : unit.latents) {
    const auto is_own = [&](const Expr& e) { return e.is(Op::Latent) && e.id() == own.id(); };
    for (const Expr& mention : collect(make(Op::Add, parts), is_own)) {
      Expr same = boolean(true);
      for (std::size_t i = 0; i < own.operands().size(); ++i) {
        same = same && equal(with_other_variables(mention[i]), own[i]);
      }
      any = any || same;
    }
  }
  return any;
}

/// A statistic at a cell, over the draws that do not involve the unit. It is counted from the
/// model, since a judge of the handout's formulas must not share the handout's algebra for totals.
Expr recounted(const Model& model, int parameter, int field, const Exprs& cell, const Unit& unit) {
  Expr total = 0;
  for (const Draw& draw : model.draws) {
    if (draw.parameter != parameter || draw.amounts[field].is_false()) continue;
    total = total + sum(passes_at(draw, cell),
                        !involves(draw, unit) * with_other_variables(draw.amounts[field]));
  }
  return total;
}

Expr as_in_textbooks(const Model& model, const Formula& formula) {
  return replace(formula.weight, [&](const Expr& e) -> std::optional<Expr> {
    for (int id = 0; e.is(Op::Stat) && id < std::ssize(model.parameters); ++id) {
      const auto [per_cell, per_value] = formula.joint.parameters[id];
      if (e.id() != per_cell && e.id() != per_value) continue;
      const int field = find_named(model.parameters[id].statistics,
                                   formula.joint.tallies[e.id()].fields[e.slot()].name);
      if (field >= 0) return recounted(model, id, field, e.operands(), formula.conditional.unit);
    }
    return std::nullopt;
  });
}

}  // namespace

Formula read_formula(const Model& model, const std::string& text) {
  const ast::Conditional written = parse_conditional({"--conditional", text});
  Formula formula{collapse(model)};
  formula.conditional = condition(model, formula.joint, block_of(model, written));
  formula.weight = read_weight(model, formula.joint,
                               locals_of(model, written, formula.conditional.unit), written.weight);
  formula.textbook_weight = as_in_textbooks(model, formula);
  return formula;
}

}  // namespace gtm
