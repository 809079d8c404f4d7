// The derivation works in logs, and people read products. This is the form that is printed.
#pragma once

#include "compiler/model/evaluate.hpp"

namespace gtm::teach {

struct Power;
using Product = std::vector<Power>;

struct Power {
  enum class Form : std::uint8_t {
    Plain,   ///< base
    Gamma,   ///< Γ(base)
    Rising,  ///< base (base + 1) ... (base + length - 1)
    Exp,     ///< exp(base)
    Over,    ///< The product of `inner` over `scope`.
  };
  Form form = Form::Plain;
  Expr base;
  Expr exponent = 1;
  bool divides = false;
  Expr length;
  /// A base of 0 is read as 1, because Tally::violation accounts for it.
  bool ignores_zero = false;
  Scope scope;
  Product inner;

  [[nodiscard]] Expr signed_exponent() const { return divides ? -exponent : exponent; }
};

/// exp(log_value).
Product product_of(const Model& model, const Expr& log_value);
double log_of(const Product& product, Evaluator& evaluate);
/// Whether any factor, however deep, passes the test.
bool has(const Product& product, const std::function<bool(const Power&)>& test);

/// Writes rising factorials as ratios of gamma functions.
Expr in_gammas(const Expr& expr);
/// Keeps simplification from turning log(0.2) into a number that no reader would recognise.
Expr keep_literals(const Expr& expr);
bool is_literal(const Expr& expr);
/// Whether a simplified term starts with a minus sign.
bool is_negative(const Expr& term);

}  // namespace gtm::teach
