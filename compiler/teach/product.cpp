#include "compiler/teach/product.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/derive/simplify.hpp"

namespace gtm::teach {
namespace {

using Form = Power::Form;

bool is_log(const Expr& expr) { return expr.op() >= Op::Log && expr.op() <= Op::LogPower; }

/// Terms with their sums merged where the scopes agree, and their coefficients where the cores do.
std::vector<Term> gathered_terms(const Expr& log_value) {
  std::vector<Term> gathered;
  const auto gather = [&](const Term& term) {
    for (auto& [coefficient, core] : gathered) {
      if (core == term.core) {
        coefficient = simplify(coefficient + term.coefficient);
        return;
      }
      if (core.is(Op::Sum) && term.core.is(Op::Sum) && core[0] == term.core[0] &&
          coefficient == term.coefficient &&
          scope_of(core).variables == scope_of(term.core).variables) {
        core = sum(scope_of(core), core[1] + term.core[1]);
        return;
      }
    }
    gathered.push_back(term);
  };
  std::ranges::for_each(terms_of(simplify(log_value), is_log), gather);
  std::erase_if(gathered, [](const Term& term) { return term.coefficient.is_false(); });
  return gathered;
}

Power raised(Power power, const Expr& exponent) {
  power.exponent = simplify(power.signed_exponent() * exponent);
  power.divides = std::ranges::all_of(addends_of(power.exponent), is_negative);
  if (power.divides) power.exponent = simplify(-power.exponent);
  return power;
}

Product rising(const Model& model, const Expr& core) {
  constexpr int longest_written_out = 3;
  const Expr& length = core[1];
  if (length.is(Op::Number) && length.type().is_whole() && length.number() > 0 &&
      length.number() <= longest_written_out) {
    Product product;
    for (int j = 0; j < length.number(); ++j) {
      product.push_back({Form::Plain, simplify(core[0] + j)});
    }
    return product;
  }
  // Only rows arrive one at a time; a column's value may be large, or below 0.
  const bool counts_rows = std::ranges::all_of(addends_of(length), [](const Expr& term) {
    return !is_negative(term) &&
           (term.type() == bool_type || term.is_true() || mentions(term, Op::Stat));
  });
  if (length.type().is_whole() && counts_rows && mentions(core[0], Op::Stat)) {
    return {{.form = Form::Rising, .base = core[0], .length = length}};
  }
  return product_of(model, keep_literals(in_gammas(core)));
}

Product over_scope(const Model& model, const Expr& core) {
  Power over{.form = Form::Over, .scope = scope_of(core), .inner = product_of(model, core[1])};
  if (over.inner.empty()) return {};
  const Exprs& variables = over.scope.variables;
  Product product;
  const bool is_whole_plates =
      over.scope.guard.is_true() && std::ranges::all_of(variables, [&](const Expr& member) {
        return member.type().kind == Kind::Member && !model.is_open(member.type());
      });
  // A constant factor is a power of the plates' sizes.
  std::erase_if(over.inner, [&](const Power& power) {
    if (!is_whole_plates || power.form == Form::Over ||
        mentions_any(make(Op::Add, {power.base, power.exponent, power.length}), variables)) {
      return false;
    }
    product.push_back(raised(power, make(Op::Mul, map(variables, [](const Expr& member) {
                                           return named(Op::Size, member.type().of, int_type, {});
                                         }))));
    return true;
  });
  if (over.inner.empty()) return product;
  const Expr exponent = over.inner[0].exponent;
  if (!mentions_any(exponent, variables) &&
      std::ranges::count(over.inner, exponent, &Power::exponent) == std::ssize(over.inner)) {
    over.exponent = exponent;
    for (Power& power : over.inner) power.exponent = 1;
  }
  if (std::ranges::all_of(over.inner, &Power::divides)) {
    over.divides = true;
    for (Power& power : over.inner) power.divides = false;
  }
  product.push_back(over);
  return product;
}

/// Takes apart a product or quotient of constants, so that they can cancel.
Product factorised(const Expr& base) {
  const auto is_constant = [](const Expr& e) {
    return e.is(Op::Param) || e.is(Op::Size) || e.is(Op::Point) ||
           (e.is(Op::Number) && e.number() > 0);
  };
  const bool splits = (base.is(Op::Mul) || base.is(Op::Div)) &&
                      std::ranges::all_of(base.operands(), [&](const Expr& part) {
                        return std::ranges::all_of(factors_of(part), is_constant);
                      });
  if (!splits) return {{Form::Plain, base}};
  Product product;
  for (std::size_t i = 0; i < base.operands().size(); ++i) {
    for (const Expr& factor : factors_of(base[i])) {
      product.push_back({.base = factor, .divides = base.is(Op::Div) && i == 1});
    }
  }
  return product;
}

Product product_of_core(const Model& model, const Expr& core) {
  switch (core.op()) {
    case Op::Log: return factorised(core[0]);
    case Op::LogGamma: return {{Form::Gamma, core[0]}};
    case Op::LogPower: return {{.base = core[0], .exponent = core[1], .ignores_zero = true}};
    case Op::LogRising: return rising(model, core);
    case Op::Sum: return over_scope(model, core);
    case Op::Select: return product_of(model, core[0] * core[1] + !core[0] * core[2]);
    default: return {{Form::Exp, core}};
  }
}

}  // namespace

Product product_of(const Model& model, const Expr& log_value) {
  Product product;
  for (const auto& [coefficient, core] : gathered_terms(log_value)) {
    if (core.is_true()) {
      product.push_back(coefficient.is(Op::Number)
                            ? Power{Form::Plain, number(std::exp(coefficient.number()))}
                            : Power{Form::Exp, coefficient});
      continue;
    }
    for (const Power& power : product_of_core(model, core)) {
      product.push_back(raised(power, coefficient));
    }
  }
  for (auto first = product.begin(); first != product.end(); ++first) {
    for (auto other = first + 1; other != product.end() && first->form == Form::Plain; ++other) {
      if (other->form != Form::Plain || other->base != first->base ||
          other->ignores_zero != first->ignores_zero) {
        continue;
      }
      *first = raised({.base = first->base, .ignores_zero = first->ignores_zero},
                      first->signed_exponent() + other->signed_exponent());
      other->exponent = 0;
    }
  }
  std::erase_if(product, [](const Power& p) {
    return p.exponent.is_false() || (p.form == Form::Plain && p.base.is_true());
  });
  return product;
}

double log_of(const Product& product, Evaluator& evaluate) {
  double total = 0;
  for (const Power& power : product) {
    const double exponent = evaluate(power.exponent);
    if (exponent == 0) continue;
    const double base = evaluate(power.base);
    double value = 0;
    if (power.form == Form::Plain) value = base == 0 && power.ignores_zero ? 0 : std::log(base);
    if (power.form == Form::Gamma) value = compute(Op::LogGamma, {&base, 1});
    if (power.form == Form::Exp) value = base;
    if (power.form == Form::Over) {
      evaluate.for_each(power.scope, [&] { value += log_of(power.inner, evaluate); });
    }
    const auto length = static_cast<std::int64_t>(evaluate(power.length));
    for (std::int64_t j = 0; j < length; ++j) value += std::log(base + static_cast<double>(j));
    total += (power.divides ? -exponent : exponent) * value;
  }
  return total;
}

bool has(const Product& product, const std::function<bool(const Power&)>& test) {
  return std::ranges::any_of(product,
                             [&](const Power& p) { return test(p) || has(p.inner, test); });
}

Expr in_gammas(const Expr& expr) {
  return replace(expr, [](const Expr& e) -> std::optional<Expr> {
    if (!e.is(Op::LogRising)) return std::nullopt;
    return make(Op::LogGamma, {e[0] + e[1]}) - make(Op::LogGamma, {e[0]});
  });
}

Expr keep_literals(const Expr& expr) {
  return replace(expr, [](const Expr& e) -> std::optional<Expr> {
    if (!e.is(Op::Log) && !e.is(Op::LogGamma)) return std::nullopt;
    const Expr operand = simplify(e[0]);
    if (!operand.is(Op::Number) || simplify(e).is_false()) return e;
    return e.with({Expr({.op = Op::Point, .id = -1, .number = operand.number()})});
  });
}

bool is_literal(const Expr& expr) { return expr.is(Op::Point) && expr.id() < 0; }

bool is_negative(const Expr& term) {
  const Expr& lead = term.is(Op::Mul) ? term[0] : term;
  return lead.is(Op::Number) && lead.number() < 0;
}

}  // namespace gtm::teach
