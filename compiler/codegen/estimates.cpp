#include "compiler/codegen/estimates.hpp"

namespace gtm {
namespace {

using ir::Value;

void emit_fixed_sums(Emitter& emit, const Expr& formula) {
  const auto is_fixed = [](const Expr& e) { return e.is(Op::Sum) && free_variables(e).empty(); };
  for (const Expr& total : collect(formula, is_fixed)) emit(total);
}

}  // namespace

void emit_estimate(Emitter& emit, const PlannedEstimate& estimate, const ir::Arguments& arguments) {
  const Exprs& indices = estimate.used ? estimate.used->instance : estimate.indices;
  const Expr& formula = estimate.used ? estimate.used->rest : estimate.formula;
  emit_fixed_sums(emit, formula);
  emit.for_each(loops_of(emit.plan().database->model(), indices), [&] {
    const Value cell = emit.position(indices);
    arguments.numbers.store(cell, arguments.numbers.load(cell) + emit.real(formula));
  });
}

Value emit_used_cells(Emitter& emit, const PlannedEstimate& estimate,
                      const ir::Arguments& arguments) {
  const UsedCells& used = estimate.used.value();
  const Exprs values(estimate.indices.begin() + std::ssize(used.instance), estimate.indices.end());
  emit_fixed_sums(emit, estimate.formula);
  const ir::Variable written(emit.builder().integer(0));
  emit.builder().for_range(arguments.begin, arguments.end, [&](Value outer) {
    const Emitter::Frame frame(emit);
    emit.bind(used.outer, outer);
    emit.for_each(used.cells, [&] {
      for (const Value number : {emit.position(used.instance), emit.position(values),
                                 emit.real(estimate.formula) - emit.real(used.rest)}) {
        arguments.numbers.store(*written, number);
        written.add(1);
      }
    });
  });
  return *written;
}

}  // namespace gtm
