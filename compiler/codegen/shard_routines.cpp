#include "compiler/codegen/shard_routines.hpp"

namespace gtm {
namespace {

using ir::Value;

void for_each_auxiliary_cell(Emitter& emit, const Sharding& sharding,
                             const std::function<void(const Auxiliary&, Value slot)>& visit) {
  const Plan& plan = emit.plan();
  std::int64_t first = 0;
  for (const Auxiliary& auxiliary : sharding.auxiliaries) {
    const Exprs& indices = plan.joint.tallies[auxiliary.tally].indices;
    emit.for_each(loops_of(plan.database->model(), indices),
                  [&] { visit(auxiliary, emit.position(indices) + first); });
    first += auxiliary.cells;
  }
}

}  // namespace

void emit_share_count(Emitter& emit, const Sharding& sharding, const ir::Arguments& arguments) {
  for (const int share : sharding.shares) {
    for (const Arrangement& copy : emit.plan().layout.tallies[share].copies) {
      for (const Buffer& field : copy.fields) emit.builder().zero(field);
    }
  }
  const Unit& unit = sharding.kernel.conditional.unit;
  emit.expect_vector_reads({});
  emit.builder().for_range(arguments.begin, arguments.end, [&](Value place) {
    const Emitter::Frame frame(emit);
    emit.bind_instance(unit.latents[0].operands(), place, sharding.kernel.order.get());
    for (std::size_t i = 0; i < unit.latents.size(); ++i) {
      emit.bind(unit.candidates[i], emit(unit.latents[i]));
    }
    emit.run(sharding.counting);
  });
}

void emit_handover(Emitter& emit, const Sharding& sharding, const ir::Arguments& arguments) {
  const auto when = [&](Handover step, const Emitter::Body& body) {
    emit.builder().if_then(equal(arguments.begin, static_cast<int>(step)), [&] {
      const Emitter::Frame frame(emit);
      body();
    });
  };
  const Tallies& tallies = emit.plan().joint.tallies;
  when(Handover::Withdraw, [&] { emit.take_back(sharding.returning); });
  when(Handover::GiveShapes, [&] {
    for_each_auxiliary_cell(emit, sharding, [&](const Auxiliary& auxiliary, Value slot) {
      arguments.numbers.store(slot, emit.real(auxiliary.shape));
    });
  });
  when(Handover::TakeDraws, [&] {
    for_each_auxiliary_cell(emit, sharding, [&](const Auxiliary& auxiliary, Value slot) {
      emit.store(read_cell(tallies, auxiliary.tally, tallies[auxiliary.tally].indices)[0],
                 arguments.numbers.load(slot));
    });
  });
  when(Handover::Return, [&] { emit.run(sharding.returning); });
}

}  // namespace gtm
