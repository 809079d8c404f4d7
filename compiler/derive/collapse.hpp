// Integrates the parameters out. What is left is a sum of terms over tallies of statistics.
#pragma once

#include "compiler/derive/pairs.hpp"
#include "compiler/derive/tally.hpp"

namespace gtm {

/// The tallies that hold a parameter's statistics.
struct Collapsed {
  int per_cell = -1;
  int per_value = -1;
};

struct OpenPlate {
  int plate = 0;
  /// The tally that counts the variables holding each member.
  int members = 0;
  /// The prior's tally, whose last field is the number of members in use.
  int prior = 0;
};

struct Joint {
  Tallies tallies;
  /// Run in order on empty tallies, these and then `pairs` count the whole state.
  Steps contributions;
  std::vector<FoldedPairs> pairs;
  /// One for each parameter of the model.
  std::vector<Collapsed> parameters;
  std::vector<OpenPlate> open_plates;
  /// Each counts the rows of a statement that are impossible, and names the tally that they would
  /// fall in. They are never run.
  Steps constraints;
};

/// Says whether a loop over pairs that could be a histogram should be; the data's sizes decide.
using FoldChoice = std::function<bool(const PairClasses&)>;

Joint collapse(const Model& model, const FoldChoice& should_fold = nullptr);

/// The steps that count a whole state.
Steps counting_steps(const Joint& joint);

/// A tally's whole term: the sum over its cells of `formula`.
Expr sum_over_cells(const Model& model, const Tallies& tallies, int tally, const Expr& formula);

/// One of a parameter's formulas, reading its tallies at its own indices and values.
Expr in_tallies(const Model& model, const Joint& joint, int parameter, const Expr& formula);

}  // namespace gtm
