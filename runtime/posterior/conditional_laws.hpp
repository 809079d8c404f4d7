// The posterior of a parameter that was integrated out, given one state.
#pragma once

#include "compiler/model/evaluate.hpp"
#include "runtime/assess/mixture.hpp"
#include "runtime/sample/chain.hpp"

namespace gtm {

/// The posterior's log is the family's `log_density` plus its `log_likelihood`. That is a sum of a
/// few known functions of the parameter, such as log x and log(1 - x), so its values at a few
/// points give their coefficients, and those name a standard distribution.
class ConditionalLaws {
 public:
  /// `params` holds the params of the chain's state, and both may change between calls.
  ConditionalLaws(const Chain& chain, const State& params, int parameter);
  ConditionalLaws(const ConditionalLaws&) = delete;
  ConditionalLaws& operator=(const ConditionalLaws&) = delete;

  /// The parameter's indices, and then its values if it has a number for each.
  [[nodiscard]] const Exprs& axes() const { return axes_; }
  /// As `log_density` names them.
  [[nodiscard]] const std::vector<std::string>& parts() const { return parts_; }

  /// Tries each form at a cell. Call it once, before `laws`; false means that none fits.
  bool identify(std::span<const std::int64_t> cell);
  /// One for each part, at the given values of the axes.
  std::array<Law, 2> laws(std::span<const std::int64_t> cell);

 private:
  enum class Shape : std::uint8_t { Beta, Gamma, InverseGamma, Normal, MeanAndVariance, Simplex };

  void bind(std::span<const std::int64_t> cell);
  double log_posterior(double first, double second = 0);
  bool is_defined_at(double x);
  Law positive_law(Law::Form form, const auto& function);
  Law normal_law(double variance);
  double concentration();
  double summed_concentration();
  double first_estimate();
  std::array<Law, 2> fit();
  bool fits();

  const Chain& chain_;
  int id_;
  const Parameter& parameter_;
  Evaluator evaluate_;
  Exprs axes_;
  std::vector<std::string> parts_;
  /// The terms that depend on the parameter; for a vector, those of one value.
  Expr formula_;
  Shape shape_ = Shape::Beta;
  std::array<double, 2> point_{};
  /// For a vector: the first estimate is a value's concentration over the sum of them all.
  bool estimate_is_share_ = false;
};

}  // namespace gtm
