// Products as fractions, with the factors that share a power under one bracket.
#include <algorithm>

#include "compiler/derive/simplify.hpp"
#include "compiler/teach/notation.hpp"

namespace gtm::teach {

using namespace typeset;  // NOLINT(google-build-using-namespace)
using Form = Power::Form;

namespace {

bool runs_on(const Power& power) { return power.form == Form::Over || power.form == Form::Rising; }

/// A product of fractions is set beside the main fraction, not inside it.
bool stands_apart(const Power& power) {
  return power.form == Form::Over && !power.divides && has(power.inner, &Power::divides);
}

}  // namespace

Math times(Maths factors) {
  std::erase(factors, numeral(1));
  std::ranges::stable_partition(factors, [](const Math& factor) {
    return std::ranges::count(factor.items(), Math::Kind::Big, &Math::kind) == 0;
  });
  if (factors.size() == 1 && factors[0].text == "()") return factors[0].parts[0];
  return factors.empty() ? numeral(1) : join(factors, binary("×"));
}

Math Notation::product_over(const Scope& scope, const Math& body) {
  if (!scope.variables.empty()) return row({big("∏", limits(scope)), space(), body});
  return scope.guard.is_true() ? body : power(body, (*this)(scope.guard));
}

Math Notation::factor(const Power& it, bool stands_alone) {
  Notation& self = *this;
  Math math;
  switch (it.form) {
    case Form::Plain:
      math = stands_alone && it.exponent.is_true()        ? self(it.base)
             : it.base.is(Op::Add) || it.base.is(Op::Sum) ? enclosed(self(it.base))
                                                          : self(it.base);
      break;
    case Form::Gamma:
      symbols.note(letter("Γ"), "The gamma function.");
      math = call(letter("Γ"), self(it.base));
      break;
    case Form::Exp: math = call(word("exp"), self(it.base)); break;
    case Form::Rising: {
      const Math j = letter("j");
      symbols.note(j, "A number; under a product, a counter.");
      math = row({big("∏", row({j, relation("="), numeral(0)}), self(simplify(it.length - 1))),
                  space(), fenced(row({self(it.base), binary("+"), j}))});
      break;
    }
    default: {
      const Bound bound(*this, it.scope.variables);
      const bool is_one_sum = it.inner.size() == 1 && !it.inner[0].divides;
      const Math body = is_one_sum ? factor(it.inner[0], false) : self(it.inner);
      const bool has_several = std::ranges::count(body.items(), gap()) > 0;
      math = product_over(it.scope, has_several ? fenced(body) : body);
    }
  }
  return it.exponent.is_true() ? math : power(math, self(it.exponent));
}

Math Notation::quotient(const Product& product) {
  const auto side = [&](bool divides) {
    Product factors = product;
    std::erase_if(factors, [&](const Power& power) { return power.divides != divides; });
    std::ranges::stable_sort(factors, {}, [](const Power& power) {
      return std::tuple(runs_on(power), !power.base.is(Op::Number), power.base.is(Op::Add));
    });
    Maths parts;
    const bool is_fraction = std::ranges::any_of(product, &Power::divides);
    for (const Power& power : factors) {
      parts.push_back(factor(power, is_fraction && factors.size() == 1));
    }
    return join(parts, gap());
  };
  Math top = side(false);
  const Math bottom = side(true);
  if (bottom.is_empty()) return top;
  return fraction(top.is_empty() ? numeral(1) : top, bottom);
}

Math Notation::operator()(const Product& product) {
  // Neighbours that share a power, one above the line and one below, are one fraction.
  Product rest = product;
  Maths raised;
  for (std::size_t i = 0; i < rest.size();) {
    const Expr exponent = rest[i].exponent;
    const auto shares = [&](const Power& power) { return power.exponent == exponent; };
    Product group;
    std::ranges::copy_if(rest, std::back_inserter(group), shares);
    if (exponent.is_true() || std::ranges::all_of(group, &Power::divides) ||
        std::ranges::none_of(group, &Power::divides)) {
      ++i;
      continue;
    }
    std::erase_if(rest, shares);
    for (Power& power : group) power.exponent = 1;
    raised.push_back(power((*this)(group), (*this)(exponent)));
  }
  Maths apart;
  std::erase_if(rest, [&](const Power& power) {
    if (stands_apart(power)) apart.push_back(factor(power, false));
    return stands_apart(power);
  });
  // A prior's normalising constant is a fraction of its own.
  Product constant;
  const auto is_constant = [](const Power& power) {
    return power.form == Form::Gamma && !mentions(power.base, Op::Stat);
  };
  std::ranges::copy_if(rest, std::back_inserter(constant), is_constant);
  if (std::ranges::all_of(constant, &Power::divides) ||
      std::ranges::none_of(constant, &Power::divides)) {
    constant.clear();
  } else {
    std::erase_if(rest, is_constant);
  }
  const Math whole =
      join({quotient(constant), quotient(rest), join(raised, gap()), join(apart, gap())}, gap());
  return whole.is_empty() ? numeral(1) : whole;
}

}  // namespace gtm::teach
