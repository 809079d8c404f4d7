// The posterior by brute force: states, their reference log joints, and what listing them costs.
#pragma once

#include "compiler/model/database.hpp"

namespace gtm {

using Latents = std::vector<Codes>;
using Distribution = std::map<Latents, double>;

/// Members of open plates are numbered as they first appear, so that one partition is one state.
Latents canonical(const Model& model, Latents latents);

/// The reference's log joint, and minus infinity for a state that contradicts a `given`.
double log_joint_of(const Database& database, const State& state);

/// The terms that the reference may visit in one check: a few seconds' work.
constexpr double reference_budget = 6e6;

/// Roughly the number of terms that the reference visits in one state.
double reference_cost(const Database& database);

/// The number of canonical states, some of which may be impossible. It may be infinite.
double count_states(const Database& database);

/// The probability of every canonical state, with the params that `state` has.
Distribution exact_posterior(const Database& database, State state);

/// Turns log weights into probabilities.
std::vector<double> normalised(std::vector<double> log_weights);
void normalise(Distribution& log_weights);

}  // namespace gtm
