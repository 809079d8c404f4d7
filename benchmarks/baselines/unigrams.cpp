// The mixture of unigrams, as one would write it by hand: K table look-ups for each distinct word
// of a document.

#include <array>
#include <cstddef>
#include <vector>

#include "harness.hpp"
#include "marginals.hpp"
#include "topic_words.hpp"

namespace baseline {
namespace {

struct Document {
  Bag words;
  int topic = 0;
};

class Unigrams {
 public:
  explicit Unigrams(const Arguments& arguments)
      : Unigrams(arguments, Table<2>(arguments.text("tokens"))) {}

  void sweep() {
    for (Document& document : documents_) sample_topic(document);
  }

  [[nodiscard]] double log_joint() const {
    const std::array documents{static_cast<int>(documents_.size())};
    return log_dirichlets(topic_sizes_, documents, topics_, alpha_) + topic_words_.log_marginal();
  }

 private:
  Unigrams(const Arguments& arguments, const Table<2>& tokens)
      : topics_(arguments.positive("K")),
        alpha_(arguments.real("alpha")),
        log_size_(alpha_, tokens.members[0]),
        random_(arguments.positive("seed")),
        documents_(tokens.members[0]),
        topic_words_(topics_, tokens, arguments.real("eta")),
        topic_sizes_(topics_),
        weights_(topics_) {
    for (const auto& [document, word] : tokens.rows) documents_[document].words.insert(word);
    for (Document& document : documents_) {
      document.topic = random_.uniform(topics_);
      count(document, 1);
    }
  }

  void sample_topic(Document& document) {
    count(document, -1);
    topic_words_.find_log_likelihoods(document.words, weights_);
    for (std::size_t k = 0; k < topics_; ++k) weights_[k] += log_size_.increase(topic_sizes_[k], 1);
    document.topic = random_.draw_from_logs(weights_);
    count(document, 1);
  }

  void count(const Document& document, int sign) {
    topic_words_.count(document.words, document.topic, sign);
    topic_sizes_[document.topic] += sign;
  }

  std::size_t topics_;
  double alpha_;
  LogRising log_size_;
  Random random_;
  std::vector<Document> documents_;
  TopicWords topic_words_;
  std::vector<int> topic_sizes_;
  std::vector<double> weights_;
};

}  // namespace
}  // namespace baseline

int main(int argc, char** argv) { return baseline::run<baseline::Unigrams>(argc, argv); }
