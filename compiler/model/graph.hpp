// Who depends on whom: the graph of a model's variables and parameters.
#pragma once

#include "compiler/model/model.hpp"

namespace gtm {

/// Throws UserError if a latent variable depends on itself, other than through earlier rows.
void check_acyclic(const Model& model);

/// The model's blocks with parents before children.
std::vector<std::vector<int>> sweep_order(const Model& model);

/// The names of the latents and observations that a block's conditional can depend on once the
/// parameters are integrated out.
std::vector<std::string> markov_blanket(const Model& model, const std::vector<int>& block);

}  // namespace gtm
