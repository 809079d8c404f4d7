// Elementary functions of doubles, a vector at a time, to within a few units in the last place.
// LLVM would otherwise call the C library once for each lane.
#pragma once

#include "compiler/codegen/ir.hpp"

namespace gtm::ir {

Value log(Value x);
Value log_of_positive(Value x);
/// Of two positive numbers, without dividing them.
Value log_of_quotient(Value x, Value y);
/// Of floats too. It gives 0 for NaN.
Value exp(Value x);
/// log Γ(x), for x > 0.
Value log_gamma(Value x);
/// log Γ(x + n) - log Γ(x), without the cancellation that the difference suffers for large x.
Value log_rising(Value x, Value n);
/// log_rising(x, n) - log_rising(x + gap, n), with one log. It holds only where `are_narrow`.
Value log_rising_quotient(Value x, Value n, Value gap);
Value are_narrow(Value x, Value n, Value gap);

}  // namespace gtm::ir
