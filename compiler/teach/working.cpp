#include "compiler/teach/working.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/derive/moves.hpp"
#include "compiler/derive/simplify.hpp"
#include "compiler/model/statements.hpp"
#include "compiler/teach/cases.hpp"
#include "compiler/teach/totals.hpp"

namespace gtm::teach {
namespace {

Step set_apart(const Step& step) { return map(step, with_other_variables); }

/// Uses each part of a guard to simplify the others.
Expr tidied(const Expr& guard) {
  Exprs parts = conjuncts(simplify(guard));
  for (const Expr& known : parts) {
    for (Expr& part : parts) {
      if (&part != &known) part = simplify(substitute(part, {{known, boolean(true)}}));
    }
  }
  return simplify(conjunction(parts));
}

/// A step's keys, with what its guard fixes written as the fixed value.
Exprs pinned_keys(const Step& step) {
  Substitution pins;
  for (const Expr& condition : conjuncts(step.scope.guard)) {
    if (!condition.is(Op::Equal)) continue;
    for (const int side : {0, 1}) {
      if (mentions_any(condition[side], step.scope.variables) &&
          !mentions_any(condition[1 - side], step.scope.variables)) {
        pins.emplace(condition[side], condition[1 - side]);
      }
    }
  }
  return map(step.increment.value().keys, [&](const Expr& key) {
    const auto pin = pins.find(key);
    return pin == pins.end() ? key : pin->second;
  });
}

class Worker {
 public:
  Worker(const Model& model, const std::vector<int>& block) : model_(model) {
    working_.block = block;
    joint_ = collapse(model);
    conditional_ = condition(model, joint_, block);
    // Where histograms give no closed form either, the pairs themselves are easier to follow.
    if (!conditional_.trials.empty() && !joint_.pairs.empty()) {
      joint_ = collapse(model, [](const PairClasses&) { return false; });
      conditional_ = condition(model, joint_, block);
    }
  }

  Working run() && {
    for (int tally = 0, end = static_cast<int>(joint_.tallies.size()); tally < end; ++tally) {
      if (joint_.tallies[tally].term.is_false()) continue;
      const Steps tried = leaves_of(conditional_.trials, tally);
      const Steps moved = leaves_of(conditional_.moves, tally);
      if (joint_.tallies[tally].use == Tally::Use::Base) {
        if (!tried.empty() || !moved.empty()) add_base(tally);
      } else if (!tried.empty()) {
        add_regrouped(tally, tried);
      } else if (const Steps rows = leaves_of(conditional_.steps, tally);
                 std::ranges::any_of(rows, compares_rows)) {
        add_regrouped(tally, rows);
      } else {
        add_moves(tally, moved);
      }
    }
    add_normaliser();
    complete_totals(model_, working_);
    for (Step& step : working_.groupings) step.scope.guard = tidied(step.scope.guard);
    working_.violations = simplify(working_.violations);
    working_.cases = split_cases(model_, working_);
    return std::move(working_);
  }

 private:
  /// An untouched cell's factor is 1, so a product need not say that it skips them.
  [[nodiscard]] Expr over_all_cells(const Expr& expr) const {
    return simplify(replace(expr, [&](const Expr& e) -> std::optional<Expr> {
      if (!e.is(Op::Touched) || joint_.tallies[joint_.tallies[e.id()].source].skips_empty) {
        return std::nullopt;
      }
      return boolean(true);
    }));
  }

  void add_piece(int tally, const Delta& change) {
    const int parameter = parameter_of(joint_, tally);
    auto piece = std::ranges::find(working_.pieces, parameter, &Piece::parameter);
    if (piece == working_.pieces.end()) piece = working_.pieces.insert(piece, {parameter});
    piece->log_weight = over_all_cells(piece->log_weight + change.log_weight);
    working_.violations = working_.violations + change.violations;
  }

  void add_move(Move move) {
    move.scope.guard = tidied(over_all_cells(move.scope.guard));
    move.before = simplify(move.before);
    working_.moves.push_back(std::move(move));
  }

  void add_base(int tally) {
    for (const Step& leaf : leaves_of(conditional_.steps, tally)) {
      const Tally& base = joint_.tallies[tally];
      const Expr term = at_cell(base, base.term, {}, leaf.increment.value().amounts);
      add_piece(tally, {sum(leaf.scope, term)});
    }
  }

  void add_moves(int tally, const Steps& moves) {
    for (const Factor& factor : conditional_.factors) {
      if (factor.tally == tally) add_piece(tally, factor.delta);
    }
    for (const Step& step : conditional_.groupings) {
      if (joint_.tallies[step.increment.value().tally].source == tally) {
        working_.groupings.push_back(step);
      }
    }
    for (auto step = moves.begin(); step != moves.end(); ++step) {
      const Increment& increment = step->increment.value();
      Exprs before = read_cell(joint_.tallies, tally, increment.keys);
      for (auto earlier = moves.begin(); earlier != step; ++earlier) {
        const Exprs added = added_at(*earlier, increment.keys);
        for (std::size_t i = 0; i < before.size(); ++i) before[i] = before[i] + added[i];
      }
      add_move({tally, step->scope, increment.keys, before, increment.amounts});
    }
  }

  /// Whether the unit's rows are all that the model adds to the cells with these fixed keys.
  [[nodiscard]] bool owns_cells(int tally, const Steps& steps, const Exprs& keys) const {
    const Steps all = leaves_of(joint_.contributions, tally);
    if (all.size() != 1 || steps.size() != 1) return false;
    const Step rows = set_apart(all[0]);
    Expr guard = rows.scope.guard;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const Expr& key = rows.increment.value().keys[i];
      if (is_data_only(key) && !mentions(keys[i], Role::Group)) {
        guard = guard && equal(key, keys[i]);
      }
    }
    return simplify(guard) == simplify(steps[0].scope.guard);
  }

  /// The compiler adds such rows one by one, or by class. On paper they are counted first, and
  /// arrive together.
  void add_regrouped(int tally, const Steps& steps) {
    const Tally source = joint_.tallies[tally];
    Move move{.tally = tally, .keys = pinned_keys(steps[0]), .regroups = true};
    Tally scratch{
        .use = Tally::Use::Scratch, .name = source.name, .fields = source.fields, .source = tally};
    std::vector<std::size_t> varying;
    int groups = 0;
    for (std::size_t i = 0; i < move.keys.size(); ++i) {
      if (std::ranges::all_of(steps, [&](const Step& step) {
            return pinned_keys(step)[i] == move.keys[i] &&
                   !mentions_any(move.keys[i], step.scope.variables);
          })) {
        continue;
      }
      move.keys[i] = replace(source.indices[i], [&](const Expr& e) -> std::optional<Expr> {
        if (!e.is(Op::Variable)) return std::nullopt;
        return variable(Role::Group, groups++, e.type(), e.name());
      });
      scratch.indices.push_back(move.keys[i]);
      varying.push_back(i);
    }
    const int id = static_cast<int>(joint_.tallies.size());
    joint_.tallies.push_back(scratch);
    move.scope = loops_of(model_, scratch.indices);
    move.scope.guard = move.scope.guard && named(Op::Touched, id, bool_type, {}, scratch.indices);
    move.amounts = read_cell(joint_.tallies, id, scratch.indices);
    const Exprs moving = moving_fields(source, steps);
    for (int i = 0; i < std::ssize(move.amounts); ++i) {
      if (!contains(moving, source.field(i))) move.amounts[i] = 0;
    }
    move.owns_cells = owns_cells(tally, steps, move.keys);
    move.before =
        move.owns_cells ? Exprs(source.fields.size()) : read_cell(joint_.tallies, tally, move.keys);
    for (const Step& step : steps) {
      Increment grouped{id, {}, step.increment.value().amounts};
      for (const std::size_t i : varying) grouped.keys.push_back(step.increment.value().keys[i]);
      working_.groupings.push_back({step.scope, grouped, {}});
    }
    const Delta change = delta(source, move.keys, move.before, move.amounts, moving);
    add_piece(tally, {sum(move.scope, change.log_weight), sum(move.scope, change.violations)});
    add_move(move);
  }

  /// The total under the unit's own draw is the same for every candidate, so the compiler never
  /// touches it. Textbooks keep it, since the factor is then a probability.
  void add_normaliser() {
    const Exprs& latents = conditional_.unit.latents;
    for (const Draw& draw : model_.draws) {
      if (draw.of != Draw::Of::Latent || draw.parameter < 0 || draw.values != latents ||
          model_.parameters[draw.parameter].is_count_table()) {
        continue;
      }
      const int tally = joint_.parameters[draw.parameter].per_cell;
      const Steps rows = leaves_of(joint_.contributions, tally);
      if (rows.size() != 1 || !leaves_of(conditional_.steps, tally).empty()) continue;
      const Increment& increment = rows[0].increment.value();
      const Scope& own = model_.latents[latents[0].id()].scope;
      if (rows[0].scope.variables != own.variables || rows[0].scope.guard != simplify(own.guard)) {
        continue;
      }
      conditional_.steps.push_back({{}, increment, {}});
      const Exprs before = read_cell(joint_.tallies, tally, increment.keys);
      add_move({tally, {}, increment.keys, before, increment.amounts, true});
      add_piece(tally, delta_of(working_, working_.moves.back()));
    }
  }

  const Model& model_;
  Working working_;
  Joint& joint_ = working_.joint;
  Conditional& conditional_ = working_.conditional;
};

}  // namespace

Working work_out(const Model& model, const std::vector<int>& block) {
  return Worker(model, block).run();
}

int parameter_of(const Joint& joint, int tally) {
  const auto found = std::ranges::find_if(joint.parameters, [&](const Collapsed& it) {
    return it.per_cell == tally || it.per_value == tally;
  });
  return found == joint.parameters.end() ? -1 : static_cast<int>(found - joint.parameters.begin());
}

Delta delta_of(const Working& working, const Move& move) {
  const Tally& tally = working.joint.tallies[move.tally];
  return delta(tally, move.keys, move.before, move.amounts,
               moving_fields(tally, leaves_of(working.conditional.steps, move.tally)));
}

Expr total_of(const Steps& steps, int tally, int field, const Exprs& keys) {
  Expr total = 0;
  for (const Step& step : leaves_of(steps, tally)) {
    const Increment& increment = step.increment.value();
    Scope rows = step.scope;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      rows.guard = rows.guard && equal(increment.keys[i], keys[i]);
    }
    rows.guard = tidied(rows.guard);
    total = total + sum(rows, increment.amounts[field]);
  }
  return simplify(total);
}

Expr definition_of(const Joint& joint, int tally, int field, const Exprs& keys) {
  Steps steps = joint.contributions;
  for (const FoldedPairs& pairs : joint.pairs) steps.push_back(pairs.by_row);
  std::ranges::transform(steps, steps.begin(), set_apart);
  return total_of(steps, tally, field, keys);
}

std::vector<Weight> weigh(const Model& model, const Working& working, Interpreter& interpreter,
                          const std::vector<Codes>& candidates,
                          const std::function<void()>& visit) {
  std::vector<std::vector<Product>> products;
  for (const Case& it : working.cases) {
    products.emplace_back();
    for (const Piece& piece : it.pieces) {
      products.back().push_back(product_of(model, piece.log_weight));
    }
  }
  std::vector<Weight> weights;
  // Fewest violations first, and then greatest log weight.
  std::vector<std::pair<double, double>> scores;
  for (const Codes& values : candidates) {
    interpreter.offer(working.conditional, values);
    interpreter.run(working.groupings);
    const auto holds = std::ranges::find_if(working.cases, [&](const Case& it) {
      return interpreter(conjunction(it.conditions)) != 0;
    });
    Weight& weight = weights.emplace_back(Weight{values});
    double total = 0;
    for (const Product& product : products.at(holds - working.cases.begin())) {
      total += weight.pieces.emplace_back(log_of(product, interpreter.evaluator()));
    }
    scores.emplace_back(total > -infinity ? -interpreter(working.violations) : -infinity, total);
    if (visit) visit();
    interpreter.take_back(working.groupings);
  }
  const auto [fewest, greatest] = std::ranges::max(scores);
  double total = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (scores[i].first == fewest) {
      total += weights[i].probability = std::exp(scores[i].second - greatest);
    }
  }
  for (Weight& weight : weights) weight.probability /= total;
  return weights;
}

}  // namespace gtm::teach
