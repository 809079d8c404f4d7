// A block's full conditional: the change in the collapsed joint when its variables take a value.
#pragma once

#include "compiler/derive/affected.hpp"
#include "compiler/derive/delta.hpp"

namespace gtm {

struct Factor {
  /// The tally whose term it comes from.
  int tally = 0;
  Delta delta;
};

/// With the unit taken out, a candidate's log weight is the sum of the factors, plus the gains
/// met while running the trials. Only the allowed candidates with fewest violations have weight.
struct Conditional {
  Unit unit;
  /// Put the unit in at its candidates; taken back, they take it out.
  Steps steps;
  Steps groupings;
  std::vector<Factor> factors;
  /// For the tallies that have factors: the same as their steps, once the groupings have run.
  Steps moves;
  /// What has no closed form: for each candidate, these are run and then taken back.
  Steps trials;
  Expr allowed = boolean(true);
  /// The part of `allowed` that zeros ask for, whatever the other variables are.
  Expr possible = boolean(true);
  /// Whether `given` holds all of the unit's variables.
  Expr is_given = boolean(false);
};

/// Scratch tallies are added to `joint`.
Conditional condition(const Model& model, Joint& joint, const std::vector<int>& block);
/// One for each block, in sweep order.
std::vector<Conditional> condition(const Model& model, Joint& joint);

/// Rewrites every expression but the unit's own.
Conditional map(const Conditional& conditional, const Rewrite& rewrite);

/// "z", or "sender, receiver".
std::string name_of(const Unit& unit);

}  // namespace gtm
