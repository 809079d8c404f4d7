#include "compiler/plan/census.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/derive/simplify.hpp"
#include "compiler/plan/absent_rows.hpp"
#include "compiler/plan/keys.hpp"
#include "compiler/plan/ratio.hpp"
#include "compiler/plan/specialise.hpp"

namespace gtm {
namespace {

/// A census pays when a class has this many members.
constexpr double least_members_in_a_class = 3;
/// Class variables are numbered by their loop, with this many to each.
constexpr int max_classes = 8;

/// What `loop` must differ from, if that is what the condition says.
std::optional<Expr> excluded_by(const Expr& condition, const Expr& loop) {
  for (int side = 0; side < 2 && condition.is(Op::Not) && condition[0].is(Op::Equal); ++side) {
    const Expr& other = condition[0][1 - side];
    if (condition[0][side] == loop && !mentions_any(other, {loop})) return other;
  }
  return std::nullopt;
}

Step replaced(const Step& step, const Substitution& substitution) {
  return map(step, [&](const Expr& e) { return simplify(substitute(e, substitution)); });
}

/// The condition "not high < low" on `loop`, which a loop over unordered pairs leaves behind.
std::optional<Expr> order_on(const Step& step, const Expr& loop) {
  for (const Expr& condition : conjuncts(step.scope.guard)) {
    if (condition.is(Op::Not) && condition[0].is(Op::Less) &&
        contains(condition[0].operands(), loop)) {
      return condition;
    }
  }
  return std::nullopt;
}

/// A member meets those before it in one step, and those after it in another. This makes them one.
void join_halves(Steps& steps) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Exprs loops = member_loops(steps[i]);
    const auto order = loops.size() == 1 ? order_on(steps[i], loops[0]) : std::nullopt;
    if (!order) continue;
    const Expr& low = (*order)[0][1];
    const Expr& high = (*order)[0][0];
    const Step whole = replaced(steps[i], {{*order, boolean(true)}});
    const Step rest = replaced(steps[i], {{*order, !less(low, high)}});
    const auto twin = std::ranges::find_if(steps, [&](const Step& other) {
      return member_loops(other).size() == 1 &&
             other.increment.value().tally == whole.increment.value().tally &&
             expressions_of(replaced(other, {{member_loops(other)[0], loops[0]}})) ==
                 expressions_of(rest);
    });
    // The halves must not meet at the member itself.
    if (twin == steps.end() || at_value(whole, loops[0], low == loops[0] ? high : low)) continue;
    steps[i] = whole;
    steps.erase(twin);
    return join_halves(steps);
  }
}

/// A step with a variable for each discrete expression through which it reads a loop's member.
struct Classified {
  Step step;
  Exprs classes;
  Exprs variables;
};

/// To fold a loop over members is to make it a loop over their classes.
class CensusTaker {
 public:
  CensusTaker(const Database& database, const PlanOptions& options, Joint& joint)
      : database_(database),
        options_(options),
        joint_(joint),
        ranges_(database, Joint{}, options.assumptions) {}

  /// The steps that fill each census.
  Steps censuses;

  /// Without a unit, the steps count a whole state.
  Steps fold(const Steps& steps, const Unit* unit) {
    Steps apart;
    for (const Step& step : steps) {
      const Steps parts = !is_worth_folding(step, unit) ? Steps{step}
                          : is_always_finite(step)      ? with_rows_corrected(step)
                                                        : with_rows_apart(step);
      std::ranges::copy(parts, std::back_inserter(apart));
    }
    if (unit != nullptr) join_halves(apart);
    Steps result;
    for (const Step& step : apart) {
      const bool folds = is_worth_folding(step, unit) && is_always_finite(step);
      folds ? fold(step, unit, result) : result.push_back(step);
    }
    return result;
  }

 private:
  [[nodiscard]] bool is_worth_folding(const Step& step, const Unit* unit) const {
    const Exprs loops = member_loops(step);
    if (std::ssize(loops) < (unit != nullptr ? 1 : 2)) return false;
    const Tally& tally = joint_.tallies[step.increment.value().tally];
    // With a latent for each pair, the pairs are visited anyway.
    const bool has_latent_pairs = mentions(contents_of(step), [&](const Expr& e) {
      return e.is(Op::Latent) && std::ranges::count_if(loops, [&](const Expr& loop) {
                                   return mentions_any(e, {loop});
                                 }) > 1;
    });
    return !has_latent_pairs && !tally.skips_empty && tally.use != Tally::Use::Members &&
           (tally.source < 0 || !joint_.tallies[tally.source].skips_empty);
  }

  /// A census adds what pairs would add if they were otherwise, and takes that off again. No
  /// infinity survives that, such as the log coefficient of one success in no trials.
  [[nodiscard]] bool is_always_finite(const Step& step) const {
    return !mentions(make(Op::Add, step.increment.value().amounts), [&](const Expr& e) {
      if (e.is(Op::Number)) return !std::isfinite(e.number());
      if (!e.is(Op::Div) && (!is_log_or_exp(e) || e.is(Op::Exp))) return false;
      const Expr& argument = e[e.is(Op::Div) ? 1 : 0];
      return mentions_any(argument, member_loops(step)) &&
             ranges_.of(specialise(argument, database_)).low <= 0;
    });
  }

  [[nodiscard]] std::optional<Classified> classify(Step step, const Expr& loop) const {
    Classified result;
    std::erase(step.scope.variables, loop);
    result.step = map(step, [&](const Expr& expr) {
      return replace(expr, [&](const Expr& e) -> std::optional<Expr> {
        if ((e.type().kind != Kind::Member && e.type() != bool_type) || e.is(Op::Not) ||
            free_variables(e) != Exprs{loop}) {
          return std::nullopt;
        }
        const auto at = std::ranges::find(result.classes, e) - result.classes.begin();
        if (at == std::ssize(result.classes)) {
          result.classes.push_back(e);
          result.variables.push_back(variable(Role::Class,
                                              loop.id() * max_classes + static_cast<int>(at),
                                              e.type(), e.name() + "'"));
        }
        return result.variables[at];
      });
    });
    const bool pays = options_.forced.summarise.value_or(
        ranges_.cells({loop}) >= least_members_in_a_class * ranges_.cells(result.classes));
    if (!pays || result.classes.size() > max_classes || database_.model().is_open(loop.type()) ||
        mentions_any(contents_of(result.step), {loop})) {
      return std::nullopt;
    }
    return result;
  }

  int add_tally(const Expr& loop, const Exprs& classes) {
    Tally census{
        Tally::Use::Census, database_.model().name_of(loop.type()), {}, {{"members", int_type}}};
    for (const Expr& part : classes) {
      census.indices.push_back(
          variable(Role::Loop, static_cast<int>(census.indices.size()), part.type(), part.name()));
    }
    joint_.tallies.push_back(census);
    return static_cast<int>(joint_.tallies.size()) - 1;
  }

  int census_of(const Expr& loop, const Exprs& classes) {
    const Expr member = variable(Role::Loop, 0, loop.type(), loop.name());
    const Exprs keys = map(classes, [&](const Expr& e) { return substitute(e, {{loop, member}}); });
    for (const Step& known : censuses) {
      const Increment& increment = known.increment.value();
      if (known.scope.variables[0] == member && increment.keys == keys) return increment.tally;
    }
    censuses.push_back({Exprs{member}, Increment{add_tally(loop, classes), keys, {1}}, {}});
    return censuses.back().increment.value().tally;
  }

  [[nodiscard]] Step over_classes(const Classified& classified, int census) const {
    const Expr members = read_cell(joint_.tallies, census, classified.variables)[0];
    Step step = classified.step;
    step.scope = {concat(step.scope.variables, classified.variables),
                  simplify(step.scope.guard && !is_empty({members}))};
    for (Expr& amount : step.increment.value().amounts) amount = simplify(amount * members);
    return step;
  }

  /// While a unit is out, so is its own member's row of a census that it moves. Gives whether the
  /// census then lacks only what the loop skips anyway, and strikes that from `skipped`.
  static bool suits(const Unit& unit, const Expr& loop, const Exprs& classes, Exprs& skipped) {
    const Exprs moved =
        collect(make(Op::Add, classes), [&](const Expr& e) { return is_in_block(unit, e); });
    return moved.empty() ||
           (std::ranges::all_of(moved,
                                [&](const Expr& e) { return e.operands() == Exprs{loop}; }) &&
            std::erase(skipped, unit.latents[0][0]) > 0);
  }

  bool fold_loop(const Step& step, const Expr& loop, const Unit* unit, Steps& into) {
    Exprs skipped;
    Exprs conditions;
    for (const Expr& condition : conjuncts(step.scope.guard)) {
      const std::optional<Expr> other = excluded_by(condition, loop);
      other ? skipped.push_back(*other) : conditions.push_back(condition);
    }
    Step all = step;
    all.scope.guard = conjunction(conditions);
    const std::optional<Classified> classified = classify(all, loop);
    const Exprs all_skipped = skipped;
    if (!classified || (unit != nullptr && !suits(*unit, loop, classified->classes, skipped))) {
      return false;
    }
    fold(over_classes(*classified, census_of(loop, classified->classes)), unit, into);
    // Each member that was counted and should not be is taken off, once.
    for (const Expr& other : all_skipped) {
      if (!contains(skipped, other)) all.scope.guard = all.scope.guard && !equal(loop, other);
    }
    for (const Expr& other : skipped) {
      if (const std::optional<Step> extra = at_value(negated(all), loop, other)) {
        fold(*extra, unit, into);
      }
      all.scope.guard = all.scope.guard && !equal(loop, other);
    }
    return true;
  }

  /// For x <= y: each y meets a running census of the members before it, which is emptied after.
  bool fold_order(const Step& step, const Expr& low, Steps& into) {
    const std::optional<Expr> order = order_on(step, low);
    if (!order || (*order)[0][1] != low || !contains(step.scope.variables, (*order)[0][0])) {
      return false;
    }
    const Expr high = (*order)[0][0];
    Step earlier =
        replaced(step, {{*order, boolean(true)}, {simplify(equal(low, high)), boolean(false)}});
    std::erase(earlier.scope.variables, high);
    const std::optional<Classified> classified = classify(earlier, low);
    if (!classified) return false;
    const int census = census_of(low, classified->classes);
    const int running = add_tally(low, classified->classes);
    joint_.tallies[running].source = census;
    const Exprs keys =
        map(classified->classes, [&](const Expr& e) { return substitute(e, {{low, high}}); });
    const Step arrives{{}, Increment{running, keys, {1}}, {}};
    into.push_back({Exprs{high}, {}, {over_classes(*classified, running), arrives}});
    into.push_back({Exprs{high}, {}, {negated(arrives)}});
    if (const std::optional<Step> itself = at_value(step, low, high)) into.push_back(*itself);
    return true;
  }

  void fold(const Step& step, const Unit* unit, Steps& into) {
    for (const Expr& loop : member_loops(step)) {
      if (fold_loop(step, loop, unit, into) || (unit == nullptr && fold_order(step, loop, into))) {
        return;
      }
    }
    into.push_back(step);
  }

  const Database& database_;
  const PlanOptions& options_;
  Joint& joint_;
  /// Of data and params alone.
  Ranges ranges_;
};

}  // namespace

Steps count_by_census(const Database& database, const PlanOptions& options, Joint& joint,
                      std::vector<Conditional>& conditionals) {
  const bool has_pairs = std::ranges::any_of(
      joint.contributions, [](const Step& step) { return member_loops(step).size() > 1; });
  if (!has_pairs || options.forced.summarise == false) return counting_steps(joint);

  CensusTaker taker(database, options, joint);
  const Steps counting = taker.fold(counting_steps(joint), nullptr);
  for (Conditional& conditional : conditionals) {
    for (Steps* steps : {&conditional.steps, &conditional.groupings}) {
      *steps = taker.fold(*steps, &conditional.unit);
    }
  }
  // These come last, so a unit is out of every census while its other steps run.
  for (const Step& census : taker.censuses) {
    joint.contributions.push_back(census);
    for (Conditional& conditional : conditionals) {
      for (const Affected& rows : affected_rows(census, conditional.unit)) {
        conditional.steps.push_back(rows.step);
      }
    }
  }
  Steps all = taker.censuses;
  std::ranges::copy(counting, std::back_inserter(all));
  return all;
}

bool reads_census(const Steps& steps, const Tallies& tallies) {
  return std::ranges::any_of(reads_of(contents_of(steps)), [&](const Expr& read) {
    return tallies[read.id()].use == Tally::Use::Census;
  });
}

}  // namespace gtm
