#include "compiler/codegen/limits.hpp"

#include <algorithm>

namespace gtm {
namespace {

using ir::Value;

/// Wide limits cause rejections, and narrow ones are soon passed. The sum of the two costs is flat
/// about this. Small counts, where a step matters, get no slack at all.
std::pair<Value, Value> limits_about(Value count, Range range, int slack) {
  const Value distance = (sqrt(max(count, 0).to(Scalar::F32)) * 0.25).to(Scalar::I32) + slack;
  return {count - min(distance, count - range.low),
          count + min(distance, count.like(range.high) - count)};
}

}  // namespace

void centre_limits(Emitter& emit, const Limited& limited, int slack) {
  ir::Builder& builder = emit.builder();
  const std::vector<TallyLayout>& layouts = emit.plan().layout.tallies;
  for (std::size_t copy = 0; copy < layouts[limited.tally].copies.size(); ++copy) {
    const Arrangement& counts = layouts[limited.tally].copies[copy];
    for (int field = 0; field < std::ssize(counts.fields); ++field) {
      if (counts.fields[field].element != Scalar::I32) continue;
      const auto array = [&](int id) {
        return builder.array(layouts[id].copies[copy].fields[field]);
      };
      builder.repeat(
          builder.integer(counts.fields[field].count / counts.lanes), 1, [&](Value vector) {
            const Value first = vector * counts.lanes;
            const auto [low, high] = limits_about(array(limited.tally).load(first, counts.lanes),
                                                  emit.plan().ranges.of_field(limited.tally, field),
                                                  slack + limited.margin);
            array(limited.low).store(first, low);
            array(limited.high).store(first, high);
          });
    }
  }
}

void centre_limits(Emitter& emit, const Limited& limited, const Exprs& keys, int slack) {
  const Tallies& tallies = emit.plan().joint.tallies;
  for (const Expr& count : read_cell(tallies, limited.tally, keys)) {
    if (!has_limits(count, emit.plan().ranges)) continue;
    const auto [low, high] =
        limits_about(emit(count), emit.plan().ranges.of(count), slack + limited.margin);
    emit.store(read_cell(tallies, limited.low, keys)[count.slot()], low);
    emit.store(read_cell(tallies, limited.high, keys)[count.slot()], high);
  }
}

Value passes_limit(Emitter& emit, const Limited& limited, const Increment& increment,
                   bool subtracted) {
  Value passes = emit.builder().constant(Scalar::Bool, 0);
  for (std::size_t field = 0; field < increment.amounts.size(); ++field) {
    const auto cell = [&](int tally) {
      return read_cell(emit.plan().joint.tallies, tally, increment.keys)[field];
    };
    const auto read = [&](int tally) { return emit(cell(tally)); };
    if (!has_limits(cell(limited.tally), emit.plan().ranges)) continue;
    const auto reach = [&, range = emit.plan().ranges.of(cell(limited.tally))](int margin) {
      const Value count = read(limited.tally);
      return margin == 0  ? count
             : margin < 0 ? max(count, range.low - margin) + margin
                          : min(count, range.high - margin) + margin;
    };
    const Range amount = emit.plan().ranges.of(increment.amounts[field]);
    if (subtracted ? amount.high > 0 : amount.low < 0) {
      passes = passes | (reach(-limited.margin) < read(limited.low));
    }
    if (subtracted ? amount.low < 0 : amount.high > 0) {
      passes = passes | (reach(limited.margin) > read(limited.high));
    }
  }
  return passes;
}

}  // namespace gtm
