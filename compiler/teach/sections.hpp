// The parts of a handout.
#pragma once

#include "compiler/teach/handout.hpp"
#include "compiler/teach/notation.hpp"

namespace gtm::teach {

/// The generative story, as numbered steps.
Block story(Notation& notation);
/// The probability of one draw given its parameter.
Math likelihood_of(Notation& notation, const Draw& draw);
/// The density of one instance of a parameter.
Math prior_of(Notation& notation, int parameter);
typeset::Diagram plates(Notation& notation);

Block full_joint(Notation& notation);
Block integrals(Notation& notation);
Block collapsed_joint(Notation& notation);
/// An equation for each field of a tally, as a sum over rows.
void define_counts(Notation& notation, int tally, Block& into);

/// These need the unit's variables and candidates to be bound, and its counts to be left out.
void derive(Notation& notation, const Working& working, Block& into);
void conclude(Notation& notation, const Working& working, Block& into);
Block worked_example(Notation& notation, const Working& working, const Example& example);

/// "z_i = k".
Math choice_of(Notation& notation, const Unit& unit);
/// "θ", or words for the factor that comes from no parameter.
Text owner_of(Notation& notation, int parameter);

Block estimates(Notation& notation);
Block pseudocode(const Model& model, Symbols& symbols, const std::vector<Working>& workings);
Block pairs_as_counts(Notation& notation);
Block cost(const Model& model, Symbols& symbols, const std::vector<Working>& workings);

}  // namespace gtm::teach
