#include "runtime/simulate/generate.hpp"

#include <algorithm>

#include "compiler/model/statements.hpp"
#include "compiler/model/table_uses.hpp"
#include "compiler/syntax/errors.hpp"
#include "runtime/simulate/design.hpp"
#include "runtime/simulate/urn.hpp"

namespace gtm {
namespace {

/// One pass of a statement through its loops.
struct Pending {
  const Draw* statement;
  std::vector<double> loops;
};

/// A prior may allow the values that some row has, as latent classes allow the answers given to a
/// question. Those are yet to be drawn, so here it allows all. Nothing else may ask about them.
Model with_drawn_values_allowed(Model model) {
  const std::vector<std::vector<bool>> observed = observed_columns(model);
  const auto asks_what_is_drawn = [&](const Expr& e) {
    const RowPattern pattern = e.is(Op::Has) ? pattern_of_row(e) : RowPattern{};
    for (std::size_t column = 0; column < pattern.size(); ++column) {
      if (pattern[column] && observed[e.id()][column]) return true;
    }
    return false;
  };
  for (int table = 0; table < std::ssize(model.tables); ++table) {
    if (std::ranges::count(observed[table], true) == 0 || !is_searched_by_row(model, table)) {
      continue;
    }
    fail(model.tables[table].span,
         "`gtm simulate` cannot draw a table in which `has` looks for a number");
  }
  for (const Draw& draw : model.draws) {
    if (!mentions(make(Op::Add, choosers_of(draw)), asks_what_is_drawn)) continue;
    fail(draw.span,
         "`gtm simulate` cannot draw this, since `has` asks about a column that is drawn too");
  }
  for (Parameter& parameter : model.parameters) {
    for (Expr* formula : {&parameter.cell_term, &parameter.value_term, &parameter.violation}) {
      *formula = replace(*formula, [&](const Expr& e) {
        return asks_what_is_drawn(e) ? std::optional(boolean(true)) : std::nullopt;
      });
    }
  }
  return model;
}

class Generator {
 public:
  explicit Generator(Database& database)
      : database_(database),
        model_(database.model()),
        is_observed_(observed_columns(model_)),
        state_(empty_state()),
        evaluate_(database, &state_),
        urn_(database, evaluate_) {
    for (const Latent& latent : model_.latents) {
      state_.latents.emplace_back(database.instances(latent));
    }
  }

  Generated run(Random& random) && {
    for (const Draw& statement : model_.draws) {
      if (const std::optional<Expr> row = row_drawn_by(statement)) {
        rows_drawn_.emplace(&statement, *row);
      }
      if (statement.of != Draw::Of::Count) continue;
      evaluate_.for_each(loops_of(model_, statement.axes),
                         [&] { ++counts_to_come_[statement.parameter]; });
    }
    // File order nearly always works. What reads a later row or statement waits for another round.
    std::vector<Pending> waiting;
    for (const Draw& statement : model_.draws) {
      evaluate_.for_each(loops_of(model_, statement.axes), [&] {
        Pending pending{&statement, {}};
        for (const Expr& loop : statement.scope.variables) pending.loops.push_back(evaluate_(loop));
        if (!try_draw(pending, random)) waiting.push_back(std::move(pending));
      });
    }
    while (!waiting.empty()) {
      const std::size_t before = waiting.size();
      std::erase_if(waiting, [&](const Pending& pending) { return try_draw(pending, random); });
      if (waiting.size() < before) continue;
      fail(waiting[0].statement->span,
           "`gtm simulate` finds no order to draw in: this needs a value that depends on it, or "
           "that nothing draws",
           "a column that is observed cannot also choose what it is drawn from");
    }
    for (const Given& given : model_.givens) {
      evaluate_.for_each(given.scope,
                         [&] { store(given.span, given.value, evaluate_(given.latent)); });
    }
    Generated generated{database_.data(), std::move(state_)};
    for (auto& [table, rows] : new_rows_) generated.data.tables[table] = std::move(rows);
    return generated;
  }

 private:
  [[nodiscard]] State empty_state() const {
    State state;
    for (const Param& param : model_.params) state.params.push_back(param.values);
    return state;
  }

  [[nodiscard]] bool is_drawn_part(const Expr& e) const {
    return e.is(Op::Latent) || (e.is(Op::Column) && is_observed_[e[0].type().of][e.id()]);
  }

  std::vector<bool>::reference is_drawn(const Expr& part) {
    std::vector<bool>& drawn = drawn_[{part.is(Op::Latent) ? -1 : part[0].type().of, part.id()}];
    const std::int64_t at = evaluate_.position(part.operands());
    if (at >= std::ssize(drawn)) drawn.resize(2 * at + 1);
    return drawn[at];
  }

  bool is_ready(const Expr& expr) {
    if (expr.is(Op::And) || expr.is(Op::Or)) {
      // Later parts matter only where the earlier ones leave the answer open.
      for (const Expr& part : expr.operands()) {
        if (!is_ready(part)) return false;
        if ((evaluate_(part) != 0) == expr.is(Op::Or)) return true;
      }
    }
    return std::ranges::all_of(expr.operands(), [&](const Expr& e) { return is_ready(e); }) &&
           (!is_drawn_part(expr) || is_drawn(expr));
  }

  bool try_draw(const Pending& pending, Random& random) {
    const Draw& statement = *pending.statement;
    const bool is_count = statement.of == Draw::Of::Count;
    for (std::size_t i = 0; i < pending.loops.size(); ++i) {
      evaluate_.bind(statement.scope.variables[i], pending.loops[i]);
    }
    if (!is_ready(statement.scope.guard)) return false;
    if (evaluate_(statement.scope.guard) != 0) {
      if (!is_ready(inputs_of(statement)) ||
          (!is_count && counts_to_come_[statement.parameter] > 0)) {
        return false;
      }
      const std::vector<double> values = urn_.draw(statement, random);
      const auto row = rows_drawn_.find(&statement);
      if (row != rows_drawn_.end()) {
        if (values[0] != 0) append(row->second);
        return true;
      }
      for (std::size_t i = 0; i < values.size() && !is_count; ++i) {
        store(statement.span, statement.values[i], values[i]);
      }
    }
    counts_to_come_[statement.parameter] -= is_count ? 1 : 0;
    return true;
  }

  const Expr& inputs_of(const Draw& statement) {
    const auto [entry, is_new] = inputs_.try_emplace(&statement);
    if (!is_new) return entry->second;
    const Expr arguments =
        substitute(make(Op::Add, concat(statement.amounts, {statement.log_base})),
                   pair_up(statement.values, Exprs(statement.values.size())));
    return entry->second =
               make(Op::Add, concat(concat(statement.keys, {arguments}),
                                    statement.of == Draw::Of::Count ? statement.values : Exprs{}));
  }

  void append(const Expr& has) {
    Rows& rows = new_rows_.try_emplace(has.id(), database_.data().tables[has.id()]).first->second;
    for (std::size_t column = 0; column < rows.columns.size(); ++column) {
      rows.columns[column].codes.push_back(static_cast<std::int32_t>(evaluate_(has[column])));
    }
    rows.lines.append(0);
    ++rows.count;
  }

  void store(const Span& span, const Expr& target, double value) {
    if (is_drawn(target)) {
      fail(span, "this column is observed more than once, so `gtm simulate` cannot draw it",
           "a loop over pairs can be drawn only where each group has two rows");
    }
    is_drawn(target) = true;
    const std::int64_t at = evaluate_.position(target.operands());
    if (target.is(Op::Latent)) {
      state_.latents[target.id()][at] = static_cast<std::int32_t>(value);
    } else {
      database_.fill(target[0].type().of, target.id(), at, value);
    }
  }

  Database& database_;
  const Model& model_;
  std::vector<std::vector<bool>> is_observed_;
  State state_;
  Evaluator evaluate_;
  Urn urn_;
  std::map<std::pair<int, int>, std::vector<bool>> drawn_;
  std::map<int, std::int64_t> counts_to_come_;
  std::map<const Draw*, Expr> inputs_;
  std::map<const Draw*, Expr> rows_drawn_;
  std::map<int, Rows> new_rows_;
};

}  // namespace

Generated generate(const Model& model, Dataset design, Random& random) {
  for (const auto& [table, by] : model.groupings) {
    if (by < 0 || !observed_columns(model)[table][by]) continue;
    fail(model.tables[table].span, "`gtm simulate` cannot draw a column that rows are grouped by");
  }
  const Model drawable = with_drawn_values_allowed(model);
  Database database(drawable, std::move(design));
  return Generator(database).run(random);
}

}  // namespace gtm
