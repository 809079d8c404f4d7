// The words of each topic, for models that move a whole text between topics at once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "harness.hpp"
#include "marginals.hpp"

namespace baseline {

struct WordCount {
  int word;
  int count;
};

struct Bag {
  // Makes an empty entry for a word that has none.
  int place_of(int word) {
    const auto place = std::ranges::find(entries, word, &WordCount::word) - entries.begin();
    if (place == std::ssize(entries)) entries.push_back({word, 0});
    return static_cast<int>(place);
  }

  void add(int place, int count) {
    entries[place].count += count;
    length += count;
  }

  void insert(int word) { add(place_of(word), 1); }

  std::vector<WordCount> entries;
  int length = 0;
};

class TopicWords {
 public:
  // The tokens' second column is the word.
  TopicWords(std::size_t topics, const Table<2>& tokens, double concentration)
      : vocabulary_(tokens.members[1]),
        concentration_(concentration),
        mass_(static_cast<double>(vocabulary_) * concentration),
        log_word_(concentration, tokens.rows.size()),
        log_length_(mass_, tokens.rows.size()),
        counts_(vocabulary_, topics),
        lengths_(topics) {}

  void count(int word, int topic, int added) {
    counts_[word][topic] += added;
    lengths_[topic] += added;
  }

  void count(const Bag& bag, int topic, int sign) {
    for (const auto [word, count] : bag.entries) counts_[word][topic] += sign * count;
    lengths_[topic] += sign * bag.length;
  }

  [[nodiscard]] double likelihood(int word, int topic) const {
    return (counts_[word][topic] + concentration_) / (lengths_[topic] + mass_);
  }

  void find_log_likelihoods(const Bag& bag, std::span<double> by_topic) const {
    for (std::size_t k = 0; k < by_topic.size(); ++k) {
      by_topic[k] = -log_length_.increase(lengths_[k], bag.length);
    }
    for (const auto [word, count] : bag.entries) {
      if (count == 0) continue;
      const std::span<const int> counts = counts_[word];
      for (std::size_t k = 0; k < by_topic.size(); ++k) {
        by_topic[k] += log_word_.increase(counts[k], count);
      }
    }
  }

  [[nodiscard]] double log_marginal() const {
    return log_dirichlets(counts_.cells(), lengths_, vocabulary_, concentration_);
  }

 private:
  std::size_t vocabulary_;
  double concentration_, mass_;
  LogRising log_word_, log_length_;
  Matrix counts_;  // A column for each topic.
  std::vector<int> lengths_;
};

}  // namespace baseline
