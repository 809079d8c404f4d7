// The exact conditionals of Hisano's sparse block model with text, as one would write them by
// hand: K^2 weights a link, and K a word.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "harness.hpp"
#include "marginals.hpp"

namespace baseline {
namespace {

struct Link {
  int source;
  int target;
  int sender;
  int receiver;
};

struct Token {
  int node;
  int word;
  int role;
};

class SparseBlockText {
 public:
  explicit SparseBlockText(const Arguments& arguments)
      : SparseBlockText(arguments, Table<2>(arguments.text("links")),
                        Table<2>(arguments.text("words"))) {}

  void sweep() {
    for (std::size_t role = 0; role < roles_; ++role) refresh_end_factors(role);
    for (Link& link : links_) sample_roles(link);
    for (std::size_t role = 0; role < roles_; ++role) refresh_token_factor(role);
    for (Token& token : tokens_) sample_role(token);
  }

  [[nodiscard]] double log_joint() const {
    const std::array links{static_cast<int>(links_.size())};
    double sum = log_dirichlets(pair_counts_.cells(), links, roles_ * roles_, alpha_) +
                 log_dirichlets(node_counts_.cells(), node_totals_, nodes_, beta_) +
                 log_dirichlets(word_counts_.cells(), word_totals_, vocabulary_, gamma_);
    const double all_ends = 2.0 * links[0] + static_cast<double>(roles_) * node_mass_;
    for (std::size_t role = 0; role < roles_; ++role) {
      sum += word_totals_[role] * std::log(smoothed_ends(role) / all_ends);
    }
    return sum;
  }

 private:
  SparseBlockText(const Arguments& arguments, const Table<2>& links, const Table<2>& words)
      : roles_(arguments.positive("K")),
        nodes_(std::max({links.members[0], links.members[1], words.members[0]})),
        vocabulary_(words.members[1]),
        alpha_(arguments.real("alpha")),
        beta_(arguments.real("beta")),
        gamma_(arguments.real("gamma")),
        node_mass_(static_cast<double>(nodes_) * beta_),
        word_mass_(static_cast<double>(vocabulary_) * gamma_),
        random_(arguments.positive("seed")),
        pair_counts_(roles_, roles_),
        node_counts_(nodes_, roles_),
        word_counts_(vocabulary_, roles_),
        node_totals_(roles_),
        word_totals_(roles_),
        first_end_factor_(roles_),
        second_end_factor_(roles_),
        token_factor_(roles_),
        role_weights_(roles_),
        pair_weights_(roles_ * roles_) {
    for (const auto& [source, target] : links.rows) {
      links_.push_back({source, target, random_.uniform(roles_), random_.uniform(roles_)});
      count(links_.back(), 1);
    }
    for (const auto& [node, word] : words.rows) {
      tokens_.push_back({node, word, random_.uniform(roles_)});
      count(tokens_.back(), 1);
    }
  }

  void sample_roles(Link& link) {
    count_and_refresh(link, -1);
    const std::span<const int> source = node_counts_[link.source];
    const std::span<const int> target = node_counts_[link.target];
    const double alpha = alpha_;  // A copy, which stores to the weights cannot alias.
    const int self_loop = link.source == link.target ? 1 : 0;
    for (std::size_t k = 0; k < roles_; ++k) {
      role_weights_[k] = (target[k] + beta_) * first_end_factor_[k];
    }
    for (std::size_t k = 0; k < roles_; ++k) {
      const double sending = (source[k] + beta_) * first_end_factor_[k];
      const std::span<const int> pairs = pair_counts_[k];
      const auto row = std::span(pair_weights_).subspan(k * roles_, roles_);
      for (std::size_t j = 0; j < roles_; ++j) {
        row[j] = (pairs[j] + alpha) * sending * role_weights_[j];
      }
      // When the ends share a role, the second sees the counts of the first.
      row[k] =
          (pairs[k] + alpha) * sending * (target[k] + self_loop + beta_) * second_end_factor_[k];
    }
    const int pair = random_.draw(pair_weights_);
    link.sender = pair / static_cast<int>(roles_);
    link.receiver = pair % static_cast<int>(roles_);
    count_and_refresh(link, 1);
  }

  void sample_role(Token& token) {
    count(token, -1);
    refresh_token_factor(token.role);
    const std::span<const int> node = node_counts_[token.node];
    const std::span<const int> word = word_counts_[token.word];
    for (std::size_t k = 0; k < roles_; ++k) {
      role_weights_[k] = (node[k] + beta_) * (word[k] + gamma_) * token_factor_[k];
    }
    token.role = random_.draw(role_weights_);
    count(token, 1);
    refresh_token_factor(token.role);
  }

  void count(const Link& link, int sign) {
    pair_counts_[link.sender][link.receiver] += sign;
    node_counts_[link.source][link.sender] += sign;
    node_counts_[link.target][link.receiver] += sign;
    node_totals_[link.sender] += sign;
    node_totals_[link.receiver] += sign;
  }

  void count(const Token& token, int sign) {
    node_counts_[token.node][token.role] += sign;
    word_counts_[token.word][token.role] += sign;
    node_totals_[token.role] += sign;
    word_totals_[token.role] += sign;
  }

  // Powers are slow, so only those of the two roles that changed are taken again.
  void count_and_refresh(const Link& link, int sign) {
    count(link, sign);
    refresh_end_factors(link.sender);
    refresh_end_factors(link.receiver);
  }

  void refresh_end_factors(std::size_t role) {
    const auto factor = [&](int earlier_ends) {
      return std::pow(1 + 1 / (smoothed_ends(role) + earlier_ends), word_totals_[role]) /
             (node_totals_[role] + earlier_ends + node_mass_);
    };
    first_end_factor_[role] = factor(0);
    second_end_factor_[role] = factor(1);
  }

  void refresh_token_factor(std::size_t role) {
    token_factor_[role] = smoothed_ends(role) /
                          ((node_totals_[role] + node_mass_) * (word_totals_[role] + word_mass_));
  }

  // A role draws a node for each of its words and for each of its ends of links.
  [[nodiscard]] double smoothed_ends(std::size_t role) const {
    return node_totals_[role] - word_totals_[role] + node_mass_;
  }

  std::size_t roles_, nodes_, vocabulary_;
  double alpha_, beta_, gamma_, node_mass_, word_mass_;
  Random random_;
  std::vector<Link> links_;
  std::vector<Token> tokens_;
  Matrix pair_counts_, node_counts_, word_counts_;  // A column for each role.
  std::vector<int> node_totals_, word_totals_;
  // The parts of the weights that depend on the role alone.
  std::vector<double> first_end_factor_, second_end_factor_, token_factor_;
  std::vector<double> role_weights_, pair_weights_;
};

}  // namespace
}  // namespace baseline

int main(int argc, char** argv) { return baseline::run<baseline::SparseBlockText>(argc, argv); }
