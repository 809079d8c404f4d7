// The conditionals of models/background.gtm, as one would write them by hand: two weights a token,
// and K table look-ups for each distinct topical word of a post.

#include <cstddef>
#include <span>
#include <vector>

#include "harness.hpp"
#include "marginals.hpp"
#include "topic_words.hpp"

namespace baseline {
namespace {

// The model's Beta prior on the share of topical words.
constexpr double prior_topical = 2;
constexpr double prior_common = 1;

struct Token {
  int place;  // In its post's bag.
  bool topical;
};

struct Post {
  std::vector<Token> tokens;
  Bag topical_words;
  int author = 0;
  int topic = 0;
};

class Background {
 public:
  explicit Background(const Arguments& arguments)
      : Background(arguments, Table<2>(arguments.text("posts")),
                   Table<2>(arguments.text("tokens"))) {}

  void sweep() {
    for (Post& post : posts_) {
      for (Token& token : post.tokens) sample_switch(post, token);
      sample_topic(post);
    }
  }

  [[nodiscard]] double log_joint() const {
    return log_rising(prior_topical, topical_tokens_) + log_rising(prior_common, common_tokens_) -
           log_rising(prior_topical + prior_common, topical_tokens_ + common_tokens_) +
           log_dirichlets(author_topics_.cells(), author_totals_, topics_, alpha_) +
           topic_words_.log_marginal() + common_words_.log_marginal();
  }

 private:
  Background(const Arguments& arguments, const Table<2>& posts, const Table<2>& tokens)
      : topics_(arguments.positive("K")),
        alpha_(arguments.real("alpha")),
        log_size_(alpha_, posts.rows.size()),
        random_(arguments.positive("seed")),
        posts_(posts.members[0]),
        topic_words_(topics_, tokens, arguments.real("beta")),
        common_words_(1, tokens, arguments.real("beta")),
        author_topics_(posts.members[1], topics_),
        author_totals_(posts.members[1]),
        weights_(topics_) {
    for (const auto& [number, author] : posts.rows) {
      Post& post = posts_[number];
      post.author = author;
      post.topic = random_.uniform(topics_);
      count(post, 1);
      ++author_totals_[author];
    }
    for (const auto& [number, word] : tokens.rows) {
      Post& post = posts_.at(number);
      post.tokens.push_back({post.topical_words.place_of(word), random_.flip(1, 1)});
      count(post, post.tokens.back(), 1);
    }
  }

  void sample_switch(Post& post, Token& token) {
    const int word = post.topical_words.entries[token.place].word;
    count(post, token, -1);
    token.topical =
        random_.flip((topical_tokens_ + prior_topical) * topic_words_.likelihood(word, post.topic),
                     (common_tokens_ + prior_common) * common_words_.likelihood(word, 0));
    count(post, token, 1);
  }

  void sample_topic(Post& post) {
    count(post, -1);
    topic_words_.find_log_likelihoods(post.topical_words, weights_);
    const std::span<const int> sizes = author_topics_[post.author];
    for (std::size_t k = 0; k < topics_; ++k) weights_[k] += log_size_.increase(sizes[k], 1);
    post.topic = random_.draw_from_logs(weights_);
    count(post, 1);
  }

  void count(Post& post, Token token, int sign) {
    const int word = post.topical_words.entries[token.place].word;
    if (token.topical) {
      post.topical_words.add(token.place, sign);
      topic_words_.count(word, post.topic, sign);
      topical_tokens_ += sign;
    } else {
      common_words_.count(word, 0, sign);
      common_tokens_ += sign;
    }
  }

  void count(const Post& post, int sign) {
    topic_words_.count(post.topical_words, post.topic, sign);
    author_topics_[post.author][post.topic] += sign;
  }

  std::size_t topics_;
  double alpha_;
  LogRising log_size_;
  Random random_;
  std::vector<Post> posts_;
  TopicWords topic_words_, common_words_;
  Matrix author_topics_;
  std::vector<int> author_totals_;
  int topical_tokens_ = 0, common_tokens_ = 0;
  std::vector<double> weights_;
};

}  // namespace
}  // namespace baseline

int main(int argc, char** argv) { return baseline::run<baseline::Background>(argc, argv); }
