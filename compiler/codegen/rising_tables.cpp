#include "compiler/codegen/rising_tables.hpp"

#include <array>
#include <cmath>

#include "compiler/model/evaluate.hpp"

namespace gtm {

std::span<const double> RisingTables::table(double start, double step, std::int64_t size) {
  std::vector<double>& entries = tables_[{start, step}];
  entries.reserve(max_size);
  // Γ(x + 1) = x Γ(x) fills most entries. A fresh start now and then keeps rounding small.
  constexpr std::int64_t stretch = 16;
  const auto period = static_cast<std::int64_t>(1 / step);
  for (auto i = std::ssize(entries); i < size; ++i) {
    const double gone = step * static_cast<double>(i);
    entries.push_back(i % stretch < period ? compute(Op::LogRising, std::array{start, gone})
                                           : entries[i - period] + std::log(start + (gone - 1)));
  }
  return entries;
}

}  // namespace gtm
