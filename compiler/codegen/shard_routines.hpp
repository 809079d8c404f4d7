// What a parallel sweep does before and after its draws. Each works on one shard's local memory.
#pragma once

#include "compiler/codegen/emitter.hpp"

namespace gtm {

/// Fills the shard's shares afresh from its variables, at places `begin` to `end`.
void emit_share_count(Emitter& emit, const Sharding& sharding, const ir::Arguments& arguments);

/// The steps of handing shares out and taking them back, chosen by `begin`.
enum class Handover : std::uint8_t {
  Withdraw,    ///< Takes the shard's shares out of the shared tallies.
  GiveShapes,  ///< Writes its part of the shape of each auxiliary's cells to `numbers`.
  TakeDraws,   ///< Reads the auxiliaries' values from there.
  Return       ///< Adds the shares to the shared tallies.
};

void emit_handover(Emitter& emit, const Sharding& sharding, const ir::Arguments& arguments);

}  // namespace gtm
