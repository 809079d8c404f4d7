#include "compiler/plan/summaries.hpp"

#include <algorithm>

#include "compiler/derive/simplify.hpp"

namespace gtm {
namespace {

/// A summary pays when a variable has this many rows for each cell.
constexpr double least_rows_in_a_cell = 3;

/// A loop over one variable's rows, restated for all variables at once.
struct Summary {
  /// Its keys are the row's owner, the candidate if that matters, and the keys that vary by row.
  Step contribution;
  /// The same keys as the variable sees them, with a loop variable for each that varies.
  Exprs keys;
  Exprs variables;
  /// The step's own keys, in those variables.
  Exprs target;

  [[nodiscard]] Exprs signature() const { return expressions_of(contribution); }
};

/// The column, say, that a guard equates with the unit's index.
std::optional<Expr> owner_in(const Expr& guard, const Expr& index, const Expr& row) {
  for (const Expr& condition : conjuncts(guard)) {
    for (int side = 0; side < 2 && condition.is(Op::Equal); ++side) {
      const Expr& other = condition[1 - side];
      if (condition[side] == index && is_data_only(other) && free_variables(other) == Exprs{row}) {
        return other;
      }
    }
  }
  return std::nullopt;
}

std::optional<Summary> summarise(const Step& step, const Unit& unit) {
  const Exprs& indices = unit.latents[0].operands();
  if (!step.increment || !step.increment->gain.is_false() ||
      !step.increment->violations.is_false() || indices.size() != 1 ||
      !indices[0].is(Op::Variable) || unit.candidates.size() != 1 ||
      step.scope.variables.size() != 1 || step.scope.variables[0].type().kind != Kind::Row) {
    return std::nullopt;
  }
  // A read such as `z[z[j]]` may be of the variable itself, which a summary would hold as it was.
  const auto may_read_itself = [&](const Expr& e) {
    return is_in_block(unit, e) &&
           (!is_data_only(make(Op::Add, e.operands())) || mentions(e, Role::Candidate));
  };
  if (mentions(contents_of(step), may_read_itself)) return std::nullopt;
  const Expr& row = step.scope.variables[0];
  const Expr& candidate = unit.candidates[0];
  const std::optional<Expr> owner = owner_in(step.scope.guard, indices[0], row);
  if (!owner) return std::nullopt;

  Summary summary{{}, {indices[0]}};
  Increment adds{0, {*owner}, step.increment->amounts};
  for (const Expr& key : step.increment->keys) {
    const bool varies = mentions_any(key, {row});
    if (varies && key.type().kind != Kind::Member && key.type() != bool_type) return std::nullopt;
    const int number = static_cast<int>(summary.variables.size());
    summary.target.push_back(varies ? variable(Role::Group, number, key.type(), key.name()) : key);
    if (!varies) continue;
    summary.variables.push_back(summary.target.back());
    adds.keys.push_back(key);
  }
  summary.keys = concat(summary.keys, summary.variables);
  Step rows{step.scope, adds, {}};
  if (mentions_any(contents_of(rows), {candidate})) {
    rows.scope.variables.push_back(candidate);
    rows.increment.value().keys.insert(rows.increment.value().keys.begin() + 1, candidate);
    summary.keys.insert(summary.keys.begin() + 1, candidate);
  }
  const Expr loop_row = variable(Role::Loop, 0, row.type(), row.name());
  const Substitution renamed = {{indices[0], substitute(*owner, {{row, loop_row}})},
                                {row, loop_row},
                                {candidate, variable(Role::Loop, 1, candidate.type(), "k")}};
  summary.contribution = map(rows, [&](const Expr& e) { return simplify(substitute(e, renamed)); });

  // A latent of each row moves too often to be worth following.
  const Expr all = contents_of(summary.contribution);
  const bool is_kept_cheaply = !mentions(all, [&](const Expr& e) {
    return e.is(Op::Stat) || (e.is(Op::Latent) && contains(e.operands(), loop_row));
  });
  const bool is_closed =
      sorted(free_variables(all)) == sorted(summary.contribution.scope.variables);
  const bool is_whole = make(Op::Add, adds.amounts).type().is_whole();
  return is_kept_cheaply && is_closed && is_whole ? std::optional(summary) : std::nullopt;
}

void for_each_leaf(Steps& steps, const std::function<void(Step&)>& visit) {
  for (Step& step : steps) step.increment ? visit(step) : for_each_leaf(step.inner, visit);
}

void for_each_leaf(Conditional& conditional, const std::function<void(Step&)>& visit) {
  for (Steps* steps : {&conditional.steps, &conditional.groupings, &conditional.trials}) {
    for_each_leaf(*steps, visit);
  }
}

bool pays(const Summary& summary, const Database& database, const PlanOptions& options) {
  const auto cells = [&](const Exprs& keys) { return options.assumptions.cells(database, keys); };
  const double all_cells = cells(concat({summary.keys[0]}, summary.variables));
  const Exprs& loops = summary.contribution.scope.variables;
  return !database.model().is_open(loops.back().type()) &&
         options.forced.summarise.value_or(cells({loops[0]}) >= least_rows_in_a_cell * all_cells);
}

}  // namespace

Summaries::Summaries(const Database& database, const PlanOptions& options, Joint& joint)
    : tallies_(joint.tallies) {
  if (options.usage == Usage::Draws) return;
  Joint trial = joint;
  for (Conditional conditional : condition(database.model(), trial)) {
    for_each_leaf(conditional, [&](const Step& step) {
      std::optional<Summary> summary = summarise(step, conditional.unit);
      const int id = static_cast<int>(joint.tallies.size());
      if (!summary || !pays(*summary, database, options) ||
          !known_.emplace(summary->signature(), id).second) {
        return;
      }
      const Tally& target = trial.tallies[step.increment.value().tally];
      Tally tally{
          Tally::Use::Summary, target.name + "_by_" + summary->keys[0].name(), {}, target.fields};
      for (const Expr& key : summary->keys) {
        tally.indices.push_back(
            variable(Role::Loop, static_cast<int>(tally.indices.size()), key.type(), key.name()));
      }
      joint.tallies.push_back(tally);
      summary->contribution.increment.value().tally = id;
      joint.contributions.push_back(summary->contribution);
    });
  }
}

Conditional Summaries::applied_to(Conditional conditional) const {
  for_each_leaf(conditional, [&](Step& step) {
    const std::optional<Summary> summary = summarise(step, conditional.unit);
    const auto found = summary ? known_.find(summary->signature()) : known_.end();
    Increment& increment = step.increment.value();
    if (found == known_.end() || tallies_[increment.tally].use == Tally::Use::Summary) return;
    Exprs amounts = read_cell(tallies_, found->second, summary->keys);
    for (std::size_t i = 0; i < amounts.size(); ++i) {
      if (increment.amounts[i].is_false()) amounts[i] = 0;
    }
    // Only a group that has rows need be weighed.
    const bool is_grouping = tallies_[increment.tally].use == Tally::Use::Scratch;
    step.scope = {summary->variables, is_grouping ? simplify(!is_empty(amounts)) : boolean(true)};
    increment.keys = summary->target;
    increment.amounts = amounts;
  });
  return conditional;
}

}  // namespace gtm
