#include "compiler/plan/ratio.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/derive/simplify.hpp"

namespace gtm {
namespace {

/// Powers and rising factorials up to this are multiplied out.
constexpr int max_repeats = 4;

bool is_small_whole(const Expr& expr) {
  return expr.is(Op::Number) && expr.type().is_whole() && std::abs(expr.number()) <= max_repeats;
}

std::optional<Ratio> choose_ratio(const Expr& condition, const Expr& then, const Expr& otherwise) {
  const std::optional<Ratio> a = as_ratio(then);
  const std::optional<Ratio> b = as_ratio(otherwise);
  if (!a || !b) return std::nullopt;
  const auto choose = [&](Exprs first, Exprs second) {
    first.resize(std::max(first.size(), second.size()), 1);
    second.resize(first.size(), 1);
    for (std::size_t i = 0; i < first.size(); ++i) {
      first[i] = select(condition, first[i], second[i]);
    }
    return first;
  };
  return Ratio{choose(a->above, b->above), choose(a->below, b->below)};
}

std::optional<Ratio> power_ratio(const Exprs& factors) {
  const auto condition = std::ranges::find(factors, bool_type, &Expr::type);
  if (condition != factors.end()) {
    Exprs rest = factors;
    std::erase(rest, *condition);
    return choose_ratio(*condition, simplify(make(Op::Mul, rest)), 0);
  }
  if (factors.size() == 2 && factors[1].is(Op::Log) &&
      (factors[0].is_number(0.5) || factors[0].is_number(-0.5))) {
    const Ratio root{{square_root(factors[1][0])}, {}};
    return factors[0].number() > 0 ? root : root.inverse();
  }
  std::optional<Ratio> base =
      factors.size() == 2 && is_small_whole(factors[0]) ? as_ratio(factors[1]) : std::nullopt;
  if (!base) return std::nullopt;
  if (factors[0].number() < 0) std::swap(base->above, base->below);
  Ratio power;
  for (int i = 0; i < std::abs(factors[0].number()); ++i) multiply(power, *base);
  return power;
}

/// n log a - n log b is one log, not two.
Exprs merge_powers(Exprs terms, const Ranges& ranges) {
  // A base of 0 counts as 1.
  const auto quotient = [&](const Expr& a, const Expr& b) {
    const Expr above = ranges.of(a).low > 0 ? a : select(less(0, a), a, 1);
    return ranges.of(b).low > 0 ? above / b : select(less(0, b), above / b, above);
  };
  for (std::size_t i = 0; i < terms.size(); ++i) {
    const auto opposite = std::ranges::find_if(terms, [&](const Expr& other) {
      return terms[i].is(Op::LogPower) && other.is(Op::Mul) && other.operands().size() == 2 &&
             other[0].is_number(-1) && other[1].is(Op::LogPower) && other[1][1] == terms[i][1];
    });
    if (opposite == terms.end()) continue;
    terms[i] = terms[i][1] * make(Op::Log, {quotient(terms[i][0], (*opposite)[1][0])});
    *opposite = 0;
  }
  std::erase(terms, 0);
  return terms;
}

}  // namespace

Expr square_root(const Expr& x) { return make(Op::Exp, {number(0.5) * make(Op::Log, {x})}); }

std::optional<Expr> under_root(const Expr& expr) {
  const bool is_root = expr.is(Op::Exp) && expr[0].is(Op::Mul) &&
                       expr[0].operands().back().is(Op::Log) &&
                       expr == square_root(expr[0].operands().back()[0]);
  return is_root ? std::optional(expr[0][1][0]) : std::nullopt;
}

Expr with_powers_paired(const Expr& log_weight, const Ranges& ranges) {
  Exprs terms = addends_of(log_weight);
  const auto power_of = [&](const Expr& term) -> std::optional<Term> {
    const Expr last = factors_of(term).back();
    if (!last.is(Op::Log) || ranges.of(last[0]).low <= 0 || as_ratio(term)) return std::nullopt;
    return Term{simplify(substitute(term, {{last, 1}})), last[0]};
  };
  for (std::size_t i = 0; i < terms.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const std::optional<Term> x = power_of(terms[i]);
      const std::optional<Term> y = power_of(terms[j]);
      const Expr excess = x && y ? simplify(x->coefficient + y->coefficient) : terms[i];
      if (!x || !y || !excess.is(Op::Number)) continue;
      terms[i] = x->coefficient * make(Op::Log, {x->core / y->core});
      terms[j] = simplify(excess * make(Op::Log, {y->core}));
    }
  }
  return make(Op::Add, terms);
}

Expr Ratio::quotient() const {
  const auto product = [](const Exprs& factors) {
    return factors.size() > 1 ? make(Op::Mul, factors) : factors.empty() ? 1 : factors[0];
  };
  return below.empty() ? product(above) : product(above) / product(below);
}

std::optional<SmoothedCount> as_smoothed_count(const Expr& factor, const Ranges& ranges) {
  const Expr count = addends_of(factor).front();
  const Expr smoothing = simplify(factor - count);
  const bool has_form = count.is(Op::Stat) && count.type().is_whole() &&
                        ranges.of(count).low >= 0 && is_data_only(smoothing) &&
                        !mentions(smoothing, Role::Candidate) && ranges.of(smoothing).low >= 0;
  return has_form ? std::optional(SmoothedCount{count, smoothing}) : std::nullopt;
}

Ratio extract(Ratio& from, const Predicate& test) {
  const auto take = [&](Exprs& factors) {
    Exprs taken;
    std::ranges::copy_if(factors, std::back_inserter(taken), test);
    std::erase_if(factors, test);
    return taken;
  };
  return {take(from.above), take(from.below)};
}

void multiply(Ratio& into, const Ratio& by) {
  into.above = concat(into.above, by.above);
  into.below = concat(into.below, by.below);
}

std::optional<Ratio> as_ratio(const Expr& log_weight) {
  Ratio ratio;
  if (log_weight.is(Op::Number)) {
    if (!log_weight.is_false()) ratio.above = {number(std::exp(log_weight.number()))};
    return std::abs(log_weight.number()) < std::log(double_limit) ? std::optional(ratio)
                                                                  : std::nullopt;
  }
  if (log_weight.type() == bool_type) return choose_ratio(log_weight, 1, 0);
  switch (log_weight.op()) {
    case Op::Log: return Ratio{{log_weight[0]}, {}};
    case Op::LogPower:
      if (!log_weight[1].is_true()) return std::nullopt;
      return Ratio{{select(less(0, log_weight[0]), log_weight[0], 1)}, {}};
    case Op::Select: return choose_ratio(log_weight[0], log_weight[1], log_weight[2]);
    case Op::Mul: return power_ratio(log_weight.operands());
    case Op::LogRising:
      if (log_weight[1].is(Op::Add) && log_weight[1][0].type() == bool_type) {
        // A rising factorial of a few conditions takes them one at a time.
        const Expr& step = log_weight[1][0];
        return as_ratio(
            simplify(make(Op::LogRising, {log_weight[0], step}) +
                     make(Op::LogRising, {log_weight[0] + step, log_weight[1] - step})));
      }
      if (!is_small_whole(log_weight[1]) || log_weight[1].number() < 0) return std::nullopt;
      for (int i = 0; i < log_weight[1].number(); ++i) {
        ratio.above.push_back(simplify(log_weight[0] + i));
      }
      return ratio;
    case Op::Add:
      for (const Expr& term : log_weight.operands()) {
        const std::optional<Ratio> factor = as_ratio(term);
        if (!factor) return std::nullopt;
        multiply(ratio, *factor);
      }
      return ratio;
    default: return std::nullopt;
  }
}

bool fits(const Ratio& ratio, const Ranges& ranges, double limit) {
  const auto bounds = [&](const Exprs& factors, bool may_be_zero) {
    Range product{1, 1};
    for (const Expr& factor : factors) {
      product.low *=
          std::clamp(may_be_zero ? ranges.least_positive(factor) : ranges.of(factor).low, 0.0, 1.0);
      product.high *= std::max(ranges.of(factor).high, 1.0);
    }
    return product;
  };
  const Range above = bounds(ratio.above, true);
  const Range below = bounds(ratio.below, false);
  return above.low / below.high >= 1 / limit && above.high <= limit * below.low;
}

std::optional<Scalar> precision_for(const std::vector<Ratio>& ratios, const Ranges& ranges) {
  const auto all_fit = [&](double limit) {
    return std::ranges::all_of(ratios, [&](const Ratio& r) { return fits(r, ranges, limit); });
  };
  if (all_fit(single_limit)) return Scalar::F32;
  return all_fit(double_limit) ? std::optional(Scalar::F64) : std::nullopt;
}

Expr merge_logs(const Expr& log_weight, const Ranges& ranges) {
  Ratio merged;
  Exprs rest;
  for (const Expr& term : merge_powers(addends_of(log_weight), ranges)) {
    std::optional<Ratio> more = mentions(term, Op::Log) ? as_ratio(term) : std::nullopt;
    if (more) multiply(*more, merged);
    if (more && fits(*more, ranges, double_limit)) {
      merged = *more;
    } else {
      rest.push_back(term);
    }
  }
  if (merged.above.size() + merged.below.size() < 2) {
    return make(Op::Add, merge_powers(addends_of(log_weight), ranges));
  }
  return make(Op::Add, concat(rest, {make(Op::Log, {merged.quotient()})}));
}

}  // namespace gtm
