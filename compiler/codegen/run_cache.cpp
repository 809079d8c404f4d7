#include "compiler/codegen/run_cache.hpp"

#include <bit>

#include "compiler/codegen/uniforms.hpp"

namespace gtm {

using ir::Value;

RunCache::RunCache(Emitter& emit, const Kernel& kernel)
    : emit_(emit),
      builder_(emit.builder()),
      sparse_(kernel.sparse.value()),
      candidate_(kernel.conditional.unit.candidates[0]),
      lanes_(kernel.lanes),
      members_(emit, candidate_, lanes_),
      block_(std::max<std::int64_t>(
          static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(members_.room())) / lanes_,
          lanes_)),
      factors_(builder_.stack_array(sparse_.precision, block_ * lanes_)),
      block_sums_(builder_.stack_array(Scalar::F64, lanes_)),
      total_(builder_.constant(Scalar::F64, 0)),
      run_(builder_.integer(-1)) {
  builder_.for_range(0, builder_.integer(block_), [&](Value vector) {
    factors_.store(vector * lanes_, builder_.constant(sparse_.precision, 0).broadcast(lanes_));
  });
  block_sums_.store(0, (*total_).broadcast(lanes_));
}

void RunCache::follow() {
  const Value member = emit_(candidate_);
  const Value factor = emit_.product(sparse_.cached, sparse_.precision);
  // Sums are doubles, in which adding and subtracting floats leaves next to no residue.
  const Value change = factor.to(Scalar::F64) - factors_.load(member);
  factors_.store(member, factor);
  total_.add(change);
  block_sums_.store(member / block_, block_sums_.load(member / block_) + change);
}

void RunCache::enter_run() {
  const Value run = emit_.position(sparse_.run_keys);
  builder_.if_rare(!equal(run, *run_), [&] {
    run_.set(run);
    total_.set(0);
    builder_.for_range(0, builder_.integer(round_up(members_.room(), block_) / block_),
                       [&](Value block) { fill(block); });
  });
}

ir::Drawn RunCache::draw(Value uniform) {
  const auto sum = [&](std::int64_t vectors, const std::function<Value(Value)>& weight) {
    return running_sums(builder_.stack_array(sparse_.precision, vectors * lanes_),
                        builder_.integer(vectors), lanes_, ir::max_unrolled_vectors, weight);
  };
  const ir::Drawn block = ir::draw(
      sum(1, [&](Value) { return max(block_sums_.load(0, lanes_).to(sparse_.precision), 0); }),
      uniform);
  const Value first = block.place * block_;
  const ir::Drawn member =
      ir::draw(sum(block_ / lanes_,
                   [&](Value vector) { return factors_.load(vector * lanes_ + first, lanes_); }),
               second_uniform(uniform));
  return {first + member.place, member.found};
}

void RunCache::fill(Value block) {
  const ir::Variable sums(builder_.constant(Scalar::F64, 0).broadcast(lanes_));
  const Value begin = block * (block_ / lanes_);
  builder_.for_range(
      begin, min(begin + block_ / lanes_, members_.room() / lanes_), [&](Value vector) {
        const Emitter::Frame frame(emit_);
        emit_.bind_lanes(candidate_, vector * lanes_, lanes_);
        const Value factors =
            members_.padded(vector * lanes_, emit_.product(sparse_.cached, sparse_.precision));
        factors_.store(vector * lanes_, factors);
        sums.add(factors);
      });
  const Value sum = across_lanes(ir::Binary::Add, *sums).lane(builder_.integer(0));
  block_sums_.store(block, sum);
  total_.add(sum);
}

}  // namespace gtm
