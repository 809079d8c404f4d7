#include "compiler/codegen/math.hpp"

#include <cmath>
#include <numbers>

namespace gtm::ir {
namespace {

constexpr int mantissa_bits = 52;
constexpr int exponent_bias = 1023;
/// Stirling's series is exact to a double from here on.
constexpr int stirling_start = 8;
/// Three terms about the middle are exact to a double for x above this many times n.
constexpr int narrow_share = 32;

/// coefficients[0] + coefficients[1] x + ..., by Estrin's scheme, in which few steps wait.
Value polynomial(Value x, const std::vector<double>& coefficients) {
  std::vector<Value> terms;
  terms.reserve(coefficients.size());
  for (const double coefficient : coefficients) terms.push_back(x.like(coefficient));
  for (; terms.size() > 1; x = x * x) {
    for (std::size_t i = 0; i < terms.size(); i += 2) {
      terms[i / 2] = i + 1 < terms.size() ? multiply_add(x, terms[i + 1], terms[i]) : terms[i];
    }
    terms.resize((terms.size() + 1) / 2);
  }
  return terms[0];
}

/// log Γ(x) less (x - 1/2) log x - x + log(2π)/2, from 1 / x.
Value stirling_remainder(Value inverse) {
  return inverse * polynomial(inverse * inverse, {1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680,
                                                  1.0 / 1188, -691.0 / 360360, 1.0 / 156});
}

Value rising_to_stirling(Value x) {
  Value product = x;
  for (int i = 1; i < stirling_start; ++i) product = product * (x + i);
  return product;
}

Value ratio_by_stirling(Value from, Value n, Value to) {
  const Value is_small = min(from, to) < stirling_start;
  const Value shift = select(is_small, from.like(stirling_start), 0);
  const Value low = from + shift;
  const Value high = to + shift;
  const Value inverse_low = low.like(1) / low;
  const Value inverse_high = low.like(1) / high;
  const Value growth = n * inverse_low;
  const Value rounded = growth + 1;
  const Value log_growth =
      log_of_positive(rounded) + (growth - (rounded - 1)) * (low * inverse_high);
  const Variable ratio((low - 0.5) * log_growth + n * (log_of_positive(high) - 1) +
                       (stirling_remainder(inverse_high) - stirling_remainder(inverse_low)));
  from.builder->if_then(any(is_small), [&] {
    ratio.add(select(is_small, log(rising_to_stirling(from)) - log(rising_to_stirling(to)), 0));
  });
  return select(equal(n, 0), low.like(0), *ratio);
}

Value middle_of(Value from, Value n) { return multiply_add(n - 1, 0.5, from); }

/// How far the mean log of n factors falls short of the log of their middle, c. They are c (1 + d):
/// the odd powers of d cancel, and the sum of each even power of c d is a polynomial in n.
Value shortfall(Value middle, Value n) {
  const Value u = middle.like(1) / (middle * middle);
  const Value n2 = n * n;
  const Value second = u * polynomial(n2, {-7.0 / 40, 3.0 / 40});
  const Value third = u * u * polynomial(n2, {31.0 / 336, -18.0 / 336, 3.0 / 336});
  return u * (n2 - 1) * (1.0 / 24) * (second + third + 1);
}

Value ratio_about_middle(Value from, Value n) {
  const Value middle = middle_of(from, n);
  return n * (log_of_positive(middle) - shortfall(middle, n));
}

/// log Γ(to) - log Γ(from), where to = from + n; each is passed so that none loses digits.
Value log_gamma_ratio(Value from, Value n, Value to) {
  return from.builder->call("log_gamma_ratio", {from, n, to}, [](const std::vector<Value>& x) {
    const Variable ratio(x[0]);
    const Value factors = max(x[1], x[1].like(0) - x[1]) + 1;
    x[0].builder->if_then(
        any(!(factors * narrow_share <= x[0])),
        [&] { ratio.set(ratio_by_stirling(x[0], x[1], x[2])); },
        [&] { ratio.set(ratio_about_middle(x[0], x[1])); });
    return *ratio;
  });
}

}  // namespace

Value log_of_quotient(Value x, Value y) {
  // x / y = 2^e m, with e from the difference of their bits, which puts m within 2/3 and 3/2.
  // Then log m = 2 atanh((m - 1) / (m + 1)), and y cancels.
  const Value bits = x.bits_as(Scalar::I64);
  const Value exponent =
      (bits - (y.bits_as(Scalar::I64) - (std::int64_t{1} << (mantissa_bits - 1)))) >> mantissa_bits;
  const Value scaled = (bits - (exponent << mantissa_bits)).bits_as(Scalar::F64);
  const Value s = (scaled - y) / (scaled + y);
  std::vector<double> series;
  for (int power = 1; power <= 21; power += 2) series.push_back(2.0 / power);
  return multiply_add(s, polynomial(s * s, series),
                      exponent.to(Scalar::I32).to(Scalar::F64) * std::numbers::ln2);
}

Value log_of_positive(Value x) { return log_of_quotient(x, x.like(1)); }

Value log(Value x) {
  return select(x > 0, log_of_positive(x), select(equal(x, 0), x.like(-infinity), not_a_number));
}

Value exp(Value x) {
  // x = n log 2 + r. Adding 1.5 * 2^bits rounds n, and leaves it in the low bits. The high part of
  // log 2 is short enough for its product with n to be exact.
  const bool is_double = x.type == Scalar::F64;
  const int bits = is_double ? mantissa_bits : 23;
  const double rounder = std::ldexp(1.5, bits);
  const double ln2_high = is_double ? 0x1.62e42feep-1 : 0x1.62ep-1;
  const double ln2_low = is_double ? 0x1.a39ef35793c76p-33 : std::numbers::ln2 - ln2_high;
  const double limit = is_double ? 708 : 87;
  const Value shifted = multiply_add(x, std::numbers::log2e, rounder);
  const Value n = shifted - rounder;
  const Value r = multiply_add(n, -ln2_low, multiply_add(n, -ln2_high, x));
  std::vector<double> series = {1};
  for (int power = 1; power <= (is_double ? 12 : 7); ++power) {
    series.push_back(series.back() / power);
  }
  const Value scale =
      ((shifted.bits_as(is_double ? Scalar::I64 : Scalar::I32) + (is_double ? exponent_bias : 127))
       << bits)
          .bits_as(x.type);
  return select(x > -limit, select(x < limit, polynomial(r, series) * scale, infinity), 0);
}

Value log_gamma(Value x) { return log_gamma_ratio(x.like(1), x - 1, x); }

Value log_rising(Value x, Value n) { return log_gamma_ratio(x, n, x + n); }

Value are_narrow(Value x, Value n, Value gap) {
  const Value factors = min(n, gap);
  return (factors.like(0) <= factors) & ((factors + 1) * narrow_share <= x);
}

Value log_rising_quotient(Value x, Value n, Value gap) {
  // The quotient is the same with n and the gap swapped.
  const Value factors = min(n, gap);
  const Value low = middle_of(x, factors);
  const Value high = low + max(n, gap);
  return factors *
         (log_of_quotient(low, high) + (shortfall(high, factors) - shortfall(low, factors)));
}

}  // namespace gtm::ir
