#include "compiler/plan/product.hpp"

#include <algorithm>

#include "compiler/derive/simplify.hpp"
#include "compiler/plan/kernel.hpp"

namespace gtm {
namespace {

/// Each member's factors are kept on the stack.
constexpr std::int64_t max_members = 4096;

/// Keeps the coupling within a float; see `add_by_cases`.
constexpr int max_log_coupling = 5;

/// Hands each part of a weight to the side whose candidate it mentions.
class Splitter {
 public:
  explicit Splitter(const Exprs& candidates) : candidates_(candidates) {
    for (const Expr& candidate : candidates) product.sides.push_back({candidate});
  }

  Product product;

  /// False when a term that is no product mentions both candidates.
  bool split(const Expr& log_weight, const Expr& violations, const Expr& allowed) {
    for (const Expr& condition : conjuncts(allowed)) {
      ratio_for(condition).above.push_back(condition);
    }
    for (const Expr& term : addends_of(violations)) {
      Side* side = side_for(term);
      if (side == nullptr) return false;
      side->needs_dense = simplify(side->needs_dense || !equal(term, 0));
    }
    return std::ranges::all_of(addends_of(log_weight),
                               [&](const Expr& term) { return add_term(term); });
  }

 private:
  Side* side_for(const Expr& part) {
    if (!product.has_two() || !mentions_any(part, {candidates_[1]})) return &product.sides.front();
    return mentions_any(part, {candidates_[0]}) ? nullptr : &product.sides.back();
  }

  Ratio& ratio_for(const Expr& part) {
    Side* side = side_for(part);
    return side != nullptr ? side->ratio : product.coupling;
  }

  bool add_log(const Expr& term) {
    Side* side = side_for(term);
    if (side != nullptr) side->logs = simplify(side->logs + term);
    return side != nullptr;
  }

  /// A term that reads each candidate only through a condition, such as "is new", has four values.
  bool add_by_cases(const Expr& term) {
    Exprs conditions(2, boolean(false));
    const Expr rest = replace(term, [&](const Expr& e) -> std::optional<Expr> {
      if (e.type() != bool_type || !mentions(e, Role::Candidate) || side_for(e) == nullptr) {
        return std::nullopt;
      }
      Expr& known = conditions[side_for(e) == &product.sides.front() ? 0 : 1];
      if (known.is_false()) known = e;
      return known == e ? Expr(0) : e;
    });
    if (mentions(rest, Role::Candidate) || !mentions(term, Role::Candidate)) return false;
    const auto at = [&](bool first, bool second) {
      return simplify(replace(term, [&](const Expr& e) -> std::optional<Expr> {
        if (e.is(Op::Number) || !contains(conditions, e)) return std::nullopt;
        return boolean(e == conditions[0] ? first : second);
      }));
    };
    add_log(select(conditions[0], at(true, false), at(false, false)));
    add_log(conditions[1] * (at(false, true) - at(false, false)));
    if (conditions[0].is_false() || conditions[1].is_false()) return true;
    // What the two add together is nearly always small. If not, the dense kernel is called in.
    const Expr together =
        simplify(at(true, true) - at(true, false) - at(false, true) + at(false, false));
    const Expr bounded =
        make(Op::Max, {make(Op::Min, {together, max_log_coupling}), -max_log_coupling});
    product.coupling.above.push_back(
        select(conditions[0] && conditions[1], make(Op::Exp, {bounded}), 1));
    Expr& needs_dense = product.sides.back().needs_dense;
    needs_dense = needs_dense || !equal(together, bounded);
    return true;
  }

  bool add_term(const Expr& term) {
    const std::optional<Ratio> ratio = as_ratio(term);
    if (!ratio) return add_by_cases(term) || add_log(term);
    for (const Expr& factor : ratio->above) ratio_for(factor).above.push_back(factor);
    for (const Expr& factor : ratio->below) ratio_for(factor).below.push_back(factor);
    return true;
  }

  Exprs candidates_;
};

}  // namespace

void Product::set_precision(Scalar scalar, const Kernel& kernel, const Planning& planning) {
  const std::int64_t members = std::ranges::max(kernel.extents);
  precision = scalar;
  // The two sides of a switch have different factors, which a vector would have to blend.
  const Scalar widest = kernel.is_open && has_logs() && !has_two() ? Scalar::F64 : scalar;
  lanes = members == 2 ? 1 : lanes_for(members, widest, planning.options.vector_bytes);
}

bool Product::has_logs() const {
  return std::ranges::any_of(sides, [](const Side& side) { return !side.logs.is_false(); });
}

std::vector<Ratio> Product::ratios() const {
  Ratio apart = coupling;
  multiply(apart, sides[First].ratio);
  if (has_two()) multiply(apart, sides[Second].ratio);
  return {apart, has_diagonal() ? sides[Diagonal].ratio : Ratio{}};
}

std::optional<Product> as_product(const Kernel& kernel, const Planning& planning) {
  const Conditional& conditional = kernel.conditional;
  const Exprs& candidates = conditional.unit.candidates;
  if (candidates.size() > 2 || kernel.anneals || !conditional.trials.empty() ||
      !conditional.groupings.empty() || std::ranges::max(kernel.extents) > max_members) {
    return std::nullopt;
  }
  const auto split = [&](const Exprs& over, const Substitution& known) {
    const auto given = [&](const Expr& e) { return simplify(substitute(e, known)); };
    Splitter splitter(over);
    return splitter.split(with_powers_paired(given(kernel.cold), planning.ranges),
                          given(kernel.violations), given(kernel.allowed_if_free()))
               ? std::optional(splitter.product)
               : std::nullopt;
  };
  const bool has_diagonal = candidates.size() == 2 && candidates[0].type() == candidates[1].type();
  std::optional<Product> product = split(
      candidates, has_diagonal ? Substitution{{equal(candidates[0], candidates[1]), boolean(false)}}
                               : Substitution{});
  if (!product) return std::nullopt;
  if (has_diagonal) {
    product->sides.push_back(
        split({candidates[1]}, {{candidates[0], candidates[1]}}).value().sides[0]);
  }
  for (Side& side : product->sides) {
    if (!side.logs.is_false()) side.logs = merge_logs(side.logs, planning.ranges);
  }
  const std::optional<Scalar> precision = precision_for(product->ratios(), planning.ranges);
  if (!precision) return std::nullopt;
  product->set_precision(*precision, kernel, planning);
  return product;
}

}  // namespace gtm
