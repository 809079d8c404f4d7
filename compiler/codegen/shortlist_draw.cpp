#include "compiler/codegen/shortlist_draw.hpp"

namespace gtm {

using ir::Value;

ShortlistDraw::ShortlistDraw(Emitter& emit, const Kernel& kernel)
    : emit_(emit),
      kernel_(kernel),
      members_(emit.builder().stack_array(Scalar::I32, kernel.shortlist.value().longest + 1)),
      sums_(emit.builder().stack_array(Scalar::F64, kernel.shortlist.value().longest + 1)),
      count_(emit.builder().integer(0)),
      total_(emit.builder().constant(Scalar::F64, 0)) {
  emit.for_each(kernel.shortlist.value().scope, [&] {
    total_.add(emit.product(kernel.ratio, kernel.precision()).to(Scalar::F64));
    members_.store(*count_, emit(kernel.conditional.unit.candidates[0]));
    sums_.store(*count_, *total_);
    count_.add(1);
  });
}

void ShortlistDraw::draw(Value uniform, const ir::Variable& chosen) const {
  ir::Builder& builder = emit_.builder();
  builder.if_rare(!(*total_ > 0), nullptr, [&] {
    // The target is below the total, so it falls in a weight that is not 0.
    const Value target = *total_ * uniform;
    const ir::Variable place(builder.integer(0));
    builder.for_range(0, *count_ - 1, [&](Value i) { place.add(sums_.load(i) <= target); });
    chosen.set(members_.load(*place));
  });
}

Value ShortlistDraw::share_of(Value member) const {
  const Emitter::Frame frame(emit_);
  emit_.bind(kernel_.conditional.unit.candidates[0], member);
  return emit_.product(kernel_.ratio, kernel_.precision()).to(Scalar::F64) / *total_;
}

}  // namespace gtm
