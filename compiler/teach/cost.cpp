// The order of the work in a sweep, read from the loops of the conditionals that are compiled.
#include <algorithm>

#include "compiler/model/table_uses.hpp"
#include "compiler/teach/sections.hpp"

namespace gtm::teach {

using namespace typeset;  // NOLINT(google-build-using-namespace)

namespace {

/// A product of the numbers of values of some types.
using Monomial = std::multiset<Type>;

Monomial with_loops(Monomial monomial, const Exprs& variables) {
  for (const Expr& variable : variables) {
    const Type type = (variable.is(Op::Pair) ? variable[0] : variable).type();
    if (type.kind == Kind::Member || type.kind == Kind::Row) monomial.insert(type);
    if (type.kind == Kind::Member && variable.is(Op::Pair)) monomial.insert(type);
  }
  return monomial;
}

/// The Has nodes by which a step relates its one loop over members to the variable being resampled,
/// if it otherwise reads those members one at a time. A census then stands in for the loop.
Exprs relations_in(const Step& step) {
  if (!step.increment || step.scope.variables.empty() ||
      std::ranges::any_of(step.scope.variables,
                          [](const Expr& loop) { return loop.type().kind != Kind::Member; })) {
    return {};
  }
  const Exprs read = expressions_of(step);
  const auto relates = [&](const Expr& e) {
    return free_variables(e).size() > 1 && mentions_any(e, step.scope.variables);
  };
  if (mentions(make(Op::Add, read), [&](const Expr& e) {
        return (e.is(Op::Latent) || e.is(Op::Lookup)) && relates(e);
      })) {
    return {};
  }
  Exprs found = has_nodes(read);
  std::erase_if(found, [&](const Expr& has) { return !relates(has) || !is_data_only(has); });
  return found;
}

class Counter {
 public:
  Counter(const Joint& joint, const Conditional& conditional)
      : conditional_(conditional), own_(free_variables(conditional.unit.latents[0])) {
    const Exprs weighed = concat(own_, conditional.unit.candidates);
    add(weighed);
    for (const Factor& factor : conditional.factors) add_sums(weighed, factor.delta.log_weight);
    for (const Step& step : conditional.trials) add_step(weighed, step);
    for (const Step& step : conditional.steps) {
      if (!step.increment || !joint.tallies[step.increment->tally].term.is_false()) {
        add_step(own_, step);
      }
    }
  }

  std::vector<Monomial> terms;
  /// The tables whose rows are visited in place of all pairs of members.
  std::set<int> relations;

 private:
  void add(const Exprs& loops) {
    const Monomial term = with_loops({}, loops);
    const auto covers = [](const Monomial& a, const Monomial& b) {
      return std::ranges::includes(a, b);
    };
    if (std::ranges::any_of(terms, [&](const Monomial& known) { return covers(known, term); })) {
      return;
    }
    std::erase_if(terms, [&](const Monomial& known) { return covers(term, known); });
    terms.push_back(term);
  }

  /// Rows that belong to one variable are met once a sweep, not once for each variable.
  [[nodiscard]] Exprs within(Exprs loops, const Scope& scope) const {
    if (mentions(scope.guard, Op::Touched)) {
      const int scratch =
          collect(scope.guard, [](const Expr& e) { return e.is(Op::Touched); })[0].id();
      for (const Step& step : conditional_.groupings) {
        if (step.increment.value().tally != scratch) continue;
        return relations_in(step).empty() ? within(loops, step.scope)
                                          : concat(loops, scope.variables);
      }
    }
    for (const Expr& condition : conjuncts(scope.guard)) {
      if (!condition.is(Op::Equal) || !mentions_any(condition, scope.variables)) continue;
      std::erase_if(loops, [&](const Expr& loop) {
        return contains(own_, loop) && contains(condition.operands(), loop);
      });
    }
    return concat(loops, scope.variables);
  }

  void add_sums(const Exprs& loops, const Expr& expr) {
    if (expr.is(Op::Sum) && !is_data_only(expr)) {
      const Exprs inner = within(loops, scope_of(expr));
      add(inner);
      return add_sums(inner, expr[1]);
    }
    for (const Expr& operand : expr.operands()) add_sums(loops, operand);
  }

  void add_step(const Exprs& loops, const Step& step) {
    if (const Exprs asked = relations_in(step); !asked.empty()) {
      Exprs others = loops;
      std::erase_if(others, [&](const Expr& loop) { return contains(own_, loop); });
      for (const Expr& has : asked) {
        relations.insert(has.id());
        add(concat(others, {variable(Role::Other, 0, {Kind::Row, has.id()}, {})}));
      }
      Exprs classes = step.increment.value().keys;
      std::erase_if(classes,
                    [&](const Expr& key) { return !mentions_any(key, step.scope.variables); });
      return add(concat(loops, classes));
    }
    const Exprs inner = within(loops, step.scope);
    add(inner);
    for (const Step& each : step.inner) add_step(inner, each);
    if (step.increment) add_sums(inner, make(Op::Add, step.increment->amounts));
  }

  const Conditional& conditional_;
  Exprs own_;
};

}  // namespace

Block cost(const Model& model, Symbols& symbols, const std::vector<Working>& workings) {
  if (workings.empty()) return {};
  Texts items;
  std::set<int> relations;
  bool has_few_candidates = false;
  for (const Working& working : workings) {
    const std::vector<int>& ids = working.block;
    Joint joint = collapse(model);
    const Conditional conditional = condition(model, joint, ids);
    Maths terms;
    Counter counter(joint, conditional);
    relations.merge(counter.relations);
    has_few_candidates = has_few_candidates || !conditional.possible.is_true();
    for (const Monomial& term : counter.terms) {
      Maths sizes;
      for (auto at = term.rbegin(); at != term.rend(); std::advance(at, term.count(*at))) {
        const Math size = symbols.size_of(*at);
        sizes.push_back(term.count(*at) > 1
                            ? power(size, numeral(static_cast<double>(term.count(*at))))
                            : size);
      }
      terms.push_back(sizes.empty() ? numeral(1) : join(sizes, space()));
    }
    Maths names(ids.size());
    std::ranges::transform(ids, names.begin(),
                           [&](int id) { return bold(symbols.of(Symbols::Sort::Latent, id)); });
    items.push_back("Resampling all of " + Text(join(names)) + " takes " +
                    call(letter("O"), join(terms, binary("+"))) + " steps.");
  }
  Block block = section("The cost of a sweep");
  block.say("Each variable is weighed at each candidate, with the rows that it moves.");
  for (const int table : relations) {
    block.say(
        "The pairs that have no row in " + code(model.tables[table].name) +
        " need not be visited. The number of members in each class is kept up to date, so every "
        "pair is counted at once as having no row, and the few that have one are then corrected.");
  }
  block.add(list(items));
  if (has_few_candidates) {
    block.say("That is at most: a candidate that the data rule out need not be weighed.");
  }
  block.say("The compiled sampler draws from these same conditionals, often in fewer steps. " +
            code("gtm compile --emit plan") + " says how.");
  return block;
}

}  // namespace gtm::teach
