#pragma once

#include "compiler/model/database.hpp"
#include "runtime/sample/random.hpp"

namespace gtm {

struct Generated {
  Dataset data;
  State state;
};

/// Runs a model forwards: completes a design with what the model observes, and gives the latents
/// that made it. Params keep their starting values, and weights play no part.
Generated generate(const Model& model, Dataset design, Random& random);

}  // namespace gtm
