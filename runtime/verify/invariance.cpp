#include "runtime/verify/invariance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>

#include "compiler/syntax/errors.hpp"
#include "runtime/sample/advance.hpp"
#include "runtime/sample/split_merge.hpp"
#include "runtime/sample/start.hpp"
#include "runtime/verify/states.hpp"

namespace gtm {
namespace {

using Verdict = Finding::Verdict;

constexpr int runs = 30'000;
constexpr int sweeps_a_run = 3;
constexpr double most_states = 25'000;
/// A right sampler fails this rarely.
constexpr double significance = 1e-6;
/// Rare states are pooled until they expect this many runs, so that the far tail is chi-squared.
constexpr double least_expected = 50;

struct Outcome {
  const Latents* latents = nullptr;
  double probability = 0;
  int ends = 0;
};

/// As `advance`, but sampled params stay where the posterior was enumerated.
void step(Chain& chain, Random& random) {
  if (chain.plan().param_updates.empty()) return advance(chain, random);
  chain.sweep(random);
  for (int open = 0; open < std::ssize(chain.plan().joint.open_plates); ++open) {
    split_or_merge(chain, open, random);
  }
}

/// The p-value of Pearson's test. The likeliest outcomes come first.
double chance_of_misfit(const std::vector<Outcome>& outcomes) {
  struct Bin {
    double expected = 0;
    double seen = 0;
  };
  std::vector<Bin> bins(1);
  double left = runs;
  for (const Outcome& outcome : outcomes) {
    if (outcome.probability == 0 && outcome.ends > 0) return 0;
    if (bins.back().expected >= least_expected && left >= least_expected) bins.emplace_back();
    bins.back().expected += outcome.probability * runs;
    bins.back().seen += outcome.ends;
    left -= outcome.probability * runs;
  }
  double misfit = 0;
  for (const auto& [expected, seen] : bins) {
    misfit += (seen - expected) * (seen - expected) / expected;
  }
  const auto freedom = static_cast<double>(bins.size() - 1);
  return freedom == 0 ? 1 : boost::math::gamma_q(freedom / 2, misfit / 2);
}

std::string describe_latents(const Database& database, const Latents& latents) {
  std::string text;
  for (std::size_t id = 0; id < latents.size(); ++id) {
    const Latent& latent = database.model().latents[id];
    text += (id > 0 ? ", " : "") + latent.name + " =";
    for (const std::int32_t value : latents[id]) text += " " + database.label(latent.type, value);
  }
  return printable(text);
}

/// A long state goes on over several rows, since states may differ only at their ends.
std::string tabulate(const Database& database, std::span<const Outcome> outcomes) {
  constexpr std::size_t most_states_shown = 4;
  constexpr std::size_t widest = 52;
  Grid rows = {{"exact", "sampled", "state"}};
  for (const auto& [latents, probability, ends] :
       outcomes.first(std::min(outcomes.size(), most_states_shown))) {
    rows.push_back({fmt::format("{:.4f}", probability),
                    fmt::format("{:.4f}", static_cast<double>(ends) / runs),
                    describe_latents(database, *latents)});
    while (rows.back()[2].size() > widest) {
      std::string& state = rows.back()[2];
      const std::size_t space = state.rfind(' ', widest);
      if (space == std::string::npos) break;
      std::string rest = state.substr(space + 1);
      state.resize(space);
      rows.push_back({"", "", std::move(rest)});
    }
  }
  return aligned(rows);
}

}  // namespace

bool can_enumerate(const Database& database) {
  const double cost = reference_cost(database);
  const double states = count_states(database);
  // Each run recounts the tallies, in compiled code that is far faster than the reference.
  return states <= most_states && cost * std::max(states, runs / 50.0) <= reference_budget;
}

Findings check_invariance(Programs& programs, Random random) {
  const Database& database = programs.database();
  State state = random_state(database, {}, random);
  const Distribution posterior = exact_posterior(database, state);
  std::vector<const Latents*> states;
  std::vector<double> cumulative;
  for (const auto& [latents, probability] : posterior) {
    states.push_back(&latents);
    cumulative.push_back(probability + (cumulative.empty() ? 0 : cumulative.back()));
  }
  if (!(cumulative.back() > 0)) {
    return {{Verdict::Failed, "The log joint is not a finite number, so there is no posterior."}};
  }

  Chain chain(programs, state);
  std::map<Latents, int> ends;
  int moved = 0;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::ranges::upper_bound(cumulative, random.uniform() * cumulative.back());
    state.latents = *states.at(start - cumulative.begin());
    chain.set_state(state);
    for (int sweep = 0; sweep < sweeps_a_run; ++sweep) step(chain, random);
    const Latents end = canonical(programs.model(), chain.state().latents);
    ++ends[end];
    moved += end != state.latents ? 1 : 0;
  }

  std::vector<Outcome> outcomes;
  for (const auto& [latents, probability] : posterior) {
    outcomes.push_back({&latents, probability, ends[latents]});
  }
  std::ranges::stable_sort(outcomes, std::greater(), &Outcome::probability);
  const double chance = ends.size() > posterior.size() ? 0 : chance_of_misfit(outcomes);
  const std::string tried = fmt::format("{} of {} sweeps, over {}", counted(runs, "run"),
                                        sweeps_a_run, counted(std::ssize(outcomes), "state"));
  if (chance < significance) {
    std::ranges::stable_sort(outcomes, std::greater(), [](const Outcome& outcome) {
      return std::abs(outcome.ends - outcome.probability * runs);
    });
    return {{Verdict::Failed,
             fmt::format("{}, stray from the posterior by more than chance explains (chi-squared "
                         "test, p = {:.0e}). This is a fault in gtm. The worst states:",
                         tried, chance),
             tabulate(database, outcomes)}};
  }
  if (moved == 0) {
    return {{Verdict::Note, tried + ", never left their starts, so this shows nothing."}};
  }
  return {{Verdict::Passed,
           fmt::format("{}, end as the posterior says (chi-squared test, p = {:.2g}); {:.0f}% end "
                       "away from their start. The likeliest states:",
                       tried, chance, 100.0 * moved / runs),
           tabulate(database, outcomes)}};
}

}  // namespace gtm
