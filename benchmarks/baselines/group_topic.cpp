// The two conditionals printed by Wang, Mohanty and McCallum (2005), as one would write them by
// hand. Like the paper, and unlike gtm, it counts pairs of votes one at a time.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "harness.hpp"
#include "marginals.hpp"
#include "topic_words.hpp"

namespace baseline {
namespace {

// The numbers of pairs that vote alike, and that do not.
using Pairs = std::array<int, 2>;

struct Vote {
  int entity;
  int choice;
};

struct Event {
  std::vector<Vote> votes;
  Bag words;
  int topic = 0;
  std::vector<Pairs> pairs;  // The paper's m, indexed by cell().
};

struct Ballot {
  int event;
  int position;
};

class GroupTopic {
 public:
  explicit GroupTopic(const Arguments& arguments)
      : GroupTopic(arguments, Table<3>(arguments.text("votes")),
                   Table<2>(arguments.text("words"))) {}

  void sweep() {
    for (std::size_t entity = 0; entity < ballots_.size(); ++entity) {
      for (int topic = 0; topic < topics_; ++topic) sample_group(entity, topic);
    }
    for (Event& event : events_) sample_topic(event);
  }

  [[nodiscard]] double log_joint() const {
    const std::vector<int> entities(topics_, static_cast<int>(ballots_.size()));
    double sum = log_dirichlets(group_sizes_.cells(), entities, groups_, alpha_) +
                 text_weight_ * topic_words_.log_marginal();
    for (const Event& event : events_) sum += log_votes(event.pairs) - std::log(topics_);
    return sum;
  }

 private:
  GroupTopic(const Arguments& arguments, const Table<3>& votes, const Table<2>& words)
      : topics_(static_cast<int>(arguments.positive("T"))),
        groups_(arguments.positive("G")),
        alpha_(arguments.real("alpha")),
        text_weight_(arguments.real("text_weight")),
        random_(arguments.positive("seed")),
        events_(std::max(votes.members[0], words.members[0])),
        ballots_(votes.members[1]),
        group_(topics_, ballots_.size()),
        group_sizes_(topics_, groups_),
        topic_words_(topics_, words, arguments.real("eta")),
        group_weights_(groups_),
        topic_weights_(topics_),
        candidate_pairs_(topics_) {
    index_votes(votes);
    for (const auto& [event, word] : words.rows) events_[event].words.insert(word);
    const std::size_t most_pairs = ballots_.size() * (ballots_.size() - 1) / 2;
    const double beta_same = arguments.real("beta_same");
    const double beta_different = arguments.real("beta_different");
    log_same_ = {beta_same, most_pairs};
    log_different_ = {beta_different, most_pairs};
    log_either_ = {beta_same + beta_different, most_pairs};
    start_at_random();
  }

  void index_votes(const Table<3>& votes) {
    for (const auto& [event, entity, choice] : votes.rows) {
      ballots_[entity].push_back({event, static_cast<int>(events_[event].votes.size())});
      events_[event].votes.push_back({entity, choice});
    }
  }

  void start_at_random() {
    for (int topic = 0; topic < topics_; ++topic) {
      for (int& group : group_[topic]) {
        group = random_.uniform(groups_);
        ++group_sizes_[topic][group];
      }
    }
    for (Event& event : events_) {
      event.topic = random_.uniform(topics_);
      topic_words_.count(event.words, event.topic, 1);
      count_pairs(event, event.topic, event.pairs);
    }
  }

  void sample_group(std::size_t entity, int topic) {
    int& group = group_[topic][entity];
    find_increases(entity, topic);
    apply_increases(group, -1);
    --group_sizes_[topic][group];
    for (std::size_t g = 0; g < groups_; ++g) {
      double weight = std::log(alpha_ + group_sizes_[topic][g]);
      for (std::size_t e = 0; e < attended_.size(); ++e) {
        for (std::size_t h = 0; h < groups_; ++h) {
          const auto [same, different] = attended_[e]->pairs[cell(g, h)];
          const auto [more_same, more_different] = increases_[e * groups_ + h];
          weight += log_same_.increase(same, more_same) +
                    log_different_.increase(different, more_different) -
                    log_either_.increase(same + different, more_same + more_different);
        }
      }
      group_weights_[g] = weight;
    }
    group = random_.draw_from_logs(group_weights_);
    ++group_sizes_[topic][group];
    apply_increases(group, 1);
  }

  // The paper's d does not depend on the candidate group, so it is found once for all of them.
  void find_increases(std::size_t entity, int topic) {
    const std::span<const int> group = group_[topic];
    attended_.clear();
    increases_.clear();
    for (const Ballot ballot : ballots_[entity]) {
      Event& event = events_[ballot.event];
      if (event.topic != topic) continue;
      attended_.push_back(&event);
      increases_.resize(increases_.size() + groups_);
      const auto increases = std::span(increases_).last(groups_);
      const int choice = event.votes[ballot.position].choice;
      for (const Vote other : event.votes) {
        ++increases[group[other.entity]][other.choice == choice ? 0 : 1];
      }
      --increases[group[entity]][0];  // Pairs are distinct; this spares the loop a test.
    }
  }

  void apply_increases(std::size_t group, int sign) {
    for (std::size_t e = 0; e < attended_.size(); ++e) {
      for (std::size_t h = 0; h < groups_; ++h) {
        Pairs& pairs = attended_[e]->pairs[cell(group, h)];
        pairs[0] += sign * increases_[e * groups_ + h][0];
        pairs[1] += sign * increases_[e * groups_ + h][1];
      }
    }
  }

  void sample_topic(Event& event) {
    topic_words_.count(event.words, event.topic, -1);
    topic_words_.find_log_likelihoods(event.words, topic_weights_);
    // The current topic's pairs are up to date, so only the others need a recount.
    candidate_pairs_[event.topic].swap(event.pairs);
    for (int topic = 0; topic < topics_; ++topic) {
      if (topic != event.topic) count_pairs(event, topic, candidate_pairs_[topic]);
      topic_weights_[topic] =
          text_weight_ * topic_weights_[topic] + log_votes(candidate_pairs_[topic]);
    }
    event.topic = random_.draw_from_logs(topic_weights_);
    event.pairs.swap(candidate_pairs_[event.topic]);
    topic_words_.count(event.words, event.topic, 1);
  }

  void count_pairs(const Event& event, int topic, std::vector<Pairs>& pairs) const {
    const std::span<const int> group = group_[topic];
    const std::span<const Vote> votes = event.votes;
    pairs.assign(groups_ * groups_, {});
    for (std::size_t i = 0; i < votes.size(); ++i) {
      const auto row = std::span(pairs).subspan(group[votes[i].entity] * groups_, groups_);
      const int choice = votes[i].choice;
      for (const Vote other : votes.first(i)) {
        ++row[group[other.entity]][other.choice == choice ? 0 : 1];
      }
    }
    // Folding (g, h) onto (h, g) afterwards keeps cell() out of the loop over pairs.
    for (std::size_t g = 0; g < groups_; ++g) {
      for (std::size_t h = 0; h < g; ++h) {
        pairs[cell(g, h)][0] += pairs[g * groups_ + h][0];
        pairs[cell(g, h)][1] += pairs[g * groups_ + h][1];
      }
    }
  }

  [[nodiscard]] double log_votes(const std::vector<Pairs>& pairs) const {
    double sum = 0;
    for (std::size_t g = 0; g < groups_; ++g) {
      for (std::size_t h = g; h < groups_; ++h) {
        const auto [same, different] = pairs[cell(g, h)];
        sum += log_same_(same) + log_different_(different) - log_either_(same + different);
      }
    }
    return sum;
  }

  [[nodiscard]] std::size_t cell(std::size_t g, std::size_t h) const {
    return std::min(g, h) * groups_ + std::max(g, h);
  }

  int topics_;
  std::size_t groups_;
  double alpha_, text_weight_;
  LogRising log_same_, log_different_, log_either_;
  Random random_;
  std::vector<Event> events_;
  std::vector<std::vector<Ballot>> ballots_;  // By entity.
  Matrix group_, group_sizes_;                // A row for each topic.
  TopicWords topic_words_;

  // Scratch space, kept so that sweeps do not allocate.
  std::vector<double> group_weights_, topic_weights_;
  std::vector<std::vector<Pairs>> candidate_pairs_;
  std::vector<Event*> attended_;
  std::vector<Pairs> increases_;  // By attended event and the other voter's group.
};

}  // namespace
}  // namespace baseline

int main(int argc, char** argv) { return baseline::run<baseline::GroupTopic>(argc, argv); }
