#include "compiler/plan/param_updates.hpp"

#include "compiler/derive/simplify.hpp"
#include "compiler/plan/plan.hpp"

namespace gtm {
namespace {

Exprs find_reads_of_param(const Expr& expr, int param) {
  return collect(expr, [&](const Expr& e) { return e.is(Op::Param) && e.id() == param; });
}

/// The largest parts of `body` that vary over `scope` and read no sampled param.
Exprs find_inputs(const Model& model, const Scope& scope, const Expr& body) {
  Exprs inputs;
  replace(body, [&](const Expr& e) -> std::optional<Expr> {
    const Exprs variables = free_variables(e);
    const auto is_in_scope = [&](const Expr& each) { return contains(scope.variables, each); };
    // Tables are addressed by the halves of a pair.
    if (variables.empty() || !std::ranges::all_of(variables, is_in_scope) ||
        model.mentions_sampled(e) || e.is(Op::Pair) || e.is(Op::Unordered)) {
      return std::nullopt;
    }
    if (!contains(inputs, e)) inputs.push_back(e);
    return e;
  });
  return inputs;
}

/// Adds an axis, and its input, wherever all reads of the param have the same input as their index.
void add_selecting_axes(const Exprs& reads, const Exprs& inputs, const Ranges& ranges,
                        ParamTerm& term) {
  const Exprs& indices = reads[0].operands();
  std::int64_t stride = 1;
  for (auto axis = std::ssize(indices) - 1; axis >= 0; --axis) {
    const std::int64_t extent = ranges.extent(indices[axis].type());
    const auto has_same_index = [&](const Expr& read) {
      return std::ranges::equal(read.operands(), indices, {}, &Expr::type, &Expr::type) &&
             read[axis] == indices[axis];
    };
    if (contains(inputs, indices[axis]) && !contains(term.inputs, indices[axis]) &&
        std::ranges::all_of(reads, has_same_index)) {
      term.axes.push_back({stride, extent});
      term.inputs.push_back(indices[axis]);
    }
    stride *= extent;
  }
}

/// The part of `total` that depends on the param.
ParamTerm make_param_term(const Plan& plan, const Expr& total, int param) {
  const Model& model = plan.database->model();
  const bool is_loop = total.is(Op::Sum) && !model.mentions_sampled(total[0]);
  ParamTerm term{is_loop ? scope_of(total) : Scope()};
  Exprs addends = addends_of(is_loop ? total[1] : total);
  std::erase_if(addends, [&](const Expr& e) { return find_reads_of_param(e, param).empty(); });
  const Expr body = make(Op::Add, addends);

  const Exprs inputs = find_inputs(model, term.scope, body);
  add_selecting_axes(find_reads_of_param(body, param), inputs, plan.ranges, term);
  const Expr sums = make(Op::Add, collect(body, [](const Expr& e) { return e.is(Op::Sum); }));
  for (const bool is_group_input : {true, false}) {
    for (const Expr& input : inputs) {
      if (contains(term.inputs, input) || mentions_any(sums, {input}) != is_group_input) continue;
      term.inputs.push_back(input);
    }
    if (is_group_input) term.group_input_count = term.inputs.size();
  }

  Substitution to_variables;
  for (const Expr& input : term.inputs) {
    const auto index = static_cast<int>(term.input_variables.size());
    term.input_variables.push_back(variable(Role::Element, index, input.type(), "input"));
    to_variables.emplace(input, term.input_variables.back());
  }
  term.body = substitute(body, to_variables);
  return term;
}

}  // namespace

void plan_param_updates(Plan& plan, const Rewrite& with_numbers) {
  const Model& model = plan.database->model();
  for (int param = 0; param < std::ssize(model.params); ++param) {
    if (!model.params[param].log_prior) continue;
    ParamUpdate& update = plan.param_updates[param];
    update.log_prior = with_numbers(*model.params[param].log_prior);

    Exprs totals = plan.log_joint.operands();
    for (const Step& leaf : flatten(plan.counting)) {
      if (find_reads_of_param(contents_of(leaf), param).empty()) continue;
      update.changes_statistics = true;
      const Increment& increment = leaf.increment.value();
      const Tally& table = plan.joint.tallies[increment.tally];
      if (table.use != Tally::Use::Base || mentions(contents_of(leaf), Op::Stat)) {
        update.recounts_for_each_density = true;
        continue;
      }
      // The term of a base table is linear, so it is a sum over the rows that add to it.
      totals.push_back(
          sum(leaf.scope, with_numbers(at_cell(table, table.term, {}, increment.amounts))));
    }
    for (const Expr& total : totals) {
      if (update.recounts_for_each_density || find_reads_of_param(total, param).empty()) continue;
      update.terms.push_back(static_cast<int>(plan.param_terms.size()));
      plan.param_terms.push_back(make_param_term(plan, total, param));
    }
  }
}

}  // namespace gtm
