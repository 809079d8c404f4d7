// Uniform numbers in [0, 1), by the SplitMix64 hash.
#pragma once

#include "compiler/codegen/ir.hpp"

namespace gtm::ir {

/// Writes whole vectors, until there are `count` or more. The width changes no value.
void fill_uniforms(const Array& numbers, Value seed, Value count, int lanes);

/// A draw uses the top 24 bits of a uniform, so the rest make another.
Value second_uniform(Value uniform);
/// A whole new uniform, from the bits of one.
Value next_uniform(Value uniform);

}  // namespace gtm::ir
