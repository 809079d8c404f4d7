#include "runtime/sample/advance.hpp"

#include <algorithm>

#include "runtime/sample/slice.hpp"
#include "runtime/sample/split_merge.hpp"
#include "runtime/sample/start.hpp"

namespace gtm {
namespace {

/// Closes the gaps that dead members leave, once kernels spend a fair part of their time on them.
void close_gaps(Chain& chain) {
  for (const OpenPlate& open : chain.plan().joint.open_plates) {
    const std::span<const std::int32_t> holders = chain.holders(open);
    const std::size_t tolerated =
        std::min<std::size_t>(chain.size(open) * 5 / 4 + 8, holders.size());
    if (std::ranges::any_of(holders.subspan(tolerated),
                            [](std::int32_t count) { return count > 0; })) {
      return chain.set_state(renumbered(chain.model(), chain.state()));
    }
  }
}

}  // namespace

void advance(Chain& chain, Random& random, double inverse_temperature) {
  chain.sweep(random, inverse_temperature);
  for (int open = 0; open < std::ssize(chain.plan().joint.open_plates); ++open) {
    split_or_merge(chain, open, random);
  }
  close_gaps(chain);
  chain.undo_drift();
  if (!chain.plan().param_updates.empty()) resample_params(chain, random);
}

}  // namespace gtm
