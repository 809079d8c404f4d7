#include "compiler/derive/delta.hpp"

#include "compiler/derive/simplify.hpp"

namespace gtm {
namespace {

bool is_field(const Expr& expr) { return expr.is(Op::Field); }

}  // namespace

Delta delta(const Tally& tally, const Exprs& keys, const Exprs& before, const Exprs& amounts,
            const Exprs& moving) {
  // The fields stay symbols until the differences have cancelled.
  Substitution grown;
  Substitution to_before;
  for (int i = 0; i < std::ssize(amounts); ++i) {
    grown.emplace(tally.field(i), tally.field(i) + amounts[i]);
    to_before.emplace(tally.field(i), before[i]);
  }
  const auto change = [&](const Expr& e) { return simplify(substitute(e, grown) - e); };
  const Expr term = simplify(substitute(tally.term, pair_up(tally.indices, keys)));

  Expr gain = 0;
  bool zeros_move = false;
  for (const auto& [coefficient, core] : terms_of(term, is_field)) {
    Expr step;
    if (core.is(Op::LogRising) && !mentions(core[0], is_field)) {
      step = make(Op::LogRising, {core[0] + core[1], change(core[1])});
    } else if (core.is(Op::LogGamma)) {
      step = make(Op::LogRising, {core[0], change(core[0])});
    } else if (core.is(Op::LogPower) && !mentions_any(core[0], moving)) {
      // A base of 0 stays 0, so a true log can rule the candidate out.
      const Expr draws = change(core[1]);
      step = draws.is_true() || draws.type() == bool_type
                 ? draws * make(Op::Log, {core[0]})
                 : !equal(draws, 0) * draws * make(Op::Log, {core[0]});
    } else {
      step = change(core);
      zeros_move = zeros_move || core.is(Op::LogPower);
    }
    gain = gain + coefficient * step;
  }
  if (tally.skips_empty) {
    gain = select(is_empty(before), at_cell(tally, tally.term, keys, amounts), gain);
  }

  const Expr violations = zeros_move ? change(tally.violation) : 0;
  return {simplify(substitute(gain, to_before)), simplify(substitute(violations, to_before))};
}

}  // namespace gtm
