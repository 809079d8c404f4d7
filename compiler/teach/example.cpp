// One variable's conditional with numbers, laid out to be checked by hand.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/derive/simplify.hpp"
#include "compiler/syntax/errors.hpp"
#include "compiler/teach/sections.hpp"

namespace gtm::teach {

using namespace typeset;  // NOLINT(google-build-using-namespace)

namespace {

/// What fits across a page, and down one.
constexpr std::size_t max_columns = 5;
constexpr std::size_t max_counts = 40;

/// Each count and element of a list that a formula reads, with the variables of its products and
/// sums filled in.
void find_counts(const Expr& expr, Interpreter& interpreter, Exprs& found) {
  if (found.size() > max_counts) return;
  const bool is_element = expr.is(Op::Param) && !expr.operands().empty();
  if ((expr.is(Op::Stat) || is_element) && !contains(found, expr)) found.push_back(expr);
  if (!expr.is(Op::Sum)) {
    for (const Expr& operand : expr.operands()) find_counts(operand, interpreter, found);
    return;
  }
  const Scope scope = scope_of(expr);
  interpreter.evaluator().for_each(scope, [&] {
    if (found.size() > max_counts || interpreter(expr[1]) == 0) return;
    const Exprs values =
        map(scope.variables, [&](const Expr& v) { return constant(v.type(), interpreter(v)); });
    const Expr body = substitute(expr[1], pair_up(scope.variables, values));
    find_counts(replace(body,
                        [&](const Expr& e) -> std::optional<Expr> {
                          const bool is_known = (e.is(Op::Column) || e.is(Op::Latent)) &&
                                                !e.operands().empty() && free_variables(e).empty();
                          if (!is_known || !e.type().is_finite()) return std::nullopt;
                          return constant(e.type(), interpreter(e));
                        }),
                interpreter, found);
  });
}

class Exemplar {
 public:
  Exemplar(Notation& notation, const Working& working, const Example& example)
      : notation_(notation),
        working_(working),
        example_(example),
        unit_(working.conditional.unit),
        interpreter_(*example.database, working.joint, example.state, example.counting) {
    notation_.label = [this](Type type, double value) { return label(type, value); };
  }
  ~Exemplar() { notation_.label = nullptr; }
  Exemplar(const Exemplar&) = delete;
  Exemplar& operator=(const Exemplar&) = delete;

  Block run() {
    const Codes held = interpreter_.take_out(working_.conditional, example_.instance);
    const std::vector<Weight> weights = weigh(notation_.model, working_, interpreter_,
                                              interpreter_.candidates(working_.conditional));
    std::vector<Weight> shown = weights;
    std::ranges::stable_sort(shown, std::greater(), &Weight::probability);
    shown.resize(std::min(shown.size(), max_columns));
    std::ranges::sort(shown, {}, &Weight::values);

    Block block = section("A worked example");
    const Exprs own = free_variables(unit_.latents[0]);
    block.say("The state is " + example_.origin + ". Take " + notation_(unit_.latents) +
              (own.empty() ? Text() : " for " + values_of(own)) + ". It is " + labels_of(held) +
              " now, and is taken out of the counts.");
    const Exprs constants = constants_read();
    if (!constants.empty()) block.say("Here " + values_of(constants) + ".");
    block.add(tabulate(shown));
    if (has_more_counts_) {
      block.say(
          fmt::format("The formula reads more counts than the {} that are listed.", max_counts));
    }
    double log_total = -infinity;
    double unshown = 1;
    for (const Weight& weight : shown) {
      unshown -= weight.probability;
      if (weight.probability > 1e-9) log_total = log_weight(weight) - std::log(weight.probability);
    }
    block.say(
        "A weight is the product of the factors. A probability is a weight divided by the sum of "
        "all the weights, " +
        Text(numeral_of_log(log_total)) + "." +
        (weights.size() == shown.size()
             ? ""
             : fmt::format(
                   " These are the likeliest of {}; the others together have probability {:.4f}.",
                   counted(std::ssize(weights), "candidate"), std::max(unshown, 0.0))));
    return block;
  }

 private:
  static double log_weight(const Weight& weight) {
    return std::accumulate(weight.pieces.begin(), weight.pieces.end(), 0.0);
  }

  [[nodiscard]] std::string label(Type type, double value) const {
    if (type.kind == Kind::Row) return fmt::format("{}", value + 1);
    if (type == bool_type) return value == 0 ? "0" : "1";
    return on_one_line(example_.database->label(type, value));
  }

  Text values_of(const Exprs& exprs) {
    Texts parts;
    for (const Expr& expr : exprs) {
      const double value = interpreter_(expr);
      if (expr.is(Op::First) || expr.is(Op::Last)) {
        parts.emplace_back(notation_.condition(value != 0 ? expr : !expr));
        continue;
      }
      parts.push_back(expr.type().is_number()
                          ? Text(row({notation_(expr), relation("="), numeral(value)}))
                          : Text(notation_(expr)) + " = " + label(expr.type(), value));
    }
    return listed(parts);
  }

  Text labels_of(const Codes& values) {
    Text text;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Type type = unit_.candidates[i].type();
      text += (i > 0 ? ", " : "") + label(type, values[i]);
      for (const OpenPlate& open : working_.joint.open_plates) {
        if (type != Type{Kind::Member, open.plate}) continue;
        if (interpreter_(is_empty(read_cell(working_.joint.tallies, open.members,
                                            {constant(type, values[i])}))) != 0) {
          text += " (new)";
        }
      }
    }
    return text;
  }

  /// The data, other variables, sizes and params that are the same for every candidate.
  Exprs constants_read() {
    const Exprs own = free_variables(unit_.latents[0]);
    Exprs found;
    for (const Piece& piece : working_.pieces) {
      for (const Expr& read : collect(piece.log_weight, [&](const Expr& e) {
             return (e.is(Op::Column) || e.is(Op::Latent) || e.is(Op::Size) || e.is(Op::Param) ||
                     e.is(Op::First) || e.is(Op::Last)) &&
                    !contains(unit_.latents, e) && !reads_past_an_end(e, own) &&
                    std::ranges::all_of(free_variables(e),
                                        [&](const Expr& v) { return contains(own, v); });
           })) {
        if (!contains(found, read)) found.push_back(read);
      }
    }
    return sorted(found);
  }

  bool reads_past_an_end(const Expr& expr, const Exprs& own) {
    return mentions(expr, [&](const Expr& e) {
      return (e.is(Op::Prev) || e.is(Op::Next)) && contains(own, e[0]) &&
             interpreter_(e) == interpreter_(e[0]);
    });
  }

  Block tabulate(const std::vector<Weight>& shown) {
    std::vector<Codes> candidates(shown.size());
    std::ranges::transform(shown, candidates.begin(), &Weight::values);
    const auto for_each_shown = [&](const std::function<void()>& visit) {
      weigh(notation_.model, working_, interpreter_, candidates, visit);
    };
    const Exprs own = free_variables(unit_.latents[0]);
    Exprs counts;
    for_each_shown([&] {
      for (const Piece& piece : working_.pieces) {
        find_counts(piece.log_weight, interpreter_, counts);
      }
    });
    std::erase_if(counts, [&](const Expr& count) {
      return (count.is(Op::Stat) &&
              working_.joint.tallies[count.id()].use == Tally::Use::Members) ||
             reads_past_an_end(count, own);
    });
    has_more_counts_ = counts.size() > max_counts;
    counts.resize(std::min(counts.size(), max_counts));

    std::vector<Texts> rows;
    rows.reserve(counts.size());
    for (const Expr& count : counts) rows.push_back({notation_(count)});
    for_each_shown([&] {
      for (std::size_t i = 0; i < counts.size(); ++i) {
        rows[i].emplace_back(numeral(interpreter_(counts[i])));
      }
    });
    const auto add_row = [&](const Text& title, const std::function<Text(const Weight&)>& cell) {
      rows.push_back({title});
      std::ranges::transform(shown, std::back_inserter(rows.back()), cell);
    };
    for (std::size_t i = 0; i < working_.pieces.size(); ++i) {
      add_row("factor from " + owner_of(notation_, working_.pieces[i].parameter),
              [&](const Weight& weight) { return numeral_of_log(weight.pieces[i]); });
    }
    add_row("weight", [](const Weight& weight) { return numeral_of_log(log_weight(weight)); });
    add_row("probability", [](const Weight& weight) {
      return Math{Math::Kind::Number, fmt::format("{:.4f}", weight.probability)};
    });
    Texts header = {notation_(unit_.candidates)};
    for (const Codes& values : candidates) header.push_back(labels_of(values));
    return table(header, rows);
  }

  Notation& notation_;
  const Working& working_;
  const Example& example_;
  const Unit& unit_;
  Interpreter interpreter_;
  bool has_more_counts_ = false;
};

}  // namespace

Block worked_example(Notation& notation, const Working& working, const Example& example) {
  return Exemplar(notation, working, example).run();
}

}  // namespace gtm::teach
