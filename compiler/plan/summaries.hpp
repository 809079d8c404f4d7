// Summaries of rows. A node with a thousand links is weighed by how many go to each block, and
// those few numbers change only when a neighbour moves. So they are kept, as one more tally, and
// the loop over the rows becomes a loop over its cells.
#pragma once

#include "compiler/derive/condition.hpp"
#include "compiler/plan/options.hpp"

namespace gtm {

class Summaries {
 public:
  /// Adds to `joint` a tally and a contribution for each loop that gains from one.
  Summaries(const Database& database, const PlanOptions& options, Joint& joint);

  /// Reads the summaries in place of the rows.
  [[nodiscard]] Conditional applied_to(Conditional conditional) const;

 private:
  const Tallies& tallies_;
  /// By what their contribution adds.
  std::map<Exprs, int> known_;
};

}  // namespace gtm
