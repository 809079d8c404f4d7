// Matches a distribution with the parameter that it draws from, or says why they do not match.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/analyse/analyser.hpp"
#include "compiler/analyse/families.hpp"

namespace gtm {
namespace {

using Form = ast::Expr::Form;

/// "Bernoulli (Beta), Poisson (Gamma)".
std::string list_conjugate_pairs(const Library& library) {
  std::vector<std::string> pairs;
  for (const std::string& name : library.distribution_names()) {
    std::vector<std::string> priors;
    for (const ast::Family* family : usual_first(library.conjugates_of(name))) {
      priors.push_back(family->name.text);
    }
    if (!priors.empty()) pairs.push_back(fmt::format("{} ({})", name, fmt::join(priors, ", ")));
  }
  return fmt::format("{}", fmt::join(pairs, ", "));
}

[[noreturn]] void fail_unknown(const ast::Expr& call, const Library& library) {
  const std::string message = fmt::format("`{}` is not a distribution", call.text);
  if (call.text == "Multinomial" || call.text == "multinomial") {
    fail(call.span, message, "draws are taken one at a time: use `Categorical`");
  }
  std::vector<std::string> known = library.distribution_names();
  std::ranges::copy(library.family_names(), std::back_inserter(known));
  const std::string nearest = suggest(call.text, known, "");
  if (nearest.ends_with('?')) fail(call.span, message, nearest);
  fail(call.span, message,
       with_note("define it in a `family`, or use one of these (with its priors): " +
                     list_conjugate_pairs(library),
                 "every continuous unknown is integrated out, so each distribution comes with a "
                 "conjugate prior"));
}

[[noreturn]] void fail_not_conjugate(const ast::Expr& call, const std::string& parameter,
                                     const ast::Family& family, const Library& library) {
  const std::string other_prior =
      "give it the prior " + list_signatures(library.conjugates_of(call.text));
  fail(
      call.span,
      fmt::format("`{}` has a `{}` prior, which is not conjugate to `{}`, so it cannot be "
                  "integrated out",
                  parameter, family.name.text, call.text),
      with_note(family.distributions.empty() ? other_prior
                                             : fmt::format("draw from it with {}, or {}",
                                                           list_distributions(family), other_prior),
                fmt::format("the integral has a closed form when prior times likelihood is again "
                            "a `{}`, and that family gives no such rule for `{}`",
                            family.name.text, call.text)));
}

}  // namespace

const ast::Distribution& Analyser::resolve(const ast::Expr& call, Draw& draw) {
  if (const ast::Distribution* alone = library_.distribution(call.text)) return *alone;
  const std::vector<const ast::Family*> conjugates = library_.conjugates_of(call.text);
  if (conjugates.empty()) fail_unknown(call, library_);
  for (const ast::Expr& operand : call.operands) {
    const auto instance = checker().instance(operand);
    if (!instance || !priors_.contains(instance->id)) continue;
    const ast::Family& family = *priors_[instance->id].family;
    const ast::Distribution* conjugate = distribution_in(family, call.text);
    if (conjugate == nullptr) fail_not_conjugate(call, head_of(operand).text, family, library_);
    const std::string form = signature_of(conjugate->name, conjugate->arguments);
    require_operands(call, conjugate->arguments.size(), form);
    if (!conjugate->arguments[&operand - call.operands.data()].is("parameter")) {
      fail(operand.span, "the parameter is not in its place", fmt::format("write `{}`", form));
    }
    draw.parameter = instance->id;
    draw.keys = instance->keys.value_or(Exprs{});
    return *conjugate;
  }
  fail_without_parameter(call);
}

void Analyser::fail_without_parameter(const ast::Expr& call) {
  const std::vector<const ast::Family*> conjugates = library_.conjugates_of(call.text);
  const ast::Distribution& usual = *distribution_in(*conjugates[0], call.text);
  const std::string_view if_known =
      "if the values are known, define a `distribution` that takes them and has a `log_base`";
  if (call.operands.size() != usual.arguments.size()) {
    fail(call.span,
         fmt::format("`{}` draws from a parameter that is integrated out, and takes no fixed "
                     "values in its place",
                     call.text),
         with_note(
             fmt::format("declare `p` with the prior {}, then write `{}`",
                         list_signatures(conjugates), signature_of(usual.name, usual.arguments)),
             if_known));
  }
  const auto slot =
      std::ranges::find_if(usual.arguments, [](const auto& a) { return a.is("parameter"); });
  const ast::Expr& operand = call.operands[slot - usual.arguments.begin()];
  const Symbol* symbol = operand.form == Form::Name ? names_.find(operand.text) : nullptr;
  const bool is_plate = std::get_if<PlatesSymbol>(symbol) != nullptr;
  const bool is_param = std::get_if<ParamSymbol>(symbol) != nullptr;
  if (!is_plate && !is_param && operand.form != Form::List) checker().value(operand);
  fail(
      operand.span,
      fmt::format("`{}` draws from a parameter, and `{}` is {}", call.text, operand.span.text(),
                  is_param ? "a `param`, which is a setting and is not integrated out" : "not one"),
      with_note(fmt::format("declare a parameter with the prior {}, and name it here",
                            list_signatures(conjugates)),
                is_plate ? fmt::format("for equal probabilities, write `Uniform({})`", operand.text)
                         : std::string(if_known)));
}

void Analyser::refuse_parameters_in(const ast::Expr& prior) {
  for (const ast::Expr& operand : prior.operands) {
    refuse_parameters_in(operand);
    const auto* symbol = operand.form == Form::Name
                             ? std::get_if<ParameterSymbol>(names_.find(operand.text))
                             : nullptr;
    if (symbol == nullptr || !priors_.contains(symbol->id)) continue;
    const Parameter& parameter = model_.parameters[symbol->id];
    const bool can_be_sampled =
        parameter.indices.empty() && has_density_of_one_number(*priors_[symbol->id].family);
    fail(operand.span,
         fmt::format("`{}` is a parameter, so it cannot be an argument of another prior",
                     operand.text),
         with_note(
             can_be_sampled
                 ? fmt::format("sample it instead, from a start of your choice: `param {} = "
                               "0.5 ~ {}`",
                               parameter.name, parameter.prior)
                 : "use a number, or a sampled param such as `param alpha = 1 ~ Gamma(1, 1)`",
             "a parameter is integrated out, and in general the integral has no closed form once "
             "another prior depends on it"));
  }
}

}  // namespace gtm
