#include "runtime/verify/family_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compiler/syntax/errors.hpp"
#include "runtime/sample/chain.hpp"
#include "runtime/verify/integrate.hpp"

namespace gtm {
namespace {

using Verdict = Finding::Verdict;

}  // namespace

bool Subject::is_knowingly_unnormalised() const {
  const auto has_constant = [](const auto& arguments) {
    return std::ranges::any_of(arguments, [](const auto& each) { return each.is("constant"); });
  };
  return has_constant(distribution->arguments) ||
         (family != nullptr && has_constant(family->arguments));
}

Finding Subject::finding() const {
  if (!fault.empty() && is_knowingly_unnormalised()) {
    return {Verdict::Note,
            fmt::format("{} is knowingly not normalised, as its `constant` arguments declare: {}. "
                        "The sampler is still exact for the joint as it is written.",
                        name, fault)};
  }
  if (!fault.empty()) {
    const Span& span = (family != nullptr ? family->name : distribution->name).span;
    return {Verdict::Failed,
            fmt::format("{}: {}. Check {}`log_base` and `require`, at {}.", name, fault,
                        family != nullptr ? "`log_marginal`, the increments, " : "", span.place())};
  }
  if (totals == 0) {
    return {Verdict::Note,
            name +
                ": not tested here. That needs a draw with few enough values to list, whose left "
                "side is neither a constant nor one of its arguments."};
  }
  if (unsettled > 0) {
    return {Verdict::Note, name + ": its probabilities reach too far out to be added up."};
  }
  return {
      Verdict::Passed,
      fmt::format("{}: the next value's {} to 1, at {}.{}", name,
                  distribution->value.is("real") ? "density integrates" : "probabilities add up",
                  counted(totals, "draw"),
                  integrals > 0 ? " The marginal is the integral of prior times likelihood." : "")};
}

Finding check_prior(const Database& database, int id) {
  Evaluator evaluate(database);
  const Expr& log_prior = database.model().params[id].log_prior.value();
  const Param& param = database.model().params[id];
  const auto mass_above = [&](double low) {
    return total_mass(
        [&](double x) { return x > low ? evaluate_log_prior(evaluate, log_prior, x) : -infinity; },
        false, param.values[0]);
  };
  const Mass mass = mass_above(0);
  const std::string subject = fmt::format("The prior of `{}`", param.name);
  if (!mass.is_wrong() && std::isinf(mass.doubt)) {
    return {Verdict::Note, subject + " reaches too far out to be integrated."};
  }
  // A density over all reals is right too, though a sampled param stays positive.
  if (!mass.is_wrong() || !mass_above(-infinity).is_wrong()) {
    return {Verdict::Passed, subject + " integrates to 1."};
  }
  return {Verdict::Failed,
          fmt::format("{} integrates to {:.5g}, not 1. Check its family's `log_density`.", subject,
                      mass.total)};
}

}  // namespace gtm
