// Rows and members that can be switched off. Each gets two bool latents that guard every statement
// about it: one for its existence, one for its observations. The compiler then derives what adding
// a row does to the joint, as it derives any other conditional.
#pragma once

#include "compiler/model/model.hpp"

namespace gtm {

/// The latents, and their blocks, that switch the rows of one table or the members of one plate.
struct Switches {
  int exists = 0;
  int is_seen = 0;
};

struct SwitchedModel {
  Model model;
  std::map<Type, Switches> switches;
  /// The latents and blocks below these numbers are the original model's.
  int own_latents = 0;
  int own_blocks = 0;

  [[nodiscard]] int block_of(int latent) const { return own_blocks + latent - own_latents; }
};

SwitchedModel with_switches(const Model& model, const std::vector<Type>& types);

}  // namespace gtm
