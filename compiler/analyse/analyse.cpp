#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "compiler/analyse/analyser.hpp"
#include "compiler/analyse/counts.hpp"
#include "compiler/analyse/families.hpp"
#include "compiler/analyse/mentions.hpp"
#include "compiler/analyse/origin.hpp"
#include "compiler/analyse/plates.hpp"
#include "compiler/analyse/support.hpp"
#include "compiler/analyse/unordered.hpp"
#include "compiler/model/graph.hpp"
#include "compiler/model/validate.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {

Analyser::Analyser(const ast::File& file, const std::vector<Setting>& settings,
                   const FileReader& read_used, const AnalysisOptions& options)
    : file_(file), settings_(settings), read_used_(read_used), options_(options) {
  model_.source = file.source;
  model_.doc = file.doc;
}

Model Analyser::run() && {
  std::vector<std::string> params;
  for (const ast::Statement& statement : file_.statements) {
    if (const auto* param = std::get_if<ast::Param>(&statement.node)) {
      params.push_back(param->name.text);
    }
    if (!is_definition(statement)) names_.foresee(names_declared_within(statement));
  }
  for (const Setting& setting : settings_) {
    if (std::ranges::find(params, setting.name) != params.end()) continue;
    fail_usage(fmt::format("--set {}={}: {} has no param `{}`", setting.name, setting.value,
                           file_.source->name, setting.name),
               suggest(setting.name, params, "its params are"));
  }
  body(file_.statements);
  // With statements missing, checks of the whole model would only report their absence.
  if (missing_ == 0 && faults_.attempt([&] { apply_definitions(); })) finish();
  faults_.raise();
  return std::move(model_);
}

void Analyser::body(const ast::Body& statements) {
  const std::size_t mark = names_.mark();
  for (const ast::Statement& statement : statements) {
    if (!halted_ && !faults_.full() && attempt(statement)) {
      check_new_requirements();
    } else {
      ++missing_;
      checked_requirements_ = model_.requirements.size();
      for (const ast::Name& name : names_declared_within(statement)) failed_.insert(name.text);
    }
    if (context_.axes.empty()) filling_.clear();
  }
  names_.forget_locals(mark);
}

bool Analyser::attempt(const ast::Statement& statement) {
  const NamesRead read = names_read(statement);
  const auto has_failed = [&](const std::string& name) { return failed_.contains(name); };
  if (std::ranges::any_of(read.values, has_failed) || std::ranges::any_of(read.calls, has_failed)) {
    return false;
  }
  for (const ast::Name& name : names_declared(statement)) failed_.erase(name.text);

  const Context context = context_;
  const std::size_t mark = names_.mark();
  const auto analyse_node = [&](const auto& node) { analyse(node, statement); };
  if (faults_.attempt([&] { std::visit(analyse_node, statement.node); })) return true;
  context_ = context;
  names_.forget_locals(mark);
  halted_ = halted_ || std::holds_alternative<ast::Use>(statement.node);
  // One declaration would mend every use of a name that is not defined.
  for (const std::string& name : read.values) {
    if (names_.find(name) == nullptr) failed_.insert(name);
  }
  return false;
}

void Analyser::check_new_requirements() {
  const std::size_t first = std::exchange(checked_requirements_, model_.requirements.size());
  for (const Requirement& requirement : std::span(model_.requirements).subspan(first)) {
    const Exprs params =
        collect(requirement.condition, [](const Expr& e) { return e.is(Op::Param); });
    const auto is_blamed = [&](const Expr& param) { return blamed_params_.contains(param.id()); };
    if (std::ranges::any_of(params, is_blamed) ||
        faults_.attempt([&] { validate_without_data(model_, requirement); })) {
      continue;
    }
    for (const Expr& param : params) blamed_params_.insert(param.id());
    return;
  }
}

void Analyser::apply_definitions() {
  const auto numbers_in = [](Arguments arguments) {
    Exprs numbers;
    for (Argument& argument : arguments) {
      if (const Expr* value = number_in(argument)) numbers.push_back(*value);
    }
    return numbers;
  };
  for (auto& [id, prior] : priors_) {
    model_.parameters[id].family = prior.family->name.text;
    model_.parameters[id].arguments = numbers_in(prior.arguments);
    bind_origin(model_, id, *prior.family, options_.origin_source, prior.arguments);
    apply_family(model_, id, *prior.family, prior.arguments);
  }
  for (const Likelihood& likelihood : likelihoods_) {
    Draw& draw = model_.draws[likelihood.draw];
    // The last is the value drawn.
    draw.arguments = numbers_in({likelihood.arguments.begin(), likelihood.arguments.end() - 1});
    Arguments arguments = family_arguments_at(draw);
    std::ranges::copy(likelihood.arguments, std::back_inserter(arguments));
    apply_distribution(model_, draw, *likelihood.distribution, arguments);
    if (draw.parameter >= 0 && model_.parameters[draw.parameter].is_count_table()) {
      group_by_cell(model_, draw);
    }
  }
  for (int id = 0; id < std::ssize(model_.parameters); ++id) {
    Parameter& table = model_.parameters[id];
    if (options_.language_version > 1 && table.is_count_table() && !read_.contains(id)) {
      table.estimates.push_back(make_share_estimate(model_, table));
    }
  }
  for (Draw& draw : model_.draws) {
    if (draw.parameter < 0) continue;
    draw.amounts.resize(model_.parameters[draw.parameter].statistics.size());
    restrict_draw(model_, draw);
  }
}

void Analyser::finish() {
  for (int id = 0; id < std::ssize(model_.plates); ++id) {
    faults_.attempt([&] { check_plate(model_, id); });
  }
  for (Draw& draw : model_.draws) {
    if (draw.unsmoothed) faults_.attempt([&] { check_unsmoothed(model_, draw); });
  }
  faults_.attempt([&] { check_acyclic(model_); });
  require_no_row_is_missed(model_);
  join_tied_blocks(model_);
  model_.blocks = sweep_order(model_);
  check_new_requirements();
  if (model_.draws.empty() && faults_.empty()) {
    fail({file_.source, 0, 0}, "this model draws and observes nothing",
         "add a statement such as `observe n.word ~ Categorical(phi)`");
  }
}

void Analyser::require_top_level(const ast::Statement& statement, std::string_view keyword) const {
  if (depth_ == 0) return;
  fail(statement.span, fmt::format("`{}` cannot stand inside a loop or an `if`", keyword),
       "move it to the top level");
}

Model analyse(const ast::File& file, const std::vector<Setting>& settings,
              const FileReader& read_used, const AnalysisOptions& options) {
  return Analyser(file, settings, read_used, options).run();
}

}  // namespace gtm
