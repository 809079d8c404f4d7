// Reads one statistic from a chain's memory, however the plan lays it out.
#pragma once

#include "compiler/model/evaluate.hpp"
#include "runtime/sample/chain.hpp"

namespace gtm {

/// `read` is a Stat node, whose keys `evaluate` can work out.
double read_tally(const Chain& chain, Evaluator& evaluate, const Expr& read);

}  // namespace gtm
