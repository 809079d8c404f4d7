// The product rewrite: splits a weight into a factor for each candidate and, in a block of two, a
// coupling. Logs and divisions are then paid for each member, and a multiply-add for each pair.
#pragma once

#include "compiler/plan/options.hpp"
#include "compiler/plan/ratio.hpp"

namespace gtm {

struct Kernel;

/// A part of a weight that depends on one candidate: `ratio` times exp(`logs`).
struct Side {
  Expr variable;
  Ratio ratio;
  Expr logs;
  /// Where this holds for any candidate, the factors do not tell the whole story.
  Expr needs_dense = boolean(false);

  /// Both parts as one expression, which is only for searching.
  [[nodiscard]] Expr contents() const { return ratio.quotient() + logs; }
};

/// The weight is first(k); or first(k1) coupling(k1, k2) second(k2), with diagonal(k) in its place
/// where the two are one member k.
struct Product {
  enum Place : std::uint8_t { First, Second, Diagonal };

  std::vector<Side> sides;
  Ratio coupling;
  Scalar precision = Scalar::F32;
  int lanes = 1;

  void set_precision(Scalar scalar, const Kernel& kernel, const Planning& planning);

  [[nodiscard]] bool has_two() const { return sides.size() > Second; }
  [[nodiscard]] bool has_diagonal() const { return sides.size() > Diagonal; }
  [[nodiscard]] bool has_logs() const;
  /// The products that a draw forms: off the diagonal, and on it.
  [[nodiscard]] std::vector<Ratio> ratios() const;
};

/// Nothing unless the kernel's weight has that form.
std::optional<Product> as_product(const Kernel& kernel, const Planning& planning);

}  // namespace gtm
