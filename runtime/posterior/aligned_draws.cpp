#include "runtime/posterior/aligned_draws.hpp"

#include <fmt/core.h>

#include <numeric>
#include <utility>

#include "compiler/syntax/errors.hpp"
#include "runtime/posterior/align.hpp"
#include "runtime/posterior/symmetries.hpp"

namespace gtm {
namespace {

class DrawAligner {
 public:
  DrawAligner(Chain& chain, AlignedDraws& aligned) : chain_(chain), aligned_(aligned) {}

  const AlignedDraw* add_state(int chain_index, std::int64_t sweep, State state) {
    if (state != aligned_.reference) {
      align(chain_.database(), get_symmetries(), aligned_.reference, state);
    }
    AlignedDraw& draw =
        aligned_.storage.emplace_back(AlignedDraw{chain_index, sweep, {}, std::move(state.params)});
    for (const Codes& codes : state.latents) draw.latents.emplace_back(codes);
    return &draw;
  }

 private:
  const std::vector<Symmetry>& get_symmetries() {
    if (symmetries_) return *symmetries_;
    symmetries_ = find_symmetries(chain_);
    move_to_state(chain_, aligned_.reference);
    for (const Symmetry& symmetry : *symmetries_) {
      for (const Expr& list : symmetry.lists) aligned_.relabelled_params.insert(list.id());
    }
    return *symmetries_;
  }

  Chain& chain_;
  AlignedDraws& aligned_;
  std::optional<std::vector<Symmetry>> symmetries_;
};

}  // namespace

State AlignedDraw::state(const Database& database) const {
  State state{{}, params};
  for (std::size_t id = 0; id < latents.size(); ++id) {
    state.latents.push_back(latents[id].first(database.instances(database.model().latents[id])));
  }
  return state;
}

AlignedDraws align_draws(Sampled& sampled, const Schedule& schedule) {
  const Database& database = sampled.chain->database();
  AlignedDraws aligned{sampled.chain->state()};
  DrawAligner aligner(*sampled.chain, aligned);
  for (int chain = 0; chain < std::ssize(sampled.draws); ++chain) {
    KeptDraws kept = std::move(sampled.draws[chain]);
    std::vector<const AlignedDraw*> by_index(kept.draws.size());
    const auto select_draws = [&](std::int64_t target) {
      DrawList draws;
      for (const std::size_t index : kept.select_indices(target)) {
        auto& [sweep, packed] = kept.draws[index];
        if (by_index[index] == nullptr) {
          // Saved draws were checked when they were read.
          State state = unpack(database, std::exchange(packed, {})).value();
          by_index[index] = aligner.add_state(chain, schedule.warmup + sweep, std::move(state));
        }
        draws.push_back(by_index[index]);
      }
      return draws;
    };
    aligned.chains.push_back(select_draws(get_diagnostic_draw_target(database, schedule)));
    if (aligned.chains.back().size() != aligned.chains[0].size()) {
      throw UserError(fmt::format("the saved draws of chain {} are damaged", chain + 1));
    }
    if (chain == sampled.best) aligned.summary = select_draws(get_summary_draw_target(database));
  }
  if (aligned.summary.empty()) {
    aligned.summary = {
        aligner.add_state(sampled.best, schedule.warmup + schedule.sweeps, aligned.reference)};
  }
  return aligned;
}

void move_to_state(Chain& chain, const State& state) {
  bool is_there = true;
  for (int id = 0; id < std::ssize(state.latents); ++id) {
    is_there = is_there && std::ranges::equal(chain.latent(id), state.latents[id]);
  }
  for (int id = 0; id < std::ssize(state.params); ++id) {
    is_there = is_there && std::ranges::equal(chain.param(id), state.params[id]);
  }
  if (!is_there) chain.set_state(state);
}

DrawList evenly_spaced(const DrawList& draws, std::int64_t count) {
  if (std::ssize(draws) <= count) return draws;
  DrawList chosen;
  for (std::int64_t i = 1; i <= count; ++i) {
    chosen.push_back(draws[i * std::ssize(draws) / count - 1]);
  }
  return chosen;
}

}  // namespace gtm
