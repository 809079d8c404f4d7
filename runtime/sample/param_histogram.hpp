#pragma once

#include "runtime/sample/chain.hpp"

namespace gtm {

/// One of a plan's ParamTerms, reduced to the distinct inputs that it has in a chain's state.
class ParamHistogram {
 public:
  ParamHistogram(Chain& chain, int term_index);

  /// The part of the term that reads one element, at the chain's current params.
  double compute_log_density(std::int64_t element);

 private:
  struct RowRange {
    std::int64_t begin;
    std::int64_t end;
  };

  /// The element with these coordinates on the term's axes, and 0 on the others.
  [[nodiscard]] std::int64_t get_key(const auto& get_coordinate) const;

  const ParamTerm& term_;
  Chain::Routine sum_rows_;
  std::vector<double> rows_;
  std::map<std::int64_t, std::vector<RowRange>> groups_by_key_;
};

}  // namespace gtm
