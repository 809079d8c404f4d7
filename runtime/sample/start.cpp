#include "runtime/sample/start.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/model/statements.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {

State random_state(const Database& database, const std::map<int, int>& start_sizes,
                   Random& random) {
  const Model& model = database.model();
  State state;
  for (int id = 0; id < std::ssize(model.latents); ++id) {
    const Type type = model.latents[id].type;
    const auto start = start_sizes.find(type.of);
    const std::int64_t values = !model.is_open(type)         ? database.extent(type)
                                : start != start_sizes.end() ? start->second
                                                             : default_start_size;
    Codes& latent = state.latents.emplace_back(database.instances(model.latents[id]));
    for (std::int32_t& value : latent) value = static_cast<std::int32_t>(random.below(values));
  }
  for (const Given& given : model.givens) {
    Codes& latent = state.latents[given.latent.id()];
    std::ranges::transform(
        database.given(given.latent.id()), latent, latent.begin(),
        [](std::int32_t held, std::int32_t drawn) { return held >= 0 ? held : drawn; });
  }
  for (const Param& param : model.params) state.params.push_back(param.values);
  return renumbered(model, std::move(state));
}

void enter_support(Chain& chain, Random& random) {
  constexpr int max_sweeps = 100;
  const Model& model = chain.model();
  const auto with_zeros = std::ranges::find_if(model.draws, has_zeros);
  for (int sweep = 0; !std::isfinite(chain.log_joint()); ++sweep) {
    if (with_zeros == model.draws.end()) {
      fail_in_file(model.source->name, 0, "the log joint is not a finite number",
                   "look for params or data of extreme size, and for a formula in a family that "
                   "takes the log of 0 or less");
    }
    if (sweep == max_sweeps) {
      fail(with_zeros->span, "no state was found in which every draw has a positive probability",
           with_zeros->unsmoothed ? "smooth this draw with a positive number"
                                  : "add a small positive number to every cell's concentration");
    }
    chain.sweep(random);
  }
}

State renumbered(const Model& model, State state) {
  for (int plate = 0; plate < std::ssize(model.plates); ++plate) {
    if (!model.plates[plate].is_open()) continue;
    std::vector<Codes*> latents;
    std::vector<std::int64_t> uses;
    for (std::size_t i = 0; i < model.latents.size(); ++i) {
      if (model.latents[i].type != Type{Kind::Member, plate}) continue;
      latents.push_back(&state.latents[i]);
      for (const std::int32_t member : state.latents[i]) {
        if (member >= std::ssize(uses)) uses.resize(member + 1);
        ++uses[member];
      }
    }
    Codes by_use(uses.size());
    std::iota(by_use.begin(), by_use.end(), 0);
    std::ranges::stable_sort(by_use, std::greater(),
                             [&](std::int32_t member) { return uses[member]; });
    Codes number(uses.size());
    for (std::int32_t rank = 0; rank < std::ssize(by_use); ++rank) number[by_use[rank]] = rank;
    for (Codes* latent : latents) {
      for (std::int32_t& member : *latent) member = number[member];
    }
  }
  return state;
}

}  // namespace gtm
