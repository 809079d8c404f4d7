// The order in which a sweep visits a block's variables.
#pragma once

#include "compiler/codegen/emitter.hpp"

namespace gtm {

/// What a sweep does for each variable.
enum class Purpose : std::uint8_t {
  Draw,        ///< Resamples it, with the uniform in its slot of `numbers`.
  Probability  ///< Writes the probability of its value there.
};

struct Visitor {
  /// Called with a variable bound that comes a little later.
  std::function<void()> prefetch;
  /// Called with each variable bound that `given` leaves free, and its slot.
  std::function<void(ir::Value slot)> visit;
};

/// Visits places `begin` to `end` of the kernel's order. The slots of `numbers` follow that order,
/// but an overlapped kernel takes several stretches of them in turn.
void visit_units(Emitter& emit, const Kernel& kernel, const ir::Arguments& arguments,
                 const Visitor& visitor);

}  // namespace gtm
