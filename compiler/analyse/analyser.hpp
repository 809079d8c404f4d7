// The state of one analysis. Its methods are grouped below by the file that defines them.
#pragma once

#include <set>

#include "compiler/analyse/analyse.hpp"
#include "compiler/analyse/arguments.hpp"
#include "compiler/analyse/library.hpp"
#include "compiler/syntax/faults.hpp"

namespace gtm {

class Analyser {
 public:
  Analyser(const ast::File& file, const std::vector<Setting>& settings, const FileReader& read_used,
           const AnalysisOptions& options);
  Model run() &&;

 private:
  /// Families are applied last, since the two arms of an `if` may each add to a parameter's prior.
  struct Prior {
    const ast::Family* family = nullptr;
    Arguments arguments;
  };
  struct Likelihood {
    std::size_t draw;
    const ast::Distribution* distribution;
    /// The distribution's own arguments and its value.
    Arguments arguments;
  };
  /// What a body declares and observes, to hold the arms of an `if` to each other.
  struct Effects {
    std::map<std::string, Span> declared;
    Exprs observed;
  };

  // analyse.cpp
  void body(const ast::Body& statements);
  /// Analyses a statement, unless it reads a name whose declaration failed. Tells whether it held.
  bool attempt(const ast::Statement& statement);
  void check_new_requirements();
  void apply_definitions();
  void finish();
  void require_top_level(const ast::Statement& statement, std::string_view keyword) const;
  [[nodiscard]] Checker checker() { return {model_, names_, context_}; }

  // declarations.cpp
  void analyse(const ast::Param& param, const ast::Statement& statement);
  void analyse(const ast::Plate& plate, const ast::Statement& statement);
  void analyse(const ast::Data& data, const ast::Statement& statement);
  void analyse(const ast::Let& let, const ast::Statement& statement);
  void analyse(const ast::Weight& weight, const ast::Statement& statement);
  void analyse(const ast::Use& use, const ast::Statement& statement);
  void analyse(const ast::Family& family, const ast::Statement& statement);
  void analyse(const ast::Distribution& distribution, const ast::Statement& statement);
  double known_value(const ast::Expr& syntax, std::string_view what);
  /// Gives a param a value for each cell of these plates, and gives its indices.
  Exprs spread_over(Param& param, const std::vector<ast::Expr>& plates);
  void sample_under(Param& param, const ast::Expr& prior);
  int plate_size(const ast::Expr& syntax, const std::string& plate);
  Type column_type(const ast::TypedName& column);

  // control.cpp
  void analyse(const ast::For& loop, const ast::Statement& statement);
  void analyse(const ast::If& branch, const ast::Statement& statement);
  Expr enter_variable(const ast::Name& name, Type type);
  void enter_members(const ast::For& loop, int plate);
  void enter_rows(const ast::For& loop, int table, bool pairs);
  int grouping_of(const ast::For& loop, int table);
  Effects arm(const ast::Body& statements, const Expr& condition);
  /// The observed expressions that likelihoods `first` to `last` give a density, not a mass.
  [[nodiscard]] std::set<Expr> densities(std::size_t first, std::size_t last) const;

  // conjugacy.cpp
  const ast::Distribution& resolve(const ast::Expr& call, Draw& draw);
  [[noreturn]] void fail_without_parameter(const ast::Expr& call);
  void refuse_parameters_in(const ast::Expr& prior);

  // variables.cpp
  void declare_parameter(const ast::Draw& draw, const ast::Family& family,
                         const ast::Statement& statement);
  /// The lines of a family that say which arguments leave out a cell by being 0.
  [[nodiscard]] const std::vector<ast::Expr>& get_support_lines(const ast::Family& family) const;
  void redeclare_parameter(int id, const Parameter& again, const Prior& prior);
  Expr declare_latent(const ast::Expr& target, Type type, const ast::Statement& statement);
  Exprs declared_indices(const ast::Expr& target);
  const Symbol* note_declaration(const ast::Name& name);

  // draws.cpp
  void analyse(const ast::Draw& draw, const ast::Statement& statement);
  void analyse(const ast::Count& count, const ast::Statement& statement);
  void analyse(const ast::Given& given, const ast::Statement& statement);
  void analyse(const ast::Require& require, const ast::Statement& statement);
  /// A statement in the loops and conditions that are open now.
  [[nodiscard]] Draw draw_here(Draw::Of of, const ast::Statement& statement) const;
  /// Lets `z[n] ~ Categorical(next[z[prev(n)]])` be the statement that first declares `z`.
  void declare_ahead(const ast::Draw& draw, const ast::Statement& statement);
  void read_counts(Draw& draw, Arguments& arguments);
  Expr observed_value(const ast::Expr& target, Type type, const ast::Expr& distribution);
  Exprs left_side(const ast::Draw& draw, const std::vector<Type>& types,
                  const ast::Statement& statement);
  [[nodiscard]] Arguments family_arguments_at(const Draw& draw) const;
  void require_closed_loops(const Span& span) const;

  const ast::File& file_;
  const std::vector<Setting>& settings_;
  const FileReader& read_used_;
  AnalysisOptions options_;
  Library library_;
  Model model_;
  Names names_;
  Context context_;
  int depth_ = 0;
  Effects effects_;
  /// Declared by the first arm of an `if`, and not yet by the second.
  std::set<std::string> awaited_;
  std::map<int, Prior> priors_;
  std::vector<Likelihood> likelihoods_;
  std::set<int> weighted_;
  /// The count tables that the current outermost loop fills, and those that have been read.
  std::set<int> filling_;
  std::set<int> read_;

  Faults faults_;
  /// Names that an error has already accounted for.
  std::set<std::string> failed_;
  /// Params that have failed a requirement. One change would mend every use of them.
  std::set<int> blamed_params_;
  /// How many statements are missing from the model, because they failed or were skipped.
  int missing_ = 0;
  /// After a `use` fails, any distribution might have been defined.
  bool halted_ = false;
  std::size_t checked_requirements_ = 0;
};

}  // namespace gtm
