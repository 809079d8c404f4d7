// Expressions and products as a textbook writes them.
#pragma once

#include <utility>

#include "compiler/teach/symbols.hpp"
#include "compiler/teach/working.hpp"

namespace gtm::teach {

class Notation {
 public:
  /// Names some variables for as long as it lives.
  class Bound {
   public:
    Bound(Notation& notation, const Exprs& variables);
    ~Bound() { notation_.names_.resize(known_); }
    Bound(const Bound&) = delete;
    Bound& operator=(const Bound&) = delete;

   private:
    Notation& notation_;
    std::size_t known_;
  };

  Notation(const Model& model, Symbols& symbols, const Joint& joint)
      : model(model), symbols(symbols), joint(joint) {}

  /// A condition among numbers is in square brackets.
  Math operator()(const Expr& expr);
  Math operator()(const Exprs& exprs);
  Math operator()(const Product& product);
  Math condition(const Expr& expr);
  /// exp(log_value).
  Math exp(const Expr& log_value) { return (*this)(product_of(model, log_value)); }
  /// What stands under a ∑ or ∏. The scope's variables must be bound.
  Math limits(const Scope& scope);
  /// `body`, under a ∏ if the scope has loops, or raised to its condition if it has only that.
  Math product_over(const Scope& scope, const Math& body);
  Math parameter(int id, const Exprs& keys);
  /// "for each topic k and word w with ...". The scope's variables must be bound.
  Text for_each(const Scope& scope, const std::string& start = "for",
                const std::string& each = "each");

  /// Until this is called again, these fields of tallies are marked as leaving `unit` out.
  void leave_out(const Exprs& unit, std::set<std::pair<int, int>> fields);
  /// While it is on, sums over counts get letters, which `take_definitions` defines.
  void abbreviate(bool is_on) { abbreviates_ = is_on; }
  /// Has each abbreviation defined again when it is next used.
  void forget_abbreviations() { defined_.clear(); }
  Maths take_definitions() { return std::exchange(definitions_, {}); }

  const Model& model;
  Symbols& symbols;
  const Joint& joint;
  /// The parameter that Point nodes read.
  int integrated = -1;
  /// Gives the text of a member or row that is known, in a worked example.
  std::function<std::string(Type, double)> label;

 private:
  Math number(const Expr& expr);
  Math sum_of_terms(const Expr& expr);
  Math product_of_factors(const Expr& expr);
  Math summation(const Expr& expr);
  Math statistic(const Expr& expr);
  Math count(int tally, int field, Maths keys);
  Math point(const Expr& expr);
  Math neighbour(const Expr& expr);
  Math comparison(const Expr& expr, bool holds);
  Math factor(const Power& power, bool stands_alone);
  Math quotient(const Product& product);

  std::vector<std::pair<Expr, Math>> names_;
  Math left_out_;
  std::set<std::pair<int, int>> moved_;
  bool abbreviates_ = false;
  std::map<Expr, Math> abbreviations_;
  std::set<Expr> defined_;
  Maths definitions_;
};

/// Whether it is written as a statement that holds or fails, and not as a symbol for 0 or 1.
bool is_condition(const Expr& expr);
/// p(event | given).
Math probability(const Math& event, const Math& given = {});
/// Factors with × between them. Those that start with ∏ come last, so that its reach is plain.
Math times(Maths factors);
/// All instances of a symbol.
Math bold(Math symbol);

}  // namespace gtm::teach
