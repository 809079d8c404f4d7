#include "runtime/predict/posterior_states.hpp"

#include "runtime/sample/advance.hpp"
#include "runtime/sample/start.hpp"

namespace gtm {

void PosteriorStates::visit_states(const std::function<bool(int, const State&)>& visit) {
  constexpr int sweeps_between_states = 5;
  const Model& model = programs_.model();
  if (count_ == 1) {
    visit(0, renumbered(model, last_state_));
    return;
  }
  // Allocated before any visit, so that a lack of memory is reported at the start.
  Chain chain(programs_, last_state_);
  if (!visit(0, renumbered(model, last_state_))) return;
  Random random = random_;
  for (int index = 1; index < count_; ++index) {
    for (int sweep = 0; sweep < sweeps_between_states; ++sweep) advance(chain, random);
    if (!visit(index, renumbered(model, chain.state()))) return;
  }
}

}  // namespace gtm
