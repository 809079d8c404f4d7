// Gives expressions their types: syntax in, typed expressions out.
#pragma once

#include <span>

#include "compiler/analyse/names.hpp"
#include "compiler/model/model.hpp"

namespace gtm {

/// `let` can double an expression on every line; past this many nodes it is refused.
constexpr int max_expression_size = 2000;

/// A family numbers its sums from 0. Those that a model's expressions bring into it start here.
constexpr int first_free_sum = 64;

/// The loops and conditions around a statement.
struct Context {
  Scope scope;
  /// One for each loop: its variable, or the Pair of its two.
  Exprs axes;
  /// The grouping that orders each variable of a loop over rows.
  std::map<Expr, int> orders;
};

class Checker {
 public:
  /// Families may use `sum`, `log` and the like, and the size of an open plate; models may not.
  enum class In : std::uint8_t { Model, Family };

  /// Lookups add their requirements to `model`.
  Checker(Model& model, const Names& names, Context context, In in = In::Model)
      : model_(model), names_(names), context_(std::move(context)), in_(in) {}

  Expr value(const ast::Expr& syntax);
  Expr number(const ast::Expr& syntax);
  Expr condition(const ast::Expr& syntax);
  /// A value that can stand where `expected` belongs; 1 to K name the members of a fixed plate.
  Expr typed(const ast::Expr& syntax, Type expected);
  [[nodiscard]] Expr convert(const Expr& value, Type expected, const Span& span) const;
  /// A number made of params, numbers and sizes.
  Expr constant(const ast::Expr& syntax, std::string_view what);
  std::vector<int> plates(const ast::Expr& syntax);
  /// The indices in `name[...]`, for something declared with `declared`.
  Exprs indices(const ast::Expr& syntax, const Exprs& declared);
  /// The instance of a parameter or count table that `syntax` names, if it names one.
  std::optional<ParameterSymbol> instance(const ast::Expr& syntax);
  /// A number for each of `cells`: a list stands for its element there, and `name`, if it is
  /// given, for the cell.
  Expr per_value(const ast::Expr& syntax, const Exprs& cells, const std::optional<ast::Name>& name);

  /// Refuses an expression that depends on a latent variable.
  void require_no_latent(const Expr& expr, const Span& span, std::string_view what,
                         std::string_view help) const;
  /// Refuses an expression that depends on a sampled param.
  void require_not_sampled(const Expr& expr, const Span& span, std::string_view what) const;

  [[nodiscard]] const Model& model() const { return model_; }

 private:
  Expr dispatch(const ast::Expr& syntax);
  Expr name_or_index(const ast::Expr& syntax);
  /// A value, or those of a name that stands for several.
  Exprs parts(const ast::Expr& syntax);
  Expr param(int id, const Span& span);
  Expr written_list(const ast::Expr& syntax);
  [[nodiscard]] Expr element(int list, const Span& span) const;
  Expr lookup(const ast::Expr& syntax, int table);
  Expr column(const ast::Expr& syntax);
  Expr pair(const ast::Expr& syntax);
  Expr binary(const ast::Expr& syntax);
  Expr equality(const ast::Expr& syntax);
  Expr call(const ast::Expr& syntax);
  Expr has(const ast::Expr& syntax);
  Expr neighbour(const ast::Expr& syntax);
  Expr family_call(const ast::Expr& syntax);
  Expr family_sum(const ast::Expr& syntax);
  [[nodiscard]] Expr index_value(const Expr& value, Type expected, const Span& span,
                                 const std::string& indexed) const;
  /// How to write each thing in reach that has this type.
  [[nodiscard]] std::vector<std::string> in_reach(Type type) const;
  void refuse_bare_column(const ast::Name& name) const;
  [[noreturn]] void fail_type(const Expr& value, Type expected, const Span& span) const;

  Model& model_;
  const Names& names_;
  Context context_;
  In in_;
  int sum_depth_ = 0;
  /// Where a list may stand, the cell whose element it gives.
  Exprs cells_;
};

/// Whether it is made of numbers, params and sizes alone, so that `evaluate_constant` can read it.
bool is_constant(const Expr& expr);
/// "an int", "a member of `Topic`".
std::string describe(Type type, const Model& model);
/// The name that heads `name` or `name[...]`.
ast::Name head_of(const ast::Expr& syntax);
/// What is inside the brackets of `name[...]`; nothing for a bare name.
std::span<const ast::Expr> brackets_of(const ast::Expr& syntax);
/// "gamma[Event, {Group, Group}]".
std::string written_shape(const Model& model, const std::string& name, const Exprs& indices);
/// Refuses a name that is no column, with a suggestion.
int column_named(const Table& table, const ast::Name& name);
bool mentions_name(const ast::Expr& syntax, std::string_view name);
void require_operands(const ast::Expr& call, std::size_t count, std::string_view form);
/// A variable for each of `plates`, numbered from `first`.
Exprs member_variables(const std::vector<int>& plates, Role role, const std::string& name,
                       int first = 0);
Symbol symbol_of(const Exprs& parts);

}  // namespace gtm
