// A bounded heap of the pairs with the highest scores.
#pragma once

#include <algorithm>

#include "runtime/predict/links.hpp"

namespace gtm {

struct ScoredPair {
  NodePair pair;
  double score = 0;
};

class TopPairs {
 public:
  explicit TopPairs(std::int64_t capacity) : capacity_(capacity) {}

  /// The lowest score that is kept, or 0 until the heap is full.
  [[nodiscard]] double get_threshold() const {
    return std::ssize(heap_) < capacity_ || heap_.empty() ? 0 : heap_.front().score;
  }

  void insert_pair(const ScoredPair& entry) {
    heap_.push_back(entry);
    std::ranges::push_heap(heap_, ranks_before);
    if (std::ssize(heap_) <= capacity_) return;
    std::ranges::pop_heap(heap_, ranks_before);
    heap_.pop_back();
  }

  /// By descending score, and then by pair.
  std::vector<ScoredPair> take_sorted() && {
    std::ranges::sort(heap_, ranks_before);
    return std::move(heap_);
  }

 private:
  static bool ranks_before(const ScoredPair& first, const ScoredPair& second) {
    return first.score != second.score ? first.score > second.score : first.pair < second.pair;
  }

  std::int64_t capacity_;
  std::vector<ScoredPair> heap_;
};

}  // namespace gtm
