// The Bayesian hidden Markov model, as one would write it by hand: K weights a token, with no
// division among them.

#include <cstddef>
#include <span>
#include <vector>

#include "harness.hpp"
#include "marginals.hpp"

namespace baseline {
namespace {

struct Token {
  int word;
  int state;
};

using Sentence = std::vector<Token>;

// What follows the last token of a sentence.
constexpr int no_state = -1;

class HiddenMarkov {
 public:
  explicit HiddenMarkov(const Arguments& arguments)
      : HiddenMarkov(arguments, Table<2>(arguments.text("tokens"))) {}

  void sweep() {
    for (Sentence& sentence : sentences_) {
      int before = start_;
      for (std::size_t n = 0; n < sentence.size(); ++n) {
        sample_state(before, sentence[n],
                     n + 1 < sentence.size() ? sentence[n + 1].state : no_state);
        before = sentence[n].state;
      }
    }
  }

  [[nodiscard]] double log_joint() const {
    return log_dirichlets(leaving_.cells(), leaving_totals_, states_, alpha_) +
           log_dirichlets(word_counts_.cells(), word_totals_, vocabulary_, beta_);
  }

 private:
  HiddenMarkov(const Arguments& arguments, const Table<2>& tokens)
      : states_(arguments.positive("K")),
        vocabulary_(tokens.members[1]),
        start_(static_cast<int>(states_)),
        alpha_(arguments.real("alpha")),
        beta_(arguments.real("beta")),
        state_mass_(static_cast<double>(states_) * alpha_),
        word_mass_(static_cast<double>(vocabulary_) * beta_),
        random_(arguments.positive("seed")),
        sentences_(tokens.members[0]),
        leaving_(states_ + 1, states_),
        entering_(states_, states_ + 1),
        word_counts_(vocabulary_, states_),
        leaving_totals_(states_ + 1),
        word_totals_(states_),
        last_factor_(states_),
        inner_factor_(states_),
        weights_(states_) {
    for (const auto& [number, word] : tokens.rows) {
      Sentence& sentence = sentences_[number];
      const int before = sentence.empty() ? start_ : sentence.back().state;
      sentence.push_back({word, random_.uniform(states_)});
      count(before, sentence.back(), no_state, 1);
      ++leaving_totals_[before];
    }
    for (std::size_t state = 0; state < states_; ++state) refresh_factors(state);
  }

  void sample_state(int before, Token& token, int after) {
    count(before, token, after, -1);
    const std::span<const int> word = word_counts_[token.word];
    const std::span<const int> into = leaving_[before];
    const double alpha = alpha_, beta = beta_;  // Copies, which stores to the weights cannot alias.
    if (after == no_state) {
      for (std::size_t k = 0; k < states_; ++k) {
        weights_[k] = (into[k] + alpha) * (word[k] + beta) * last_factor_[k];
      }
    } else {
      const std::span<const int> out_of = entering_[after];
      for (std::size_t k = 0; k < states_; ++k) {
        weights_[k] = (into[k] + alpha) * (out_of[k] + alpha) * (word[k] + beta) * inner_factor_[k];
      }
      // When all three states are the same, the second transition sees the count of the first.
      if (before == after) weights_[after] *= 1 + 1 / (out_of[after] + alpha);
    }
    token.state = random_.draw(weights_);
    count(before, token, after, 1);
  }

  // The total that leaves `before` is the same for every candidate, so it stays as it is.
  void count(int before, Token token, int after, int sign) {
    count_transition(before, token.state, sign);
    if (after != no_state) {
      count_transition(token.state, after, sign);
      leaving_totals_[token.state] += sign;
    }
    word_counts_[token.word][token.state] += sign;
    word_totals_[token.state] += sign;
    refresh_factors(token.state);
  }

  void count_transition(int from, int to, int sign) {
    leaving_[from][to] += sign;
    entering_[to][from] += sign;
  }

  void refresh_factors(std::size_t state) {
    const double words = word_totals_[state] + word_mass_;
    last_factor_[state] = 1 / words;
    inner_factor_[state] = 1 / (words * (leaving_totals_[state] + state_mass_));
  }

  std::size_t states_, vocabulary_;
  int start_;  // One more state, which comes before each sentence.
  double alpha_, beta_, state_mass_, word_mass_;
  Random random_;
  std::vector<Sentence> sentences_;
  Matrix leaving_, entering_;  // The transitions, both ways round so that candidates are adjacent.
  Matrix word_counts_;
  std::vector<int> leaving_totals_, word_totals_;
  // The parts of the weights that depend on the state alone.
  std::vector<double> last_factor_, inner_factor_;
  std::vector<double> weights_;
};

}  // namespace
}  // namespace baseline

int main(int argc, char** argv) { return baseline::run<baseline::HiddenMarkov>(argc, argv); }
