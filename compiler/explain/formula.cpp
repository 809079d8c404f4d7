#include "compiler/explain/formula.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/derive/simplify.hpp"

namespace gtm {
namespace {

enum Binding : std::uint8_t { Loosest, Either, Both, Negated, Compared, Added, Multiplied, Tight };

struct Printed {
  std::string text;
  Binding binding = Tight;
};

Printed print(const Expr& expr);

std::string inside(const Expr& expr, Binding binding) {
  const auto [text, own] = print(expr);
  // In arithmetic a condition is an Iverson bracket.
  if (expr.type() == bool_type && binding >= Added && !expr.is(Op::Number)) return "[" + text + "]";
  return own < binding ? "(" + text + ")" : text;
}

Printed join(const Exprs& operands, std::string_view symbol, Binding binding) {
  std::vector<std::string> parts;
  for (const Expr& operand : operands) parts.push_back(inside(operand, binding));
  return {fmt::format("{}", fmt::join(parts, symbol)), binding};
}

Printed call(std::string_view name, const Exprs& operands) {
  return {fmt::format("{}({})", name, to_text(operands))};
}

/// The expression whose negative this is, if it is written with a minus.
std::optional<Expr> negated(const Expr& term) {
  Exprs factors = term.is(Op::Mul) ? term.operands() : Exprs{term};
  if (!factors[0].is(Op::Number) || factors[0].number() >= 0) return std::nullopt;
  factors[0] = number(-factors[0].number());
  if (factors.size() > 1 && factors[0].is_true()) factors.erase(factors.begin());
  return factors.size() == 1 ? factors[0] : make(Op::Mul, factors);
}

Printed print_addition(const Expr& expr) {
  std::string text;
  for (const Expr& term : expr.operands()) {
    const std::optional<Expr> positive = text.empty() ? std::nullopt : negated(term);
    text += positive ? " - " + inside(*positive, Multiplied)
                     : (text.empty() ? "" : " + ") + inside(term, Added);
  }
  return {text, Added};
}

Printed compare(const Expr& a, std::string_view symbol, const Expr& b) {
  const auto side = [](const Expr& e) {
    return print(e).binding > Compared ? to_text(e) : "(" + to_text(e) + ")";
  };
  return {fmt::format("{} {} {}", side(a), symbol, side(b)), Compared};
}

Printed print_negation(const Expr& inner) {
  if (inner.is(Op::Equal)) return compare(inner[0], "!=", inner[1]);
  if (inner.is(Op::Less)) return compare(inner[1], "<=", inner[0]);
  return {"not " + inside(inner, Negated), Negated};
}

Printed print_number(const Expr& expr) {
  if (expr.type() == bool_type) return {expr.is_true() ? "true" : "false"};
  const double value = expr.type().is_number() ? expr.number() : expr.number() + 1;
  return {fmt::format("{:.10g}", value), value < 0 ? Added : Tight};
}

Printed print(const Expr& expr) {
  const Exprs& x = expr.operands();
  switch (expr.op()) {
    case Op::Number: return print_number(expr);
    case Op::Stat:
    case Op::Field:
    case Op::Point:
    case Op::Latent:
    case Op::Given:
    case Op::Variable:
    case Op::Lookup:
    case Op::Tabulated:
    case Op::Param:
      return {x.empty() ? expr.name() : fmt::format("{}[{}]", expr.name(), to_text(x))};
    case Op::Has: {
      std::string values = expr.name();
      for (const auto& value : pattern_of_row(expr)) {
        values += ", " + (value ? to_text(*value) : "_");
      }
      return {"has(" + values + ")"};
    }
    case Op::AtLevel: return print(x[0]);
    case Op::Level:
    case Op::Column: return {to_text(x) + "." + expr.name()};
    case Op::First:
    case Op::Last:
    case Op::Prev:
    case Op::Next: return call(expr.name(), x);
    case Op::Vacancy: return {fmt::format("new{}", expr.slot() + 1)};
    case Op::Touched: return {fmt::format("{} has {}", expr.name(), to_text(x)), Compared};
    case Op::Size: return {fmt::format("size({})", expr.name())};
    case Op::Pair:
    case Op::Unordered:
      return {expr.type().kind == Kind::RowPair ? to_text(x) : "{" + to_text(x) + "}"};
    case Op::Sum: return {fmt::format("sum({}: {})", to_text(scope_of(expr)), to_text(x[1]))};
    case Op::Add: return print_addition(expr);
    case Op::Mul:
      if (const std::optional<Expr> positive = negated(expr)) {
        return {"-" + inside(*positive, Multiplied), Added};
      }
      return join(x, " * ", Multiplied);
    case Op::Div: return {inside(x[0], Multiplied) + " / " + inside(x[1], Tight), Multiplied};
    case Op::Equal: return compare(x[0], "==", x[1]);
    case Op::Less: return compare(x[0], "<", x[1]);
    case Op::And: return join(x, " and ", Both);
    case Op::Or: return join(x, " or ", Either);
    case Op::Not: return print_negation(x[0]);
    case Op::Select:
      return {fmt::format("if {} then {} else {}", to_text(x[0]), to_text(x[1]), to_text(x[2])),
              Loosest};
    case Op::Half: return {inside(x[0], Multiplied) + " / 2", Multiplied};
    case Op::Min: return call("min", x);
    case Op::Max: return call("max", x);
    case Op::Exp: return call("exp", x);
    case Op::Log: return call("log", x);
    case Op::LogGamma: return call("log_gamma", x);
    case Op::LogRising: return call("log_rising", x);
    case Op::LogPower:
      return {inside(x[1], Multiplied) + " * " + call("log", {x[0]}).text, Multiplied};
  }
  return {};
}

/// exp(expr) when `expr` is the log of something that can be written without exp.
std::optional<std::string> antilog(const Expr& expr) {
  const auto product = [](const Expr& log_weight) {
    const std::string text = fmt::format("{}", fmt::join(as_factors(log_weight), " "));
    return text.starts_with('*') ? text.substr(2) : "1 " + text;
  };
  switch (expr.op()) {
    case Op::Log: return inside(expr[0], Tight);
    case Op::LogRising: return call("rising", expr.operands()).text;
    case Op::LogGamma: return call("gamma", expr.operands()).text;
    case Op::LogPower: return inside(expr[0], Tight) + "^" + inside(expr[1], Tight);
    case Op::Sum: return fmt::format("product({}: {})", to_text(scope_of(expr)), product(expr[1]));
    case Op::Select:
      return fmt::format("(if {} then {} else {})", to_text(expr[0]), product(expr[1]),
                         product(expr[2]));
    case Op::Add: return "(" + product(expr) + ")";
    default: return std::nullopt;
  }
}

bool is_logarithm(const Expr& expr) {
  return expr.is(Op::Log) || expr.is(Op::LogRising) || expr.is(Op::LogGamma) ||
         expr.is(Op::LogPower);
}

}  // namespace

std::string to_text(const Expr& expr) { return print(expr).text; }

std::string to_text(const Exprs& exprs) {
  return exprs.empty() ? "" : join(exprs, ", ", Loosest).text;
}

std::string to_text(const Scope& scope) {
  return to_text(scope.variables) + (scope.guard.is_true() ? "" : " where " + to_text(scope.guard));
}

std::vector<std::string> as_factors(const Expr& log_weight) {
  std::vector<std::string> numerators;
  std::vector<std::string> denominators;
  for (const Expr& written : addends_of(log_weight)) {
    const std::optional<Expr> positive = negated(written);
    Exprs power = factors_of(positive.value_or(written));
    const auto logged = std::ranges::find_if(
        power, [](const Expr& e) { return mentions(e, is_logarithm) && antilog(e); });
    std::string text = call("exp", {positive.value_or(written)}).text;
    if (logged != power.end()) {
      text = antilog(*logged).value_or("");
      power.erase(logged);
      if (!power.empty()) {
        text += "^" + inside(power.size() == 1 ? power[0] : make(Op::Mul, power), Tight);
      }
    }
    if (!written.is_false()) {
      (positive ? denominators : numerators).push_back((positive ? "/ " : "* ") + text);
    }
  }
  numerators.insert(numerators.end(), denominators.begin(), denominators.end());
  if (numerators.empty()) numerators.emplace_back("* 1");
  return numerators;
}

}  // namespace gtm
