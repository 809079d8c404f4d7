#include "runtime/posterior/write_posterior.hpp"

#include "runtime/posterior/coherence.hpp"
#include "runtime/posterior/convergence.hpp"
#include "runtime/posterior/intervals.hpp"
#include "runtime/posterior/latent_summaries.hpp"
#include "runtime/posterior/write_draws.hpp"

namespace gtm {

Json write_posterior(RunFolder& folder, const Sampled& sampled, const Schedule& schedule,
                     const AlignedDraws& draws) {
  const Convergence convergence = assess_convergence(sampled, schedule, draws);
  Json written = {{"convergence", convergence.description},
                  {"coherence", write_coherence(folder, sampled)},
                  {"marginals", Json::array()},
                  {"co_membership", Json::array()},
                  {"intervals", Json::array()}};
  if (schedule.keep_draws == 0 || draws.chains[0].empty()) return written;

  DrawList saved;
  DrawList pooled;
  std::vector<int> chains_pooled;
  for (int chain = 0; chain < std::ssize(draws.chains); ++chain) {
    const DrawList held = evenly_spaced(draws.chains[chain], schedule.keep_draws);
    saved.insert(saved.end(), held.begin(), held.end());
    if (std::ranges::count(convergence.chains_to_pool, chain) == 0) continue;
    pooled.insert(pooled.end(), held.begin(), held.end());
    chains_pooled.push_back(chain + 1);
  }
  const Database& database = sampled.chain->database();
  written["draws"] = {{"per_chain", saved.size() / draws.chains.size()},
                      {"chains_pooled", chains_pooled}};
  written["draws"].update(write_draws(folder, database, saved));
  written["marginals"] = write_marginals(folder, database, draws.reference, pooled);
  written["co_membership"] = write_co_membership(folder, database, pooled);
  written["intervals"] = write_intervals(folder, sampled, draws.reference, pooled);
  return written;
}

}  // namespace gtm
