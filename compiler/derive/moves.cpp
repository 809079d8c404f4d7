#include "compiler/derive/moves.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compiler/derive/simplify.hpp"

namespace gtm {
namespace {

/// A row may be compared with the candidate by this many things besides its keys.
constexpr int max_classes = 2;

bool is_candidate(const Expr& expr) { return expr.is_variable(Role::Candidate); }

struct Move {
  /// The condition that does not depend on the loops.
  Expr guard;
  /// What the move's delta is summed over: nothing, the step's own loops, or the touched groups.
  Scope scope;
  Exprs keys;
  Exprs amounts;
  int scratch = -1;
  /// The condition that compares a row's classes with the candidate, and the tally that counts
  /// them.
  Expr comparison = boolean(true);
  int by_class = -1;
};

/// The parts of a key that may be fixed or may vary with the loops, each on its own.
Exprs parts_of(const Expr& key) { return key.is(Op::Unordered) ? key.operands() : Exprs{key}; }

/// Splits a step's guard into the part outside its loops, and the scope that is left.
std::pair<Expr, Scope> split_guard(const Scope& scope) {
  Exprs outside;
  Exprs inside;
  for (const Expr& condition : conjuncts(scope.guard)) {
    (mentions_any(condition, scope.variables) ? inside : outside).push_back(condition);
  }
  return {conjunction(outside), {scope.variables, conjunction(inside)}};
}

/// A step's keys with a Group variable for each part that varies with its loops.
struct Pattern {
  Exprs keys;
  Exprs variables;
  Exprs parts;

  Expr add(const Expr& part) {
    const int id = static_cast<int>(parts.size());
    parts.push_back(part);
    const std::string name = part.name().empty() ? fmt::format("g{}", id + 1) : part.name() + "'";
    return variables.emplace_back(variable(Role::Group, id, part.type(), name));
  }
};

Pattern pattern_of(const Step& step) {
  Pattern pattern;
  const auto varies = [&](const Expr& e) { return mentions_any(e, step.scope.variables); };
  const auto slot = [&](const Expr& part) { return varies(part) ? pattern.add(part) : part; };
  for (const Expr& key : step.increment.value().keys) {
    if (key.type().kind != Kind::MemberPair) {
      pattern.keys.push_back(slot(key));
    } else if (varies(key[0]) && varies(key[1])) {
      pattern.keys.push_back(
          named(Op::Pair, 0, key.type(), {}, {slot(half_of(key, 0)), slot(half_of(key, 1))}));
    } else {
      pattern.keys.push_back(
          varies(key) ? simplify(make(Op::Unordered, {slot(key[0]), slot(key[1])})) : key);
    }
  }
  return pattern;
}

/// The conditions that read both a step's rows and the candidate, as `z[j] == k` does.
Exprs comparisons_in(const Step& step) {
  Exprs conditions = conjuncts(step.scope.guard);
  std::erase_if(conditions, [&](const Expr& e) {
    return !mentions_any(e, step.scope.variables) || !mentions(e, is_candidate);
  });
  return conditions;
}

/// Restates comparisons in a pattern's variables. It gains one for each class that is not a key.
Expr compared_by_class(const Step& step, Pattern& pattern) {
  return replace(conjunction(comparisons_in(step)), [&](const Expr& e) -> std::optional<Expr> {
    if (mentions(e, is_candidate)) return std::nullopt;
    if (!mentions_any(e, step.scope.variables)) return e;
    const auto known = std::ranges::find(pattern.parts, e);
    return known != pattern.parts.end() ? pattern.variables[known - pattern.parts.begin()]
                                        : pattern.add(e);
  });
}

int add_scratch(int source, const Exprs& indices, Tallies& tallies) {
  const std::string stem = tallies[source].name + "_moved";
  const auto earlier =
      std::ranges::count_if(tallies, [&](const Tally& t) { return t.name.starts_with(stem); });
  tallies.push_back({.use = Tally::Use::Scratch,
                     .name = stem + (earlier == 0 ? "" : std::to_string(earlier + 1)),
                     .indices = indices,
                     .fields = tallies[source].fields,
                     .source = source});
  return static_cast<int>(tallies.size()) - 1;
}

/// How much of a group's total is in the classes that meet a move's comparison.
Expr amount_where(const Expr& comparison, const Expr& total, const Exprs& classes,
                  const Expr& of_class) {
  if (classes.empty()) return simplify(comparison * total);
  // An equality names one class, so its opposite needs no loop either.
  return simplify(comparison.is(Op::Not) ? total - sum({classes, comparison[0]}, of_class)
                                         : sum({classes, comparison}, of_class));
}

/// Sends a step's rows to the scratch tallies of the move with their pattern, made if need be.
Steps group_rows(const Step& step, std::vector<Move>& moves, Tallies& tallies) {
  const Increment& increment = step.increment.value();
  const Pattern pattern = pattern_of(step);
  Pattern finer = pattern;
  const Expr comparison = compared_by_class(step, finer);
  const Exprs classes(finer.variables.begin() + std::ssize(pattern.variables),
                      finer.variables.end());
  const Exprs compared = comparisons_in(step);
  Exprs conditions = conjuncts(step.scope.guard);
  std::erase_if(conditions, [&](const Expr& e) { return contains(compared, e); });
  auto [guard, rows] = split_guard({step.scope.variables, conjunction(conditions)});
  if (!mentions(guard, is_candidate)) {
    rows.guard = std::exchange(guard, boolean(true)) && rows.guard;
  }

  auto move = std::ranges::find_if(moves, [&, &guard = guard](const Move& m) {
    return m.scratch >= 0 && m.keys == pattern.keys && m.guard == guard &&
           m.comparison == comparison;
  });
  if (move == moves.end()) {
    const int scratch = add_scratch(increment.tally, pattern.variables, tallies);
    const Expr touched =
        pattern.variables.empty()
            ? boolean(true)
            : named(Op::Touched, scratch, bool_type, tallies[scratch].name, pattern.variables);
    move = moves.insert(
        move, {guard,
               {pattern.variables, touched},
               pattern.keys,
               Exprs(increment.amounts.size()),
               scratch,
               comparison,
               classes.empty() ? scratch : add_scratch(increment.tally, finer.variables, tallies)});
  }
  const Exprs totals = read_cell(tallies, move->scratch, pattern.variables);
  const Exprs of_class = read_cell(tallies, move->by_class, finer.variables);
  for (std::size_t i = 0; i < totals.size(); ++i) {
    if (increment.amounts[i].is_false()) continue;
    move->amounts[i] = amount_where(comparison, totals[i], classes, of_class[i]);
  }
  Steps steps = {{rows, Increment{move->scratch, pattern.parts, increment.amounts}, {}}};
  if (!classes.empty())
    steps.push_back({rows, Increment{move->by_class, finer.parts, increment.amounts}, {}});
  return steps;
}

/// What a move has added to the cell `keys`.
Exprs added_at(const Move& move, const Exprs& keys) {
  const auto is_slot = [&](const Expr& e) { return contains(move.scope.variables, e); };
  Expr coincides = move.guard;
  Substitution slots;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Expr& own = move.keys[i];
    const Expr& key = keys[i];
    if (!mentions(own, is_slot)) {
      coincides = coincides && equal(own, key);
    } else if (!own.is(Op::Unordered)) {
      slots.merge(pair_up({own}, {key}));
    } else {
      // {fixed, g} is the cell {a, b} when one half is `fixed`; g is then the other half.
      const int side = is_slot(own[0]) ? 0 : 1;
      const Expr first_is_fixed = equal(key[0], own[1 - side]);
      coincides = coincides && (first_is_fixed || equal(key[1], own[1 - side]));
      slots.emplace(own[side], select(first_is_fixed, key[1], key[0]));
    }
  }
  return map(move.amounts,
             [&](const Expr& amount) { return coincides * substitute(amount, slots); });
}

/// A move's change over all its groups, less the terms that every candidate shares.
Expr summed(const Move& move, const Expr& change) {
  Exprs kept;
  const bool guard_varies = mentions(move.guard, is_candidate);
  for (const auto& [coefficient, core] : terms_of(change, is_candidate)) {
    if (guard_varies || mentions(core, is_candidate)) kept.push_back(coefficient * core);
  }
  if (move.scope.variables.empty()) {
    return simplify(make(Op::Add, map(kept, [&](const Expr& term) { return move.guard * term; })));
  }
  return simplify(move.guard * sum(move.scope, make(Op::Add, kept)));
}

}  // namespace

bool compares_rows(const Step& step) { return !comparisons_in(step).empty(); }

bool can_group(const Step& step, const Tally& tally) {
  if (step.scope.variables.empty()) return true;
  const Increment& increment = step.increment.value();
  const auto varies = [&](const Expr& e) { return mentions_any(e, step.scope.variables); };
  const auto is_mixed = [&](const Expr& e) { return varies(e) && mentions(e, is_candidate); };
  for (const Expr& key : increment.keys) {
    if (varies(key) && key.type().kind == Kind::RowPair) return false;
    if (std::ranges::any_of(parts_of(key), is_mixed)) return false;
  }
  if (mentions(make(Op::Add, increment.amounts), is_candidate)) return false;
  if (!compares_rows(step)) return true;
  // A group could then bring nothing to its cell. And classes must be no more than the candidates.
  Pattern pattern = pattern_of(step);
  const auto keys = std::ssize(pattern.parts);
  const Exprs candidates = collect(compared_by_class(step, pattern), is_candidate);
  const auto is_class = [&](const Expr& part) {
    return part.type() == bool_type || std::ranges::count(candidates, part.type(), &Expr::type) > 0;
  };
  return !tally.skips_empty && std::ssize(pattern.parts) - keys <= max_classes &&
         std::all_of(pattern.parts.begin() + keys, pattern.parts.end(), is_class);
}

bool determines(const Model& model, const Scope& scope, const Exprs& known) {
  Exprs fixed = known;
  for (const Expr& condition : conjuncts(scope.guard)) {
    for (const int side : {0, 1}) {
      if (condition.is(Op::Equal) && !mentions_any(condition[1 - side], scope.variables)) {
        fixed.push_back(condition[side]);
      }
    }
  }
  return std::ranges::all_of(scope.variables, [&](const Expr& loop) {
    if (contains(fixed, loop)) return true;
    if (loop.type().kind != Kind::Row) return false;
    const Table& table = model.tables[loop.type().of];
    return !table.key.empty() && table.key_is_checked &&
           std::ranges::all_of(table.key, [&](int column) {
             return contains(fixed,
                             named(Op::Column, column, table.columns[column].type, {}, {loop}));
           });
  });
}

Exprs moving_fields(const Tally& tally, const Steps& steps) {
  Exprs fields;
  for (const Step& step : steps) {
    for (int i = 0; i < std::ssize(tally.fields); ++i) {
      if (!step.increment.value().amounts[i].is_false()) fields.push_back(tally.field(i));
    }
  }
  return fields;
}

ClosedForm closed_form(const Model& model, const Steps& steps, Tallies& tallies) {
  ClosedForm form;
  std::vector<Move> moves;
  for (const Step& step : steps) {
    const Increment& increment = step.increment.value();
    // Rows that never share a cell need no grouping.
    const bool apart = steps.size() == 1 && !compares_rows(step) &&
                       determines(model, step.scope, pattern_of(step).parts);
    if (step.scope.variables.empty() || apart) {
      const auto [guard, rows] = split_guard(step.scope);
      moves.push_back({guard, rows, increment.keys, increment.amounts});
    } else {
      std::ranges::copy(group_rows(step, moves, tallies), std::back_inserter(form.groupings));
    }
  }

  const int id = steps.front().increment.value().tally;
  const Exprs moving = moving_fields(tallies[id], steps);
  for (auto move = moves.begin(); move != moves.end(); ++move) {
    Exprs before = read_cell(tallies, id, move->keys);
    for (auto earlier = moves.begin(); earlier != move; ++earlier) {
      const Exprs added = added_at(*earlier, move->keys);
      for (std::size_t i = 0; i < before.size(); ++i) before[i] = before[i] + added[i];
    }
    const auto [log_weight, violations] =
        delta(tallies[id], move->keys, before, move->amounts, moving);
    form.factors.push_back({summed(*move, log_weight), summed(*move, violations)});
    form.moves.push_back({{move->scope.variables, simplify(move->guard && move->scope.guard)},
                          Increment{id, move->keys, move->amounts},
                          {}});
  }
  return form;
}

bool is_summarised(const Step& move) {
  return move.scope.variables.empty() || mentions(move.scope.guard, Op::Touched);
}

Exprs added_at(const Step& move, const Exprs& keys) {
  const auto [guard, groups] = split_guard(move.scope);
  const Increment& increment = move.increment.value();
  return simplify(added_at(Move{guard, groups, increment.keys, increment.amounts}, keys));
}

}  // namespace gtm
