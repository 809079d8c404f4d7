#include "compiler/teach/notation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

#include "compiler/derive/simplify.hpp"
#include "compiler/syntax/errors.hpp"
#include "compiler/teach/totals.hpp"

namespace gtm::teach {

using namespace typeset;  // NOLINT(google-build-using-namespace)
using Sort = Symbols::Sort;

Math probability(const Math& event, const Math& given) {
  return call(letter("p"), join({event, given}, relation("|")));
}

Math bold(Math symbol) {
  if (symbol.is(Math::Kind::Letter)) symbol.kind = Math::Kind::Bold;
  return symbol;
}

Notation::Bound::Bound(Notation& notation, const Exprs& variables)
    : notation_(notation), known_(notation.names_.size()) {
  for (const Expr& variable : variables) {
    const auto rank = std::ranges::count_if(
        notation.names_, [&](const auto& name) { return name.first.type() == variable.type(); });
    notation.names_.emplace_back(variable,
                                 notation.symbols.index(variable.type(), static_cast<int>(rank)));
  }
}

void Notation::leave_out(const Exprs& unit, std::set<std::pair<int, int>> fields) {
  left_out_ = sign("−");
  for (const Expr& index : unit) left_out_ = row({left_out_, (*this)(index)});
  moved_ = std::move(fields);
}

Math Notation::number(const Expr& expr) {
  if (expr.type().is_finite() && expr.type() != bool_type) {
    return label ? word(label(expr.type(), expr.number())) : numeral(expr.number() + 1);
  }
  if (expr.number() == std::numbers::pi) return letter("π");
  if (expr.number() == 2 * std::numbers::pi) return row({numeral(2), letter("π")});
  return numeral(expr.number());
}

Math Notation::sum_of_terms(const Expr& expr) {
  Exprs terms = expr.operands();
  // Counts, then priors, and last the corrections.
  std::ranges::stable_sort(
      terms, {}, [](const Expr& term) { return std::pair(is_negative(term), is_condition(term)); });
  Maths parts;
  for (const Expr& term : terms) {
    const bool subtracts = is_negative(term) && !parts.empty();
    if (!parts.empty()) parts.push_back(binary(subtracts ? "−" : "+"));
    const Expr shown = subtracts ? simplify(-term) : term;
    const Math part = (*this)(shown);
    const bool would_run_on = part.items()[0].is(Math::Kind::Big) && &term != &terms.back();
    parts.push_back(would_run_on || shown.is(Op::Add) ? fenced(part) : part);
  }
  return row(parts);
}

Math Notation::product_of_factors(const Expr& expr) {
  if (is_negative(expr)) return row({sign("−"), (*this)(simplify(-expr))});
  Exprs factors = expr.operands();
  if (factors[0].is(Op::Number) && factors[0].number() < 1 && factors.size() > 1) {
    const double divisor = std::round(1 / factors[0].number());
    const double thousandths = 1000 * factors[0].number();
    if (std::abs(factors[0].number() * divisor - 1) < 1e-12 &&
        (divisor == 2 || thousandths != std::round(thousandths))) {
      return fraction((*this)(simplify(make(Op::Mul, {factors.begin() + 1, factors.end()}))),
                      numeral(divisor));
    }
  }
  // Sizes lead, as in Kα, and sums come last.
  std::ranges::stable_sort(factors, {}, [](const Expr& e) {
    return e.is(Op::Number) ? 0 : e.is(Op::Size) ? 1 : e.is(Op::Sum) ? 3 : 2;
  });
  Maths parts;
  for (auto at = factors.begin(); at != factors.end();) {
    const auto repeats = std::count(at, factors.end(), *at);
    Math part = (*this)(*at);
    const bool needs_brackets =
        part.is(Math::Kind::Row) && (!at->is(Op::Sum) || at + 1 != factors.end());
    if (needs_brackets) part = fenced(part);
    if (repeats > 1) part = power(part, numeral(static_cast<double>(repeats)));
    const auto is_bare = [](const Math& m) {
      return m.is(Math::Kind::Letter) || m.is(Math::Kind::Number);
    };
    if (!parts.empty() && !(is_bare(parts.back()) && part.is(Math::Kind::Letter))) {
      parts.push_back(space());
    }
    parts.push_back(part);
    at += repeats;
  }
  return row(parts);
}

Math Notation::summation(const Expr& expr) {
  if (abbreviates_ && mentions(expr, Op::Stat)) {
    const auto [known, is_new] = abbreviations_.try_emplace(expr);
    if (is_new) known->second = symbols.fresh("uq");
    const Math short_form = scripts(known->second, (*this)(free_variables(expr)));
    if (defined_.insert(expr).second) {
      symbols.note(known->second, "A sum, defined where it first appears.");
      abbreviates_ = false;
      definitions_.push_back(row({short_form, relation("="), summation(expr)}));
      abbreviates_ = true;
    }
    return short_form;
  }
  const Scope scope = scope_of(expr);
  if (expr[1].is_true() && scope.guard.is_true() && scope.variables.size() == 1 &&
      (scope.variables[0].type().kind == Kind::Row ||
       scope.variables[0].type().kind == Kind::Member)) {
    return symbols.size_of(scope.variables[0].type());
  }
  const Bound bound(*this, scope.variables);
  if (expr[1].is_true()) {
    symbols.note(fenced(fenced(sign("…"), "{}"), "||"), "The number of things in a set.");
    const Math members = enclosed((*this)(scope.variables));
    return fenced(
        fenced(
            scope.guard.is_true() ? members : row({members, relation(":"), condition(scope.guard)}),
            "{}"),
        "||");
  }
  const Math body = (*this)(expr[1]);
  return row({big("∑", limits(scope)), space(), expr[1].is(Op::Add) ? fenced(body) : body});
}

Math Notation::count(int id, int field, Maths keys) {
  const Tally& tally = joint.tallies[id];
  if (tally.use == Tally::Use::Histogram) {
    return scripts(symbols.histogram(tally.name), join(keys));
  }
  const int owner = parameter_of(joint, id);
  if (owner < 0) {
    symbols.note(scripts(letter("N"), word(tally.name)),
                 "How many variables hold a member of " + code(tally.name) + ".");
    return scripts(letter("N"), join({word(tally.name), join(keys)}));
  }
  const Parameter& parameter = model.parameters[owner];
  const int statistic = find_named(parameter.statistics, tally.fields[field].name);
  if (statistic < 0) return symbols.of(Sort::Size, parameter.open_plate);
  if (summed_statistic(model, owner, statistic) >= 0) {
    keys.insert(keys.end(), parameter.values.size(), sign("·"));
    symbols.note(sign("·"), "In a subscript, the sum over that index.");
  }
  return scripts(symbols.of(Sort::Count, owner, statistic), join(keys));
}

Math Notation::statistic(const Expr& expr) {
  const Tally& tally = joint.tallies[expr.id()];
  Maths keys(expr.operands().size());
  std::ranges::transform(expr.operands(), keys.begin(), [&](const Expr& e) { return (*this)(e); });
  if (tally.source >= 0) {
    symbols.note(letter("Δ"), "Before a count, what the rows that one variable moves add to it.");
    const auto siblings = [&](int end) {
      return std::ranges::count(joint.tallies.begin(), joint.tallies.begin() + end, tally.source,
                                &Tally::source);
    };
    const bool is_alone = siblings(static_cast<int>(joint.tallies.size())) == 1;
    const Math rank = is_alone ? Math{} : numeral(static_cast<double>(siblings(expr.id()) + 1));
    Math added = count(tally.source, expr.slot(), keys);
    Math& base = added.is(Math::Kind::Scripts) ? added.parts[0] : added;
    base = row({scripts(letter("Δ"), rank), base});
    // Scripts around it keep Δn from being taken for a product.
    return added.is(Math::Kind::Scripts) ? added : Math{Math::Kind::Scripts, {}, {added, {}, {}}};
  }
  Math symbol = count(expr.id(), expr.slot(), keys);
  if (!moved_.contains({expr.id(), expr.slot()})) return symbol;
  symbols.note(
      scripts(letter("n"), {}, left_out_),
      "A count made without the variable that is being resampled, and the rows that depend on it.");
  return scripts(symbol, {}, left_out_);
}

Math Notation::parameter(int id, const Exprs& keys) {
  const Math symbol = symbols.of(Sort::Parameter, id);
  return scripts(model.parameters[id].is_count_table() ? bold(symbol) : symbol, (*this)(keys));
}

Math Notation::point(const Expr& expr) {
  if (is_literal(expr)) return number(gtm::number(expr.number()));
  const Parameter& it = model.parameters[integrated];
  const Exprs keys = concat(it.indices, expr.operands());
  const auto is_other_part = [&](const Expr& e) { return e.is(Op::Point) && e.id() != expr.id(); };
  if (!mentions(it.log_density.value_or(0), is_other_part)) return parameter(integrated, keys);
  symbols.note(word(expr.name()), "That part of a parameter with a " + it.family + " prior.");
  return scripts(word(expr.name()), (*this)(keys));
}

Math Notation::neighbour(const Expr& expr) {
  int offset = 0;
  Expr base = expr;
  for (; base.is(Op::Prev) || base.is(Op::Next); base = Expr(base[0])) {
    offset += base.is(Op::Prev) ? -1 : 1;
  }
  const auto [table, by] = model.groupings[expr.id()];
  const Math own = symbols.index(base.type(), 0);
  symbols.note(join({row({own, binary("−"), numeral(1)}), row({own, binary("+"), numeral(1)})}),
               "The rows before and after " + Text(own) +
                   (by < 0 ? "" : " in its " + model.tables[table].columns[by].name) +
                   ". A row with none before it is first, and one with none after it is last.");
  return offset == 0
             ? (*this)(base)
             : row({(*this)(base), binary(offset < 0 ? "−" : "+"), numeral(std::abs(offset))});
}

Math Notation::operator()(const Exprs& exprs) {
  Maths parts(exprs.size());
  std::ranges::transform(exprs, parts.begin(), [&](const Expr& e) { return (*this)(e); });
  return join(parts);
}

Math Notation::operator()(const Expr& expr) {
  Notation& self = *this;
  const Exprs& x = expr.operands();
  if (expr.is(Op::Not) && !is_condition(x[0])) {
    return fenced(row({numeral(1), binary("−"), self(x[0])}));
  }
  if (is_condition(expr)) {
    symbols.note(fenced(sign("…"), "[]"), "1 if every condition inside holds, and otherwise 0.");
    return fenced(condition(expr), "[]");
  }
  switch (expr.op()) {
    case Op::Number: return number(expr);
    case Op::Variable:
      for (const auto& [variable, name] : std::views::reverse(names_)) {
        if (variable == expr) return name;
      }
      throw InternalError("the variable " + expr.name() + " has no name in this formula");
    case Op::Stat: return statistic(expr);
    case Op::Point: return point(expr);
    case Op::Latent: return scripts(symbols.of(Sort::Latent, expr.id()), self(x));
    case Op::Param: return scripts(symbols.of(Sort::Param, expr.id()), self(x));
    case Op::Size: return symbols.of(Sort::Size, expr.id());
    case Op::Level:
    case Op::Column: return scripts(symbols.of(Sort::Column, x[0].type().of, expr.id()), self(x));
    case Op::AtLevel:
    case Op::Lookup: return self(x);
    case Op::Prev:
    case Op::Next: return neighbour(expr);
    case Op::Pair:
    case Op::Unordered:
      symbols.note(fenced(join({sign("…"), sign("…")}), "{}"), "A pair, in either order.");
      return fenced(self(x), "{}");
    case Op::Sum: return summation(expr);
    case Op::Add: return sum_of_terms(expr);
    case Op::Mul: return product_of_factors(expr);
    case Op::Div: return fraction(self(x[0]), self(x[1]));
    case Op::Half:
      return row({fraction(numeral(1), numeral(2)), space(),
                  x[0].is(Op::Add) ? fenced(self(x[0])) : self(x[0])});
    case Op::Select:
      return fenced(
          row({self(x[1]), word(" if "), condition(x[0]), comma(), word("else "), self(x[2])}));
    case Op::Min: return call(word("min"), self(x));
    case Op::Max: return call(word("max"), self(x));
    case Op::Exp: return call(word("exp"), self(x));
    case Op::Log: return call(word("log"), self(x));
    case Op::LogGamma:
    case Op::LogRising:
    case Op::LogPower: return call(word("log"), exp(keep_literals(expr)));
    default: throw InternalError("this node has no notation");
  }
}

}  // namespace gtm::teach
