#include "compiler/codegen/shared_bounds.hpp"

#include <cmath>

#include "compiler/codegen/limits.hpp"
#include "compiler/codegen/math.hpp"

namespace gtm {

using ir::Value;
using Frame = Emitter::Frame;
using enum Product::Place;

namespace {

/// The bits of one word.
constexpr std::int64_t max_tested = 64;

}  // namespace

SharedBounds::SharedBounds(Emitter& emit, const Kernel& kernel)
    : emit_(emit),
      builder_(emit.builder()),
      kernel_(kernel),
      overlap_(kernel.overlap.value()),
      proposal_(overlap_.proposal),
      sides_are_stale_(builder_.constant(Scalar::Bool, 1)),
      all_is_stale_(builder_.constant(Scalar::Bool, 1)),
      needs_dense_(builder_.constant(Scalar::Bool, 0)),
      live_vectors_(builder_.integer(1)) {
  for (const Side& side : proposal_.sides) {
    const Members members(emit, side.variable, proposal_.lanes);
    sides_.push_back({members, members.new_array(proposal_.precision),
                      members.new_array(Scalar::F64), members.new_array(Scalar::F64),
                      members.new_array(proposal_.precision)});
  }
  for (std::size_t i = 0; i < overlap_.sizes.size(); ++i) sizes_.emplace_back(builder_.integer(0));
  if (!has_coupling()) return;
  const Workspace& workspace = emit.plan().layout.workspaces[kernel.workspace];
  couplings_ = {builder_.array(workspace.couplings[0]), builder_.array(workspace.couplings[1])};
  diagonal_coupling_ = sides_[Second].members.new_array(proposal_.precision);
  coupled_ = sides_[Second].members.new_array(proposal_.precision);
}

Value SharedBounds::of_side(std::size_t place, Value first) const {
  const Value bounds = sides_[place].bounds.load(first, proposal_.lanes);
  return place == Diagonal && has_coupling()
             ? bounds * diagonal_coupling_.load(first, proposal_.lanes)
             : bounds;
}

Value SharedBounds::coupling(std::size_t fixed, Value member, Value first) const {
  return couplings_.at(fixed).load(member.to(Scalar::I64) * room(1 - fixed) + first,
                                   proposal_.lanes);
}

void SharedBounds::follow(bool taken_back) {
  for (const Limited& limited : overlap_.limited) {
    for (const Increment& increment : increments_to(kernel_.conditional.steps, limited.tally)) {
      const Value passes = passes_limit(emit_, limited, increment, taken_back);
      if (!limited.is_table) {
        sides_are_stale_.set(*sides_are_stale_ | passes);
        continue;
      }
      builder_.if_rare(passes & !*all_is_stale_, [&] {
        const Frame frame(emit_);
        centre_limits(emit_, limited, increment.keys, overlap_.slack);
        if (has_coupling()) patch_coupling();
      });
    }
  }
  for (std::size_t i = 0; i < sizes_.size(); ++i) {
    all_is_stale_.set(*all_is_stale_ | !equal(emit_(overlap_.sizes[i]), *sizes_[i]));
  }
}

void SharedBounds::refresh() {
  const auto centre = [&](bool tables) {
    for (const Limited& limited : overlap_.limited) {
      if (limited.is_table == tables) centre_limits(emit_, limited, overlap_.slack);
    }
  };
  builder_.if_rare(*sides_are_stale_ | *all_is_stale_, [&] {
    const Frame frame(emit_);
    centre(false);
    builder_.if_then(*all_is_stale_, [&] {
      const Frame inner(emit_);
      centre(true);
      for (std::size_t i = 0; i < sizes_.size(); ++i) sizes_[i].set(emit_(overlap_.sizes[i]));
      if (has_coupling()) fill_coupling();
    });
    fill_sides();
    sides_are_stale_.set(0);
    all_is_stale_.set(0);
  });
}

/// Gives the highest.
Value SharedBounds::take_logs(std::size_t place) {
  const Cache& side = sides_[place];
  const CachedSide& cached = overlap_.cached[place];
  const ir::Variable highest(builder_.constant(Scalar::F64, -infinity).broadcast(proposal_.lanes));
  side.members.for_each(
      [&](Value first) {
        const Value logs =
            side.members.padded(first, emit_.real(cached.log_bounds.high), -infinity);
        side.logs.store(first, logs);
        side.low_logs.store(first, emit_.real(cached.log_bounds.low).broadcast(logs.lanes));
        highest.set(max(logs, *highest));
        const Value is_unknown = emit_(cached.may_need_dense).to(Scalar::Bool) | !(logs < infinity);
        needs_dense_.set(*needs_dense_ | any(side.members.padded(first, is_unknown)));
      },
      0);
  return across_lanes(ir::Binary::Max, *highest);
}

void SharedBounds::fill_sides() {
  const int lanes = proposal_.lanes;
  needs_dense_.set(0);
  std::vector<Value> scales;
  scales.reserve(sides_.size());
  for (std::size_t place = 0; place < sides_.size(); ++place) scales.push_back(take_logs(place));
  if (proposal_.has_diagonal()) {
    scales[Second] = max(scales[Second], scales[Diagonal] - scales[First]);
    scales[Diagonal] = scales[First] + scales[Second];
  }
  for (std::size_t place = 0; place < sides_.size(); ++place) {
    const Cache& side = sides_[place];
    // A bound may always be raised, and then no product of them underflows.
    const Value floor = scales[place] + std::log(least_bound) * (place == Diagonal ? 2 : 1);
    side.members.for_each(
        [&](Value first) {
          const Value high = side.logs.load(first, lanes);
          const Value raised = select(high > -infinity, max(high, floor), high);
          const auto exp = [&](Value x) { return ir::exp(x.to(proposal_.precision)); };
          if (place == First) {
            live_vectors_.set(select(any(high > -infinity), first / lanes + 1, *live_vectors_));
          }
          side.logs.store(first, raised);
          side.bounds.store(first, select(!*needs_dense_, exp(raised - scales[place]), 0));
          side.least_chances.store(first, exp(side.low_logs.load(first, lanes) - raised));
        },
        0);
  }
  if (sparse_first() == nullptr) return;
  const Members& seconds = sides_[Second].members;
  const Value zeros = builder_.constant(proposal_.precision, 0).broadcast(lanes);
  seconds.for_each([&](Value first) { coupled_.store(first, zeros); }, 0);
  builder_.for_range(0, builder_.integer(sides_[First].members.count()), [&](Value member) {
    seconds.for_each(
        [&](Value first) {
          coupled_.store(first, multiply_add(coupling(First, member, first),
                                             sides_[First].bounds.load(member), coupled(first)));
        },
        0);
  });
}

/// With the first candidate bound to one member, and the second to one or to a vector.
void SharedBounds::store_coupling(Value first, Value second) {
  const Exprs& candidates = kernel_.conditional.unit.candidates;
  const Value numbers = emit_(candidates[1]);
  Value value = emit_.product(overlap_.cached_coupling.value()[0], proposal_.precision)
                    .broadcast(numbers.lanes);
  if (proposal_.has_diagonal()) {
    value = select(equal(numbers, emit_(candidates[0])), value.like(0), value);
  }
  if (numbers.lanes > 1) value = sides_[Second].members.padded(second, value);
  couplings_[First].store(first.to(Scalar::I64) * room(Second) + second, value);
  builder_.repeat(builder_.integer(numbers.lanes), numbers.lanes, [&](Value lane) {
    couplings_[Second].store((lane + second) * room(First) + first, value.lane(lane));
  });
}

void SharedBounds::fill_coupling() {
  builder_.for_range(0, builder_.integer(sides_[First].members.count()), [&](Value member) {
    const Frame frame(emit_);
    emit_.bind(proposal_.sides[First].variable, member.to(Scalar::I32));
    sides_[Second].members.for_each([&](Value first) { store_coupling(member, first); }, 0);
  });
  sides_[Second].members.for_each(
      [&](Value first) {
        diagonal_coupling_.store(
            first, emit_.product(overlap_.cached_coupling.value()[1], proposal_.precision)
                       .broadcast(proposal_.lanes));
      },
      0);
}

/// At the pair that the candidates are bound to, in either order.
void SharedBounds::patch_coupling() {
  const Exprs& candidates = kernel_.conditional.unit.candidates;
  const std::array pair = {emit_(candidates[0]), emit_(candidates[1])};
  for (int turn = 0; turn < (overlap_.is_mirrored ? 2 : 1); ++turn) {
    const Value first = pair.at(turn);
    const Value second = pair.at(1 - turn);
    const Frame frame(emit_);
    emit_.bind(candidates[0], first);
    emit_.bind(candidates[1], second);
    store_coupling(first, second);
    diagonal_coupling_.store(
        second, emit_.product(overlap_.cached_coupling.value()[1], proposal_.precision));
    if (sparse_first() == nullptr) continue;
    const ir::RunningSums column = sides_[First].members.sum(proposal_.precision, [&](Value at) {
      return coupling(Second, second, at) * sides_[First].bounds.load(at, proposal_.lanes);
    });
    coupled_.store(second, column.total.lane(builder_.integer(0)));
  }
}

/// Tests every member from the limits alone, which need not wait for the draw.
Value SharedBounds::surely_accepted(Value uniform) {
  const Cache& side = sides_[First];
  const Value member = emit_(proposal_.sides[First].variable).to(Scalar::I64);
  const Ratio& least = overlap_.least_chance;
  const ir::Variable bits(builder_.integer(0));
  side.members.for_each([&](Value first) {
    const Value is_sure =
        emit_.product({least.below}, proposal_.precision) * uniform.to(proposal_.precision) <
        emit_.product({least.above}, proposal_.precision) *
            side.least_chances.load(first, proposal_.lanes);
    bits.set(*bits | (lane_bits(is_sure).to(Scalar::I64) << first));
  });
  return ((*bits >> member) & 1).to(Scalar::Bool);
}

Value SharedBounds::accepts(Value uniform, const Emitter::Body& catch_up) {
  const Frame frame(emit_);
  // Which of the two it is cannot be predicted, so both are computed.
  const auto apart_or_together = [&](const std::function<Value(int, std::span<const int>)>& value) {
    constexpr std::array<int, 3> places = {First, Second, Diagonal};
    const Value apart = value(0, std::span(places).first(kernel_.extents.size()));
    if (!proposal_.has_diagonal()) return apart;
    const Exprs& candidates = kernel_.conditional.unit.candidates;
    return select(emit_(equal(candidates[0], candidates[1])), value(1, std::span(places).last(1)),
                  apart);
  };
  const auto product = [&](const std::array<Ratio, 2>& ratios) {
    return apart_or_together([&](int on_diagonal, std::span<const int> /*places*/) {
      return emit_.product(ratios.at(on_diagonal), Scalar::F64);
    });
  };
  const auto member = [&](int place) { return emit_(proposal_.sides[place].variable); };
  const auto is_sure = [&] {
    const Value least = apart_or_together([&](int /*on_diagonal*/, std::span<const int> places) {
      Value chance = sides_[places[0]].least_chances.load(member(places[0]));
      for (const int place : places.subspan(1)) {
        chance = chance * sides_[place].least_chances.load(member(place));
      }
      return chance;
    });
    if (proposal_.has_two()) {
      return uniform * product(overlap_.shared_bounds) < least * product(overlap_.shared);
    }
    return uniform.to(least.type) * emit_.product({overlap_.least_chance.below}, least.type) <
           least * emit_.product({overlap_.least_chance.above}, least.type);
  };
  const bool tests_all =
      !proposal_.has_two() && !overlap_.least_chance.empty() && room(First) <= max_tested;
  const ir::Variable is_accepted(tests_all ? surely_accepted(uniform) : is_sure());
  builder_.if_rare(!*is_accepted, [&] {
    const Frame inner(emit_);
    const Value bound = product(overlap_.shared_bounds);
    catch_up();
    const Value logs = apart_or_together([&](int /*on_diagonal*/, std::span<const int> places) {
      Value total = builder_.constant(Scalar::F64, 0);
      for (const int place : places) {
        total = total + (emit_.real(overlap_.cached[place].log_weight) -
                         sides_[place].logs.load(member(place)));
      }
      return total;
    });
    is_accepted.set(uniform * bound < product(overlap_.shared) * ir::exp(logs));
  });
  return *is_accepted;
}

}  // namespace gtm
