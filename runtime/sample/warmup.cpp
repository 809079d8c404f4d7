#include "runtime/sample/warmup.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/sample/advance.hpp"
#include "runtime/sample/anneal.hpp"
#include "runtime/sample/reseed.hpp"
#include "runtime/sample/split_merge.hpp"
#include "runtime/sample/start.hpp"
#include "runtime/sample/swap_values.hpp"

namespace gtm {
namespace {

/// A stretch of warm-up is cut into as many rounds as fit, of at least `length` sweeps.
struct Rounds {
  std::int64_t length;
  std::int64_t most;
};

// Many short coolings find better states than one long one.
constexpr Rounds annealing_rounds{30, 40};
constexpr double share_of_fresh_starts = 0.4;
/// In multiples of the melting point: where a cooling ends, and how far the best state is reheated.
constexpr double frozen = 30;
constexpr double warmest_reheating = 2;
constexpr double coolest_reheating = 12;
constexpr int sweeps_to_freeze = 3;

constexpr Rounds reseeding_rounds{6, 1000};
constexpr int mean_rounds_to_part = 5;

constexpr Rounds restart_rounds{100, 4};

constexpr int sweeps_between_swaps = 10;

constexpr Rounds growth_rounds{60, 12};
/// A plate is not doubled past this; its own births can take it further.
constexpr int most_members_to_double = 128;
constexpr int members_for_each_merge = 8;

/// Deals the variables of each member of a plate between it and a new member.
State with_members_halved(const Model& model, State state, int plate, Random& random) {
  for (std::size_t id = 0; id < model.latents.size(); ++id) {
    if (model.latents[id].type != Type{Kind::Member, plate}) continue;
    for (std::int32_t& member : state.latents[id]) {
      member = 2 * member + static_cast<std::int32_t>(random.below(2));
    }
  }
  return renumbered(model, std::move(state));
}

/// Which sweep falls in which round depends on their number alone. So a search that goes on from a
/// position runs its loops from the top, and does nothing until it has caught up.
class Search {
 public:
  Search(Chain& chain, const std::map<int, int>& start_sizes, const Random& stream,
         SearchPosition& position, const std::function<void()>& after_sweep)
      : chain_(chain),
        start_sizes_(start_sizes),
        stream_(stream),
        position_(position),
        after_sweep_(after_sweep),
        random_(position.sweeps > 0 ? Random(position.random) : stream) {}

  void run(std::int64_t sweeps) {
    if (chain_.plan().kernels.empty()) return step_until(sweeps);
    if (!chain_.plan().joint.open_plates.empty()) {
      grow_and_prune(sweeps * 3 / 4);
    } else if (anneals(chain_.plan())) {
      anneal(sweeps * 7 / 10);
      reseed(sweeps * 19 / 20);
    } else {
      const std::vector<Siblings> groups = find_siblings(chain_.plan());
      restart(sweeps * (groups.empty() ? 2 : 1) / 5);
      if (!groups.empty()) swap_and_learn(groups, sweeps * 9 / 10);
    }
    step_until(sweeps);
  }

 private:
  [[nodiscard]] bool has_caught_up() const { return done_ >= position_.sweeps; }
  void skip_towards(std::int64_t end) { done_ = std::max(done_, std::min(end, position_.sweeps)); }

  /// Calls `round` with the share of the rounds that came before, and the sweep that ends it.
  void in_rounds(std::int64_t end, Rounds rounds,
                 const std::function<void(double, std::int64_t)>& round) const {
    const std::int64_t first = done_;
    const std::int64_t count =
        std::clamp<std::int64_t>((end - first) / rounds.length, 1, rounds.most);
    for (std::int64_t i = 0; i < count; ++i) {
      round(static_cast<double>(i) / static_cast<double>(count),
            first + (end - first) * (i + 1) / count);
    }
  }

  void restart(std::int64_t end) {
    in_rounds(end, restart_rounds, [&](double progress, std::int64_t round_end) {
      if (progress > 0) start_afresh();
      step_until(round_end);
      keep_if_best();
    });
    return_to_best();
  }

  void swap_and_learn(const std::vector<Siblings>& groups, std::int64_t end) {
    for (skip_towards(end); done_ < end;) {
      if (done_ % sweeps_between_swaps == 0) {
        for (const Siblings& siblings : groups) try_swap(chain_, siblings, random_);
      }
      step(1);
    }
  }

  void anneal(std::int64_t end) {
    step_until(std::min<std::int64_t>(end, sweeps_to_freeze));
    keep_if_best();
    if (has_caught_up()) position_.melting = melting_point(chain_, random_);
    const double melting = position_.melting;
    in_rounds(end, annealing_rounds, [&](double progress, std::int64_t round_end) {
      const bool is_fresh = progress < share_of_fresh_starts;
      is_fresh ? start_afresh() : return_to_best();
      if (has_caught_up()) {
        const double reheating =
            warmest_reheating * std::pow(coolest_reheating / warmest_reheating, random_.uniform());
        position_.warmest = std::min(1.0, melting * (is_fresh ? 1 : reheating));
      }
      const double from = position_.warmest;
      const double to = std::min(1.0, melting * frozen);
      const std::int64_t cooling = round_end - sweeps_to_freeze - done_;
      const std::int64_t first = done_;
      for (skip_towards(first + cooling); done_ < first + cooling;) {
        step(from * std::pow(to / from,
                             static_cast<double>(done_ - first) / static_cast<double>(cooling)));
      }
      step_until(round_end);
      keep_if_best();
    });
    return_to_best();
  }

  void reseed(std::int64_t end) {
    in_rounds(end, reseeding_rounds, [&](double /*progress*/, std::int64_t round_end) {
      if (has_caught_up() && !deserves_more_time()) {
        start_at(with_cluster_reseeded(chain_.plan(), best(), random_));
      }
      step_until(round_end);
      keep_if_best();
    });
    return_to_best();
  }

  /// The halves of a cluster can take many sweeps to part. So a trial that has filled an empty
  /// cluster, and has not lost it again, usually goes on for another round.
  bool deserves_more_time() {
    return clusters_in_use(chain_.plan(), chain_.state()) >
               clusters_in_use(chain_.plan(), best()) &&
           random_.below(mean_rounds_to_part) > 0;
  }

  /// Gibbs sampling sheds members far more readily than it founds them, so the search comes from
  /// above: it doubles the members, lets the halves part, and merges those that did not.
  void grow_and_prune(std::int64_t end) {
    const auto plate = [&](int open) { return chain_.plan().joint.open_plates[open]; };
    const auto plates = std::ssize(chain_.plan().joint.open_plates);
    in_rounds(end, growth_rounds, [&](double progress, std::int64_t round_end) {
      for (int open = 0; open < plates && progress > 0 && has_caught_up(); ++open) {
        if (chain_.size(plate(open)) <= most_members_to_double) {
          start_at(with_members_halved(chain_.model(), chain_.state(), plate(open).plate, random_));
        }
      }
      step_until((done_ + round_end) / 2);
      for (skip_towards(round_end); done_ < round_end;) {
        for (int open = 0; open < plates; ++open) {
          merge_greedily(chain_, open, 1 + chain_.size(plate(open)) / members_for_each_merge,
                         random_);
        }
        step(1);
      }
    });
  }

  void start_at(const State& state) {
    chain_.set_state(state);
    enter_support(chain_, random_);
  }

  void start_afresh() {
    if (has_caught_up()) start_at(random_state(chain_.database(), start_sizes_, random_));
  }

  void return_to_best() {
    if (has_caught_up()) chain_.set_state(best());
  }

  /// A position that was read from a file may have none.
  const State& best() {
    if (position_.best == State{}) keep_if_best();
    return position_.best;
  }

  void step(double inverse_temperature) {
    random_ = stream_.keyed(done_++);
    advance(chain_, random_, inverse_temperature);
    position_.sweeps = done_;
    position_.random = random_.state();
    after_sweep_();
  }

  void step_until(std::int64_t end) {
    for (skip_towards(end); done_ < end;) step(1);
  }

  void keep_if_best() {
    if (!has_caught_up()) return;
    const double log_joint = chain_.log_joint();
    if (position_.best.latents.empty() || log_joint > position_.best_log_joint) {
      position_.best = chain_.state();
      position_.best_log_joint = log_joint;
    }
  }

  Chain& chain_;
  const std::map<int, int>& start_sizes_;
  const Random& stream_;
  SearchPosition& position_;
  const std::function<void()>& after_sweep_;
  Random random_;
  std::int64_t done_ = 0;
};

}  // namespace

void warm_up(Chain& chain, std::int64_t sweeps, const std::map<int, int>& start_sizes,
             const Random& stream, SearchPosition& position,
             const std::function<void()>& after_sweep) {
  if (sweeps > 0) Search(chain, start_sizes, stream, position, after_sweep).run(sweeps);
}

}  // namespace gtm
