#include "runtime/verify/families.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "compiler/analyse/library.hpp"
#include "compiler/model/statements.hpp"
#include "compiler/syntax/errors.hpp"
#include "compiler/syntax/parse.hpp"
#include "runtime/sample/start.hpp"
#include "runtime/simulate/urn.hpp"
#include "runtime/verify/family_findings.hpp"
#include "runtime/verify/integrate.hpp"

namespace gtm {
namespace {

constexpr int states = 3;
/// For each statement and state. An integral takes thousands of evaluations.
constexpr int most_totals = 8;
/// A marginal may sum over all values, so adding up their probabilities takes quadratic time.
constexpr double most_values = 300;

/// The draws so far from one instance of a parameter.
struct History {
  std::vector<std::string> values;
  std::vector<double> statistics;

  [[nodiscard]] std::string describe(const Parameter& parameter) const {
    constexpr std::size_t most_shown = 12;
    if (values.empty()) return fmt::format("before any draw from `{}`, ", parameter.name);
    return fmt::format("once `{}` has seen {}, ", parameter.name,
                       values.size() > most_shown
                           ? counted(std::ssize(values), "draw")
                           : printable(fmt::format("{}", fmt::join(values, ", "))));
  }
};

/// Prior times likelihood over the marginal, in logs, if the family gives them for one number.
std::optional<Expr> log_posterior(const Parameter& parameter) {
  if (!parameter.log_density || !parameter.log_likelihood || !parameter.values.empty()) {
    return std::nullopt;
  }
  const Expr joint = *parameter.log_density + *parameter.log_likelihood;
  if (mentions(joint, [](const Expr& e) { return e.is(Op::Point) && e.id() > 0; })) {
    return std::nullopt;
  }
  return on_its_support(joint) - parameter.cell_term;
}

class FamilyCheck {
 public:
  explicit FamilyCheck(const Database& database)
      : database_(database), model_(database.model()), file_(parse(*model_.source)) {
    for (const auto& source : model_.used) {
      for (const auto& statement : library_.read_file(*source)) library_.add(statement);
    }
    for (const ast::Statement& statement : file_.statements) {
      if (is_definition(statement)) library_.add(statement);
    }
  }

  /// Runs through the model's statements in order, as if it were generating this state.
  void walk(const State& state) {
    Evaluator evaluate(database_, &state);
    for (const Draw& draw : model_.draws) {
      if (draw.of != Draw::Of::Count) test_no_data(draw, evaluate);
    }
    Urn urn(database_, evaluate);
    std::vector<Draw> statements;
    statements.reserve(model_.draws.size());
    // The urn numbers the members of an open plate as they first appear.
    std::map<int, std::map<double, double>> numbers;
    std::map<std::vector<double>, History> histories;
    for (const Draw& draw : model_.draws) {
      const Draw& statement = statements.emplace_back(with_free_values(draw));
      int tested = can_test(draw) ? 0 : most_totals;
      evaluate.for_each(draw.scope, [&] {
        // A random state may stray outside a parameter's support, where no chain would hold it.
        if (evaluate(draw.possible) == 0) return;
        std::vector<double> value;
        std::vector<std::string> labels;
        for (const Expr& part : draw.values) {
          double& code = value.emplace_back(evaluate(part));
          if (model_.is_open(part.type())) {
            auto& number = numbers[part.type().of];
            code = number.try_emplace(code, number.size()).first->second;
          }
          labels.push_back(database_.label(part.type(), code));
        }
        std::vector<double> cell = {static_cast<double>(draw.parameter)};
        for (const Expr& key : draw.keys) cell.push_back(evaluate(key));
        History& history = histories[cell];
        history.statistics.resize(draw.amounts.size());
        if (tested++ < most_totals) {
          note(draw, next_value_mass(urn, statement, value[0]), history);
          test_integral(draw, history, evaluate);
        }
        urn.add(statement, value);
        if (draw.parameter < 0) return;
        for (std::size_t i = 0; i < draw.amounts.size(); ++i) {
          history.statistics[i] += evaluate(draw.amounts[i]);
        }
        history.values.push_back(labels.size() == 1 ? labels[0]
                                                    : fmt::format("({})", fmt::join(labels, ", ")));
      });
    }
  }

  [[nodiscard]] Findings findings() const {
    Findings found;
    for (const Subject& subject : subjects_) found.push_back(subject.finding());
    return found;
  }

 private:
  Subject& subject_of(const Draw& draw) {
    const ast::Family* family =
        draw.parameter < 0 ? nullptr : library_.family(model_.parameters[draw.parameter].family);
    const std::string name =
        family != nullptr ? family->name.text + " with " + draw.distribution : draw.distribution;
    const int known = find_named(subjects_, name);
    if (known >= 0) return subjects_[known];
    return subjects_.emplace_back(Subject{name, family,
                                          family != nullptr
                                              ? distribution_in(*family, draw.distribution)
                                              : library_.distribution(draw.distribution)});
  }

  /// The analyser has put the left side into the formulas. It can be told apart there only if it
  /// is no constant, and stands in no argument.
  [[nodiscard]] bool can_test(const Draw& draw) const {
    Exprs arguments = draw.arguments;
    if (draw.parameter >= 0) {
      const Parameter& parameter = model_.parameters[draw.parameter];
      const Substitution at_keys = pair_up(parameter.indices, draw.keys);
      for (const Expr& each : parameter.arguments) arguments.push_back(substitute(each, at_keys));
    }
    double values = 1;
    for (const Expr& value : draw.values) {
      if (!value.type().is_finite() || model_.is_open(value.type())) continue;
      values *= static_cast<double>(database_.extent(value.type()));
    }
    return draw.of != Draw::Of::Count && values <= most_values && !draw.values[0].is(Op::Number) &&
           !mentions_any(make(Op::Add, arguments), draw.values);
  }

  /// The statement with variables for its left side. They take the distribution's type, since a
  /// column of whole numbers may be observed under a density.
  Draw with_free_values(Draw draw) {
    if (!can_test(draw)) return draw;
    const ast::TypedName& declared = subject_of(draw).distribution->value;
    Exprs values;
    for (const Expr& value : draw.values) {
      const Type type = declared.is("real")  ? real_type
                        : declared.is("int") ? int_type
                                             : value.type();
      values.push_back(variable(Role::Candidate, static_cast<int>(values.size()), type, {}));
    }
    const Substitution freed = pair_up(draw.values, values);
    for (Expr& amount : draw.amounts) amount = substitute(amount, freed);
    draw.log_base = substitute(draw.log_base, freed);
    draw.support = substitute(draw.support, freed);
    draw.values = values;
    return draw;
  }

  static Mass next_value_mass(Urn& urn, const Draw& statement, double hint) {
    const Type type = statement.values[0].type();
    if (!type.is_finite()) {
      return total_mass([&](double y) { return urn.log_probability(statement, {y}); },
                        type == int_type, hint);
    }
    Mass mass;
    for (const std::vector<double>& value : urn.candidates(statement)) {
      mass.total += std::exp(urn.log_probability(statement, value));
    }
    return mass;
  }

  void note(const Draw& draw, const Mass& mass, const History& history) {
    // A random state may leave a slice of unsmoothed counts empty; no chain would hold it.
    if (draw.unsmoothed && mass.total == 0) return;
    Subject& subject = subject_of(draw);
    ++subject.totals;
    subject.unsettled += std::isinf(mass.doubt) ? 1 : 0;
    if (!mass.is_wrong() || !subject.fault.empty()) return;
    const std::string before =
        draw.parameter < 0 ? "" : history.describe(model_.parameters[draw.parameter]);
    subject.fault = fmt::format("{}the probabilities of the next value add up to {}, not 1", before,
                                std::isnan(mass.total)   ? "no number"
                                : std::isinf(mass.doubt) ? "ever more"
                                                         : fmt::format("{:.5g}", mass.total));
  }

  /// A marginal may be normalised and yet of another prior, as when two arguments are swapped.
  void test_integral(const Draw& draw, const History& history, Evaluator evaluate) {
    if (draw.parameter < 0) return;
    const Parameter& parameter = model_.parameters[draw.parameter];
    const std::optional<Expr> formula = log_posterior(parameter);
    Subject& subject = subject_of(draw);
    if (!formula || !subject.fault.empty()) return;
    const Expr at_keys = substitute(*formula, pair_up(parameter.indices, draw.keys));
    const auto log_density = [&](double x) {
      evaluate.read_statistic = [&](const Expr& e) {
        return e.is(Op::Point) ? x : history.statistics[e.id()];
      };
      return evaluate(at_keys);
    };
    // As for a sampled param, a formula with no log of it may mean positive values alone.
    const Mass whole = total_mass(log_density, false, 1);
    const Mass mass =
        !whole.is_wrong()
            ? whole
            : total_mass([&](double x) { return x > 0 ? log_density(x) : -infinity; }, false, 1);
    subject.integrals += std::isfinite(mass.doubt) ? 1 : 0;
    if (!mass.is_wrong()) return;
    subject.fault = fmt::format(
        "{}the integral of prior times likelihood, by `log_density` and `log_likelihood`, is "
        "{:.5g} times the marginal",
        history.describe(parameter), mass.total);
  }

  void test_no_data(const Draw& draw, Evaluator& evaluate) {
    Subject& subject = subject_of(draw);
    if (subject.family == nullptr) return;
    const Parameter& parameter = model_.parameters[draw.parameter];
    const Expr marginal =
        parameter.open_plate >= 0
            ? substitute(parameter.cell_term,
                         {{named(Op::Size, parameter.open_plate, int_type, {}), 0}})
            : parameter.cell_term + sum(parameter.values, parameter.value_term);
    evaluate.read_statistic = [](const Expr&) { return 0.0; };
    evaluate.for_each(parameter.scope, [&] {
      const double value = evaluate(marginal);
      if (std::abs(value) <= mass_tolerance || !subject.fault.empty()) return;
      subject.fault = fmt::format(
          "with no draws from `{}`, `log_marginal` is {}; seeing nothing is certain, so it must be "
          "0",
          parameter.name, std::isnan(value) ? "no number" : fmt::format("{:.5g}", value));
    });
  }

  const Database& database_;
  const Model& model_;
  ast::File file_;
  Library library_;
  std::vector<Subject> subjects_;
};

}  // namespace

Findings check_families(const Database& database, Random random) {
  FamilyCheck check(database);
  for (int i = 0; i < states; ++i) check.walk(random_state(database, {}, random));
  Findings findings = check.findings();
  for (int id = 0; id < std::ssize(database.model().params); ++id) {
    if (database.model().params[id].log_prior) findings.push_back(check_prior(database, id));
  }
  return findings;
}

}  // namespace gtm
