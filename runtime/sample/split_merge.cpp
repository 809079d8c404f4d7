#include "runtime/sample/split_merge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gtm {
namespace {

/// Scans between the random split and the one whose probability is used.
constexpr int launch_scans = 4;
/// A proposal costs about ten draws for each slot in it. On average it takes this many slots, and
/// this share of all.
constexpr double least_affordable = 100;
constexpr double affordable_share = 0.01;

/// One latent of one variable.
struct Slot {
  int block = 0;
  std::int64_t unit = 0;
  int latent = 0;
  std::int64_t instance = 0;

  [[nodiscard]] bool is(const Slot& other) const {
    return latent == other.latent && instance == other.instance;
  }
};

class Partition {
 public:
  Partition(Chain& chain, int open_plate)
      : chain_(chain), open_(chain.plan().joint.open_plates[open_plate]) {
    if (std::ranges::count(chain.holders(open_), 0) == 0) chain.set_state(chain.state());
  }

  [[nodiscard]] std::int32_t member_of(const Slot& slot) const {
    return chain_.latent(slot.latent)[slot.instance];
  }
  [[nodiscard]] std::span<const std::int32_t> holders() const { return chain_.holders(open_); }
  [[nodiscard]] std::int32_t vacancy() const {
    return static_cast<std::int32_t>(std::ranges::find(holders(), 0) - holders().begin());
  }

  /// Uniformly among the slots that can found a member.
  std::optional<Slot> random_founder(Random& random) const {
    std::int64_t count = 0;
    for_each_latent(true,
                    [&](int block, std::size_t) { count += chain_.plan().kernels[block].units; });
    std::int64_t left = random.below(count);
    std::optional<Slot> found;
    for_each_latent(true, [&](int block, std::size_t position) {
      if (left >= 0 && left < chain_.plan().kernels[block].units) {
        found = slot_at(block, position, left);
      }
      left -= chain_.plan().kernels[block].units;
    });
    return found;
  }

  [[nodiscard]] std::vector<Slot> holders_of(std::int32_t a, std::int32_t b,
                                             bool founders_only = false) const {
    std::vector<Slot> slots;
    for_each_latent(founders_only, [&](int block, std::size_t position) {
      for (std::int64_t unit = 0; unit < chain_.plan().kernels[block].units; ++unit) {
        const Slot slot = slot_at(block, position, unit);
        if (member_of(slot) == a || member_of(slot) == b) slots.push_back(slot);
      }
    });
    return slots;
  }

  [[nodiscard]] Codes members_of(const std::vector<Slot>& slots) const {
    Codes members;
    members.reserve(slots.size());
    for (const Slot& slot : slots) members.push_back(member_of(slot));
    return members;
  }

  void move(const Slot& slot, std::int32_t member) {
    if (member_of(slot) == member) return;
    chain_.remove(slot.block, slot.unit);
    chain_.latent(slot.latent)[slot.instance] = member;
    chain_.add(slot.block, slot.unit);
  }

  void move(const std::vector<Slot>& slots, const Codes& members) {
    for (std::size_t i = 0; i < slots.size(); ++i) move(slots[i], members[i]);
  }

  /// Resamples each slot between two members, or sends it to its `forced` one. Gives the log
  /// probability that a scan would have made those choices.
  double scan(const std::vector<Slot>& slots, std::array<std::int32_t, 2> members, Random& random,
              const Codes* forced = nullptr) {
    double log_probability = 0;
    for (std::size_t i = 0; i < slots.size(); ++i) {
      const Slot& slot = slots[i];
      chain_.remove(slot.block, slot.unit);
      const double odds = log_odds(slot, members);
      const double second = 1 / (1 + std::exp(-odds));
      const bool takes_second =
          forced != nullptr ? (*forced)[i] == members[1] : random.uniform() < second;
      log_probability += std::log(takes_second ? second : 1 / (1 + std::exp(odds)));
      chain_.latent(slot.latent)[slot.instance] = members.at(takes_second ? 1 : 0);
      chain_.add(slot.block, slot.unit);
    }
    return log_probability;
  }

  /// Deals the slots to two members at random, and scans. Where they were before plays no part.
  void launch(const std::vector<Slot>& slots, std::array<std::int32_t, 2> members, int scans,
              Random& random) {
    for (const Slot& slot : slots) move(slot, members.at(random.below(2)));
    for (int i = 0; i < scans; ++i) scan(slots, members, random);
  }

  /// Another member in use, drawn by how well it would suit a slot.
  std::optional<std::int32_t> alternative_for(const Slot& slot, Random& random) {
    const std::int32_t own = member_of(slot);
    std::optional<std::int32_t> best;
    double best_score = -infinity;
    chain_.remove(slot.block, slot.unit);
    for (std::int32_t member = 0; member < std::ssize(holders()); ++member) {
      if (member == own || holders()[member] == 0) continue;
      chain_.latent(slot.latent)[slot.instance] = member;
      const double score =
          chain_.weigh(slot.block, slot.unit).log_weight - std::log(-std::log(random.uniform()));
      if (score > best_score) std::tie(best, best_score) = std::pair(member, score);
    }
    chain_.latent(slot.latent)[slot.instance] = own;
    chain_.add(slot.block, slot.unit);
    return best;
  }

  /// The founders of a member that is drawn uniformly.
  std::vector<Slot> founders_of_any(Random& random) const {
    Codes in_use;
    for (std::int32_t member = 0; member < std::ssize(holders()); ++member) {
      if (holders()[member] > 0) in_use.push_back(member);
    }
    const std::int32_t member = in_use.empty() ? -1 : in_use[random.below(std::ssize(in_use))];
    return holders_of(member, member, true);
  }

 private:
  template <class Visit>
  void for_each_latent(bool founders_only, Visit visit) const {
    for (int block = 0; block < std::ssize(chain_.plan().kernels); ++block) {
      const Conditional& conditional = chain_.plan().kernels[block].conditional;
      if (founders_only && !mentions(conditional.allowed, Op::Vacancy)) continue;
      for (std::size_t position = 0; position < conditional.unit.latents.size(); ++position) {
        if (conditional.unit.latents[position].type() == Type{Kind::Member, open_.plate}) {
          visit(block, position);
        }
      }
    }
  }

  [[nodiscard]] Slot slot_at(int block, std::size_t position, std::int64_t unit) const {
    return {block, unit, chain_.model().blocks[block][position],
            position == 0 ? unit : instance_of(chain_, block, unit, position)};
  }

  /// Of the second member against the first, for a slot that is out.
  double log_odds(const Slot& slot, std::array<std::int32_t, 2> members) {
    const auto weigh = [&](std::int32_t member) {
      chain_.latent(slot.latent)[slot.instance] = member;
      return chain_.weigh(slot.block, slot.unit);
    };
    const Chain::Weighed first = weigh(members[0]);
    const Chain::Weighed second = weigh(members[1]);
    const double odds = first.violations == second.violations
                            ? second.log_weight - first.log_weight
                            : (first.violations - second.violations) * infinity;
    return std::isnan(odds) ? 0 : odds;
  }

  Chain& chain_;
  OpenPlate open_;
};

void try_merge(Chain& chain, Partition& partition, double& log_joint, Random& random) {
  const std::vector<Slot> founders = partition.founders_of_any(random);
  if (founders.empty()) return;
  const Slot& asked = founders[random.below(std::ssize(founders))];
  const std::int32_t own = partition.member_of(asked);
  const std::optional<std::int32_t> other = partition.alternative_for(asked, random);
  if (!other) return;
  const std::vector<Slot> slots = partition.holders_of(own, *other);
  const Codes before = partition.members_of(slots);
  const double threshold = log_joint - partition.scan(slots, {own, *other}, random, &before);
  partition.move(slots, Codes(slots.size(), *other));
  const double merged = chain.log_joint();
  if (!(merged > threshold)) return partition.move(slots, before);
  log_joint = merged;
}

}  // namespace

void split_or_merge(Chain& chain, int open_plate, Random& random) {
  Partition partition(chain, open_plate);
  const std::optional<Slot> first = partition.random_founder(random);
  const std::optional<Slot> second = partition.random_founder(random);
  if (!first || !second || first->is(*second)) return;
  const std::int32_t kept = partition.member_of(*first);
  const std::int32_t old = partition.member_of(*second);
  // Large proposals are made less often: that is fair, as a split and its reverse are one size.
  const std::span<const std::int32_t> holders = partition.holders();
  const double affordable =
      least_affordable + affordable_share * std::accumulate(holders.begin(), holders.end(), 0.0);
  if (random.uniform() * (holders[kept] + (kept == old ? 0 : holders[old])) > affordable) return;
  const std::array members = {kept, kept == old ? partition.vacancy() : old};
  std::vector<Slot> others = partition.holders_of(kept, old);
  std::erase_if(others, [&](const Slot& slot) { return slot.is(*first) || slot.is(*second); });
  const Codes before = partition.members_of(others);
  const auto restore = [&] {
    partition.move(*second, old);
    partition.move(others, before);
  };
  const auto merge = [&] {
    partition.move(others, Codes(others.size(), kept));
    partition.move(*second, kept);
  };
  const double threshold = chain.log_joint() + std::log(random.uniform());

  if (kept == old) {
    partition.move(*second, members[1]);
    partition.launch(others, members, launch_scans, random);
    const double log_proposal = partition.scan(others, members, random);
    if (!(chain.log_joint() - log_proposal > threshold)) restore();
    return;
  }
  merge();
  const double merged = chain.log_joint();
  // The way back has probability at most 1, so most merges fail without it being worked out.
  if (!(merged > threshold)) return restore();
  partition.move(*second, old);
  partition.launch(others, members, launch_scans, random);
  if (merged + partition.scan(others, members, random, &before) > threshold) merge();
}

void merge_greedily(Chain& chain, int open_plate, int tries, Random& random) {
  Partition partition(chain, open_plate);
  double log_joint = chain.log_joint();
  for (int i = 0; i < tries; ++i) try_merge(chain, partition, log_joint, random);
}

}  // namespace gtm
