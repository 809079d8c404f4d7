// Interval arithmetic on expressions: formulas for the least and the most that a formula can be.
#pragma once

#include "compiler/plan/ranges.hpp"

namespace gtm {

/// For a condition: where it must hold, and where it may.
struct Interval {
  Expr low;
  Expr high;
};

/// Gives the interval of each part whose value is not known exactly, such as a count.
using Unknowns = std::function<std::optional<Interval>(const Expr&)>;

/// Nothing when an unknown passes through a function that is not monotonic.
std::optional<Interval> interval_of(const Expr& expr, const Unknowns& unknowns,
                                    const Ranges& ranges);

}  // namespace gtm
