// Scopes as loops, and steps in either direction.
#include <algorithm>
#include <utility>

#include "compiler/codegen/draw.hpp"
#include "compiler/codegen/emitter.hpp"
#include "compiler/derive/simplify.hpp"

namespace gtm {

using ir::Value;

void Emitter::when(const Expr& condition, const Body& body) {
  builder_.if_then((*this)(condition).to(Scalar::Bool), [&] {
    const Frame frame(*this);
    body();
  });
}

/// Most cells of a large tally are empty, so a loop over those in use skips a vector at a time.
bool Emitter::for_each_used(const Loop& loop, const Body& body) {
  const Exprs reads = reads_of(loop.condition);
  if (reads.size() != 1 || loop.condition != simplify(!is_empty(reads))) return false;
  const Expr& count = reads[0];
  const TallyLayout& layout = plan_.layout.tallies[count.id()];
  const int axis = vector_axis_of(count.operands(), loop.variable);
  const auto enter = [&](Value member, Value value) {
    const Frame frame(*this);
    bind(loop.variable, member);
    if (value.raw != nullptr) bind(count, value);
    body();
  };
  if (layout.listing && axis == layout.listing->member_axis) {
    listed_row(count.id(), count.operands()).for_each(enter);
    return true;
  }
  const auto copy = std::ranges::find(layout.copies, axis, &Arrangement::vector_axis);
  if (axis < 0 || copy == layout.copies.end() || lanes() != nullptr) return false;
  for_each_true(
      builder_, layout.extents[axis], copy->lanes,
      [&](Value first) {
        const Frame frame(*this);
        bind_lanes(loop.variable, first, copy->lanes);
        return (*this)(loop.condition);
      },
      [&](Value member) { enter(member, {}); });
  return true;
}

void Emitter::enter_loops(std::span<const Loop> loops, const Body& body, int unroll) {
  if (loops.empty()) return body();
  const Loop& loop = loops.front();
  const auto enter_inner = [&] { enter_loops(loops.subspan(1), body, unroll); };
  const auto enter = [&](Value value) {
    with(loop.variable, value, [&] { when(loop.condition, enter_inner); });
  };
  // One load is negligible beside a loop this long, and every slow nest of loops has one.
  constexpr double min_polled_iterations = 1024;
  if (plan_.ranges.get_max_iterations(loop) >= min_polled_iterations) {
    builder_.return_if(builder_.load_flag(interrupt_flag_), builder_.integer(0));
  }
  if (loop.index == nullptr) {
    if (for_each_used(loop, enter_inner)) return;
    return builder_.repeat(builder_.integer(plan_.ranges.extent(loop.variable.type())), unroll,
                           enter);
  }
  const ir::Array starts = codes("index.starts", loop.index->starts);
  const ir::Array entries = codes("index.entries", loop.index->entries);
  const Value key = position(loop.keys);
  builder_.for_range(starts.load(key), starts.load(key + 1), [&](Value place) {
    const Frame frame(*this);
    frames_.front().places[loop.variable] = {loop.index, place};
    enter(entries.load(place));
  });
}

void Emitter::for_each_touched(const Expr& touched, Value begin, Value end,
                               const std::function<void(Value)>& visit) {
  const TallyLayout& layout = plan_.layout.tallies[touched.id()];
  builder_.for_range(begin, end, [&](Value place) {
    const Frame frame(*this);
    for (std::size_t axis = 0; axis < layout.touched.size(); ++axis) {
      bind(touched[axis], builder_.array(layout.touched[axis]).load(place));
    }
    visit(place);
  });
}

void Emitter::for_each(const Scope& scope, const Body& body, int unroll) {
  const Frame frame(*this);
  Exprs conditions = conjuncts(scope.guard);
  const auto found = std::ranges::find(conditions, Op::Touched, &Expr::op);
  if (found == conditions.end()) {
    const Nest nest = nest_loops(scope, *plan_.database);
    return when(nest.condition, [&] { enter_loops(nest.loops, body, unroll); });
  }
  const Expr touched = std::exchange(*found, boolean(true));
  const TallyLayout& layout = plan_.layout.tallies[touched.id()];
  const Value count = builder_.array(layout.touched_count).load(0);
  for_each_touched(touched, count.like(0), count, [&](Value place) {
    builder_.if_then(
        equal(layout.ranks ? builder_.array(*layout.ranks).load(place) : count.like(0), 0), [&] {
          const Frame first_of_group(*this);
          when(conjunction(conditions), body);
        });
  });
}

void Emitter::walk(const Steps& steps, bool backwards, bool in_loop,
                   const std::function<void(const Increment&)>& before) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[backwards ? steps.size() - 1 - i : i];
    const std::optional<Increment>& increment = step.increment;
    if (backwards && increment && increment->fills_group) {
      empty_group(*increment);
      continue;
    }
    Exprs branches = conjuncts(step.scope.guard);
    Exprs switches;
    if (increment && !before) {
      std::ranges::copy_if(branches, std::back_inserter(switches), is_unpredictable);
      std::erase_if(branches, is_unpredictable);
    }
    const bool loops = in_loop || !step.scope.variables.empty();
    for_each({step.scope.variables, conjunction(branches)}, [&] {
      walk(step.inner, backwards, loops, before);
      if (!increment) return;
      if (before) before(*increment);
      update(*increment, backwards, (*this)(conjunction(switches)).to(Scalar::Bool),
             !loops && !before);
    });
  }
}

void Emitter::run(const Steps& steps, const std::function<void(const Increment&)>& before) {
  walk(before ? steps : fused(steps), false, false, before);
}

void Emitter::take_back(const Steps& steps) { walk(fused(steps), true, false, nullptr); }

}  // namespace gtm
