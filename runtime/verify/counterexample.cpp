#include "runtime/verify/counterexample.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "compiler/derive/interpret.hpp"
#include "compiler/syntax/errors.hpp"
#include "runtime/sample/start.hpp"
#include "runtime/verify/formula.hpp"
#include "runtime/verify/small_data.hpp"
#include "runtime/verify/states.hpp"
#include "runtime/verify/weights.hpp"

namespace gtm {
namespace {

using Verdict = Finding::Verdict;

constexpr double formula_tolerance = 1e-8;
constexpr int most_rows = 8;
constexpr int data_sets_a_size = 12;
constexpr int states_a_data_set = 4;
constexpr int variables_a_state = 3;

/// The tables, with the latents over their rows as further columns, and then the other latents.
std::string describe_state(const Database& database, const State& state,
                           const std::map<int, std::int64_t>& hidden) {
  const Model& model = database.model();
  const auto value = [&](int id, std::int64_t instance) {
    return hidden.contains(id) && hidden.at(id) == instance
               ? "?"
               : database.label(model.latents[id].type, state.latents[id][instance]);
  };
  const auto table_of = [&](int id) {
    const Exprs& indices = model.latents[id].indices;
    return indices.size() == 1 && indices[0].type().kind == Kind::Row ? indices[0].type().of : -1;
  };
  std::string text;
  for (int table = 0; table < std::ssize(model.tables); ++table) {
    const Rows& rows = database.data().tables[table];
    Grid grid(rows.count + 1);
    const auto add_column = [&](const std::string& name, const auto& cell) {
      grid[0].push_back(name);
      for (std::int64_t row = 0; row < rows.count; ++row) grid[row + 1].push_back(cell(row));
    };
    add_column(model.tables[table].name, [](std::int64_t row) { return std::to_string(row + 1); });
    for (std::size_t i = 0; i < rows.columns.size(); ++i) {
      const Column& column = model.tables[table].columns[i];
      const Cells& cells = rows.columns[i];
      add_column(column.name, [&](std::int64_t row) {
        return database.label(column.type,
                              cells.codes.empty() ? cells.numbers[row] : cells.codes[row]);
      });
    }
    for (int id = 0; id < std::ssize(model.latents); ++id) {
      if (table_of(id) != table) continue;
      add_column(model.latents[id].name, [&](std::int64_t row) { return value(id, row); });
    }
    text += aligned(grid) + "\n";
  }
  for (int id = 0; id < std::ssize(model.latents); ++id) {
    if (table_of(id) >= 0) continue;
    for (std::int64_t i = 0; i < std::ssize(state.latents[id]); ++i) {
      text += fmt::format("{} = {}\n", name_variable(database, model.latents[id], i), value(id, i));
    }
    text += "\n";
  }
  return text;
}

class Search {
 public:
  explicit Search(Random random) : random_(random) {}

  void try_data(const Database& database, const Formula& formula) {
    const Latent& first = database.model().latents[formula.conditional.unit.latents[0].id()];
    const std::int64_t units = database.instances(first);
    data_sets_ += units > 0 ? 1 : 0;
    for (int i = 0; i < states_a_data_set && units > 0 && !is_over(); ++i) {
      std::map<int, int> open_sizes;
      for (int plate = 0; plate < std::ssize(database.model().plates); ++plate) {
        open_sizes[plate] = 1 + i;
      }
      const State state = random_state(database, open_sizes, random_);
      if (!std::isfinite(log_joint_of(database, state))) continue;
      for (int j = 0; j < std::min<std::int64_t>(units, variables_a_state); ++j) {
        try_variable(database, formula, state,
                     units <= variables_a_state ? j : random_.below(units));
      }
    }
  }

  [[nodiscard]] bool is_refuted() const { return counterexample_ && fails_with_kept_totals_; }

  [[nodiscard]] bool is_over() const { return is_refuted() || terms_visited_ > reference_budget; }

  [[nodiscard]] Findings findings() const {
    if (is_refuted()) return {*counterexample_};
    if (conditionals_ == 0) {
      return {{Verdict::Failed,
               "No state could be made up in which this variable has a choice, so "
               "the formula is untested."}};
    }
    Findings found = {
        {Verdict::Passed,
         fmt::format("It gives the probabilities that the joint does, for {} in {}.",
                     counted(conditionals_, "variable"), counted(data_sets_, "made-up data set"))}};
    if (has_ruled_out_) {
      found.push_back({Verdict::Note,
                       "It was tried only on the candidates that are possible. Those that need a "
                       "cell whose concentration is 0 have probability 0, whatever it says."});
    }
    if (counterexample_) {
      found.push_back({Verdict::Note,
                       "This holds with the counts that `gtm compile` lists, where a total keeps a "
                       "draw of this variable if every candidate leaves the draw in that total. "
                       "With all of the variable's draws taken out, the formula would be wrong."});
    }
    return found;
  }

 private:
  void try_variable(const Database& database, const Formula& formula, const State& state,
                    std::int64_t unit) {
    const Conditional& conditional = formula.conditional;
    Interpreter interpret(database, formula.joint, state);
    interpret.take_out(conditional, unit);
    Weights textbook{interpret.candidates(conditional), {}, {}};
    if (textbook.candidates.size() < 2) return;
    Weights kept = textbook;
    for (const Codes& values : textbook.candidates) {
      interpret.offer(conditional, values);
      textbook.log_weights.push_back(std::log(interpret(formula.textbook_weight)));
      kept.log_weights.push_back(std::log(interpret(formula.weight)));
      textbook.log_joints.push_back(log_joint_of(database, interpret.state()));
    }
    kept.log_joints = textbook.log_joints;
    ++conditionals_;
    has_ruled_out_ = has_ruled_out_ || !conditional.possible.is_true();
    terms_visited_ += reference_cost(database) * static_cast<double>(kept.candidates.size());
    fails_with_kept_totals_ = fails_with_kept_totals_ || kept.error() > formula_tolerance;
    if (counterexample_ || textbook.error() <= formula_tolerance) return;

    std::map<int, std::int64_t> hidden;
    std::vector<std::string> names;
    for (const Expr& latent : conditional.unit.latents) {
      hidden[latent.id()] = interpret.evaluator().position(latent.operands());
      names.push_back(
          name_variable(database, database.model().latents[latent.id()], hidden[latent.id()]));
    }
    const bool is_undefined = std::isnan(normalised(textbook.log_weights)[0]);
    counterexample_ = {
        Verdict::Failed,
        fmt::format(
            "It is not the conditional. Take {}, and draw {} in this state.{}",
            describe_sizes(database), fmt::join(names, " and "),
            is_undefined ? " A weight is negative or no number, or all of them are 0." : ""),
        describe_state(database, state, hidden) +
            tabulate(database, conditional.unit.latents, textbook, "your formula")};
  }

  Random random_;
  std::int64_t data_sets_ = 0;
  std::int64_t conditionals_ = 0;
  double terms_visited_ = 0;
  std::optional<Finding> counterexample_;
  bool fails_with_kept_totals_ = false;
  bool has_ruled_out_ = false;
};

}  // namespace

Findings check_formula(std::span<const Model> models, const std::string& text, Random random) {
  Search search(random.keyed(1));
  for (const Model& model : models) {
    const Formula formula = read_formula(model, text);
    for (int rows = 1; rows <= most_rows; ++rows) {
      for (int i = 0; i < data_sets_a_size && !search.is_over(); ++i) {
        const auto database = make_up_data(model, 2 + 3 * i / data_sets_a_size, rows, random);
        if (!database) break;
        search.try_data(*database, formula);
      }
    }
  }
  return search.findings();
}

}  // namespace gtm
