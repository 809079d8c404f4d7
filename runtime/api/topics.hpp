// A run as topics, documents and words, for the tools that browse topic models.
#pragma once

#include "runtime/api/gtm.hpp"

namespace gtm {

/// Matrices are in row-major order, and their rows sum to 1. Documents without words are left out.
struct Topics {
  std::vector<std::string> words;
  /// The posterior means.
  std::vector<double> words_of_topics;
  /// The posterior means, if each document has a parameter over the topics. Otherwise, the shares
  /// of its words in the last state.
  std::vector<double> topics_of_documents;
  std::vector<double> document_lengths;
  std::vector<double> word_counts;
};

/// `parameter` may be empty if the model has one set of topics.
Topics read_topics(const std::filesystem::path& run, const std::string& parameter);

}  // namespace gtm
