#include "compiler/codegen/uniforms.hpp"

#include <bit>

namespace gtm::ir {
namespace {

constexpr std::uint64_t step = 0x9E3779B97F4A7C15;

Value word(const Value& beside, std::uint64_t bits) {
  return beside.builder->integer(std::bit_cast<std::int64_t>(bits));
}

Value hashed(Value bits) {
  const auto shifted = [&](int by) { return combine(Binary::UnsignedShr, bits, word(bits, by)); };
  bits = (bits ^ shifted(30)) * word(bits, 0xBF58476D1CE4E5B9);
  bits = (bits ^ shifted(27)) * word(bits, 0x94D049BB133111EB);
  bits = bits ^ shifted(31);
  // The top bits become the fraction of a double in [1, 2).
  return (shifted(12) | word(bits, std::bit_cast<std::uint64_t>(1.0))).bits_as(Scalar::F64) - 1;
}

}  // namespace

void fill_uniforms(const Array& numbers, Value seed, Value count, int lanes) {
  const Variable state(numbers.builder->lane_numbers(lanes) * word(seed, step) + seed);
  numbers.builder->for_range(0, (count + (lanes - 1)) / lanes, [&](Value vector) {
    numbers.store(vector * lanes, hashed(*state));
    state.add(word(seed, step * lanes));
  });
}

Value second_uniform(Value uniform) {
  const Value scaled = uniform * 0x1p24;
  return scaled - scaled.to(Scalar::I32);
}

Value next_uniform(Value uniform) {
  return hashed(uniform.bits_as(Scalar::I64) + word(uniform, step));
}

}  // namespace gtm::ir
