#include "compiler/codegen/visit.hpp"

namespace gtm {
namespace {

using ir::Value;

/// How many variables ahead a sweep asks for memory, if it takes them in order.
constexpr int lookahead = 4;
/// Sums by candidate are kept on the stack.
constexpr int max_hoisted = 4096;

/// What a kernel reads at the variable's own row.
Exprs row_reads(const Kernel& kernel) {
  const Exprs& latents = kernel.conditional.unit.latents;
  return collect(make(Op::Add, concat(latents, {kernel.vector_reads()[0].expr})),
                 [&](const Expr& e) {
                   return (!kernel.order || e.is(Op::Column)) && reads_row(e) &&
                          e.operands() == latents[0].operands() && !e.operands().empty();
                 });
}

}  // namespace

void visit_units(Emitter& emit, const Kernel& kernel, const ir::Arguments& arguments,
                 const Visitor& visitor) {
  const Conditional& conditional = kernel.conditional;
  // Sums over a sampled list hold for the whole sweep.
  const auto is_fixed_sum = [&](const Expr& e) {
    if (!e.is(Op::Sum) || !is_data_only(e)) return false;
    const Exprs read = free_variables(e);
    return read.empty() ||
           (read.size() == 1 && read[0].is_variable(Role::Candidate) && e.type() == real_type &&
            emit.plan().ranges.extent(read[0].type()) <= max_hoisted);
  };
  for (const Expr& total : collect(kernel.vector_reads()[0].expr, is_fixed_sum)) emit.hoist(total);

  const Value count = arguments.end - arguments.begin;
  const Value stretch = (count + (overlapped_streams - 1)) / overlapped_streams;
  const ir::Variable next_slot(count.like(0));
  const ir::Variable turn(count.like(0));
  const auto at_place = [&](Value place, const Emitter::Body& body) {
    const Emitter::Frame frame(emit);
    emit.bind_instance(conditional.unit.latents[0].operands(), place, kernel.order.get());
    body();
  };
  emit.builder().for_range(0, count, [&](Value i) {
    const Value slot = kernel.overlap ? *next_slot : i;
    const Value place = arguments.begin + slot;
    if (kernel.overlap) {
      next_slot.add(stretch);
      emit.builder().if_rare(!(*next_slot < count), [&] {
        turn.add(1);
        next_slot.set(*turn);
        // The processor cannot follow so many streams, so the next batch is fetched in order.
        at_place(min(arguments.end + i, kernel.units - 1), [&] {
          for (const Expr& read : row_reads(kernel)) emit.prefetch(read);
        });
      });
    }
    if (visitor.prefetch) {
      at_place(min(place + (kernel.overlap ? 2 : lookahead), kernel.units - 1), visitor.prefetch);
    }
    at_place(place,
             [&] { emit.for_each({{}, !conditional.is_given}, [&] { visitor.visit(slot); }); });
  });
}

}  // namespace gtm
