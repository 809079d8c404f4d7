#include "runtime/api/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/api/problem.hpp"
#include "runtime/sample/run_chains.hpp"
#include "runtime/verify/conditionals.hpp"
#include "runtime/verify/counterexample.hpp"
#include "runtime/verify/families.hpp"
#include "runtime/verify/invariance.hpp"
#include "runtime/verify/small_data.hpp"
#include "runtime/verify/small_model.hpp"
#include "runtime/verify/states.hpp"

namespace gtm {
namespace {

using Verdict = Finding::Verdict;
using SamplerCheck = Findings (*)(Programs&, Random);

constexpr int usual_members = 4;
constexpr int usual_rows = 10;
/// With more states than this, the runs are spread too thin to show a small fault.
constexpr double most_made_up_states = 1500;

class Verifier {
 public:
  Verifier(const Inputs& inputs, const VerifyOptions& options)
      : problem_(inputs.files.empty() ? nullptr
                                      : std::make_unique<Problem>(inputs, OriginSource::Declared)),
        random_(options.seed) {
    const Model model = problem_ ? problem_->model : read_model(inputs);
    // A size that was set is tested on the made-up data only if nothing else will test it.
    const bool cuts_settings = problem_ || !options.conditionals.empty();
    for (const int size : {2, 3}) {
      small_.push_back(small_model(model, inputs.settings, size, cuts_settings));
    }
  }

  void check_model() {
    const std::unique_ptr<Database> made_up =
        make_up_data(small_.back(), usual_members, usual_rows, random_);
    const std::unique_ptr<Database> cut = cut_to_budget();
    const Database* yours = cut                                  ? cut.get()
                            : problem_ && is_affordable(given()) ? &given()
                                                                 : nullptr;
    if (!made_up && yours == nullptr) {
      fail_in_file(small_[0].source->name, 0, "no made-up data meet this model's requirements",
                   "give a few rows for each table, with --data TABLE=FILE");
    }

    heading("1. Are the families probability distributions?",
            "A family's marginal implies a probability for each value of the next draw. These must "
            "add up to 1, whatever was drawn before.");
    if (made_up) {
      on("made-up data", *made_up);
      add(check_families(*made_up, random_.keyed(1)));
    }
    const std::string which =
        cut ? "the first rows of your data, since a recount of all would be too slow" : "your data";
    if (yours != nullptr) {
      on(which, *yours);
      add(check_families(*yours, random_.keyed(2)));
    }

    heading("2. Is each compiled conditional right?",
            "The sampler's weights for two values of a variable must be in the ratio of the two "
            "joint probabilities, which are recounted from the model with no algebra.");
    if (made_up) run(check_conditionals, "made-up data", *made_up);
    if (yours != nullptr) run(check_conditionals, which, *yours);
    if (problem_ && yours == nullptr) {
      add({{Verdict::Note,
            "Your data are too large to recount, and no part of them would serve."}});
    }

    heading("3. Does the chain sample the posterior?",
            "Listing every state gives the exact posterior. Runs that start at draws from it must "
            "end at draws from it.");
    check_chain();
  }

  void check_formula(const std::string& text) {
    const Findings findings = gtm::check_formula(small_, text, random_);
    heading(
        fmt::format("Is this the conditional of {}?", printable(text.substr(0, text.find(':')))),
        printable(text.substr(text.find(':') + 1)));
    result_.report += "\n";
    add(findings);
  }

  Verification result() && { return std::move(result_); }

 private:
  [[nodiscard]] const Database& given() const { return *problem_->database; }
  static bool is_affordable(const Database& database) {
    return reference_cost(database) <= max_reference_cost;
  }

  /// Null if the user's data need no cutting, or cannot be cut.
  [[nodiscard]] std::unique_ptr<Database> cut_to_budget() const {
    if (!problem_ || is_affordable(given())) return nullptr;
    for (auto rows = static_cast<std::int64_t>(max_reference_cost); rows > 0; rows /= 2) {
      std::unique_ptr<Database> cut = first_rows(given(), rows);
      if (cut && is_affordable(*cut)) return cut;
    }
    return nullptr;
  }

  void check_chain() {
    if (small_[0].latents.empty()) {
      result_.report += "\n";
      return add({{Verdict::Note, "This model has no latent variables, so there is one state."}});
    }
    if (problem_ && can_enumerate(given())) return run(check_invariance, "your data", given());
    if (problem_) {
      const double states = count_states(given());
      result_.report += "\n";
      add({{Verdict::Note,
            fmt::format("Your data have {} states, and listing them would take too long.",
                        std::isinf(states) ? "over 1e+308" : fmt::format("{:.3g}", states))}});
    }
    // Repeated rows show more faults than a third member of a plate does.
    struct Scale {
      int model;
      int members;
      int rows;
    };
    for (const auto& [model, members, rows] : {Scale{1, 6, 10},
                                               {1, 4, 8},
                                               {1, 3, 6},
                                               {1, 3, 5},
                                               {1, 3, 4},
                                               {0, 3, 6},
                                               {0, 3, 5},
                                               {0, 3, 4},
                                               {0, 3, 3},
                                               {0, 2, 3},
                                               {0, 2, 2},
                                               {0, 2, 1},
                                               {0, 1, 1}}) {
      const auto database = make_up_data(small_[model], members, rows, random_);
      if (database && count_states(*database) <= most_made_up_states && can_enumerate(*database)) {
        return run(check_invariance, "made-up data", *database);
      }
    }
    add({{Verdict::Note,
          "Skipped: no data could be made up that have few enough states to list."}});
  }

  void run(SamplerCheck check, const std::string& data, const Database& database) {
    on(data, database);
    Programs programs(database, plan_options({}));
    try {
      add(check(programs, random_.keyed(3)));
    } catch (const UserError& error) {
      add({{Verdict::Failed, std::string("The sampler could not run. ") + error.what()}});
    }
  }

  void heading(const std::string& question, const std::string& explanation) {
    result_.report +=
        (result_.report.empty() ? "" : "\n") + wrapped(question) + wrapped(explanation, "  ");
  }

  void on(const std::string& data, const Database& database) {
    result_.report +=
        "\n" + wrapped(fmt::format("On {} ({}):", data, describe_sizes(database)), "  ");
  }

  void add(const Findings& findings) {
    result_.report += to_text(findings);
    result_.failures +=
        static_cast<int>(std::ranges::count(findings, Verdict::Failed, &Finding::verdict));
  }

  std::unique_ptr<Problem> problem_;
  /// With fixed plates of two members, and of three.
  std::vector<Model> small_;
  Random random_;
  Verification result_;
};

}  // namespace

Verification verify(const Inputs& inputs, const VerifyOptions& options) {
  Verifier verifier(inputs, options);
  if (options.conditionals.empty()) verifier.check_model();
  for (const std::string& text : options.conditionals) verifier.check_formula(text);
  return std::move(verifier).result();
}

}  // namespace gtm
