#include "compiler/codegen/row_memo.hpp"

#include <algorithm>

namespace gtm {

using ir::Value;
using Frame = Emitter::Frame;

RowMemo::RowMemo(Emitter& emit, const Kernel& kernel, const Workspace& workspace)
    : emit_(emit),
      builder_(emit.builder()),
      kernel_(kernel),
      candidate_(kernel.conditional.unit.candidates[0]),
      memo_(kernel.memo.value()),
      step_(kernel.conditional.steps[memo_.step]),
      scores_(builder_.array(workspace.memo_scores)),
      totals_(builder_.array(workspace.memo_totals)),
      stamps_(builder_.array(workspace.memo_stamps)),
      versions_(builder_.array(workspace.memo_versions)),
      unmoved_(builder_.array(workspace.memo_unmoved)) {
  const Expr group = variable(Role::Element, 0, memo_.key[0].type(), "group");
  emit_.for_each(Exprs{group}, [&] {
    const Value is_same = update_shadows(group) & (unmoved_.load(emit_(group)) > 0);
    builder_.if_then(mentions(memo_.row_score, Op::Param) ? is_same.like(1) : !is_same,
                     [&] { outdate(emit_(group)); });
    unmoved_.store(emit_(group), 1);
  });
}

void RowMemo::outdate(Value group) const {
  versions_.store(group, versions_.load(group) + 1);
  unmoved_.store(group, 0);
}

Value RowMemo::update_shadows(const Expr& group) {
  const Plan& plan = emit_.plan();
  const ir::Variable is_same(builder_.constant(Scalar::Bool, 1));
  std::set<int> compared;
  for (const Expr& read : reads_of(memo_.row_score)) {
    const auto axis = std::ranges::find(read.operands(), memo_.key[0]) - read.operands().begin();
    if (!compared.insert(read.id()).second) continue;
    Exprs keys = plan.joint.tallies[read.id()].indices;
    Exprs others = keys;
    others.erase(others.begin() + axis);
    keys[axis] = group;
    emit_.for_each(loops_of(plan.database->model(), others), [&] {
      for (const Expr& count : read_cell(plan.joint.tallies, read.id(), keys)) {
        const Expr shadow =
            read_cell(plan.joint.tallies, memo_.shadows.at(read.id()), keys)[count.slot()];
        is_same.set(*is_same & equal(emit_(count), emit_(shadow)));
        emit_.store(shadow, emit_(count));
      }
    });
  }
  return *is_same;
}

void RowMemo::for_each_vector(const std::function<void(Value)>& visit) {
  builder_.repeat(builder_.integer(kernel_.chunks()), 1,
                  [&](Value vector) { visit(vector * kernel_.lanes); });
}

void RowMemo::compute(Value entry, Value old) {
  emit_.with(candidate_, old, [&] { emit_.take_back(step_.inner); });
  for_each_vector([&](Value first) {
    const Frame frame(emit_);
    emit_.bind_lanes(candidate_, first, kernel_.lanes);
    scores_.store(entry + first, emit_.real(memo_.row_score));
  });
  emit_.with(candidate_, old, [&] { emit_.run(step_.inner); });
}

void RowMemo::sum_scores(Value old) {
  for_each_vector([&](Value first) {
    totals_.store(first, builder_.constant(Scalar::F64, 0).broadcast(kernel_.lanes));
  });
  emit_.for_each(step_.scope, [&] {
    Value slot;
    emit_.with(candidate_, old, [&] { slot = emit_.position(memo_.key); });
    const Value entry = slot * (kernel_.chunks() * kernel_.lanes);
    const Value version = versions_.load(emit_(memo_.key[0]));
    builder_.if_then(!equal(stamps_.load(slot), version), [&] {
      compute(entry, old);
      stamps_.store(slot, version);
    });
    for_each_vector([&](Value first) {
      totals_.store(first, scores(first) + scores_.load(entry + first, kernel_.lanes));
    });
  });
}

void RowMemo::move(Value old, Value chosen) {
  emit_.for_each(step_.scope, [&] {
    emit_.with(candidate_, old, [&] { emit_.take_back(step_.inner); });
    emit_.with(candidate_, chosen, [&] { emit_.run(step_.inner); });
    outdate(emit_(memo_.key[0]));
  });
}

}  // namespace gtm
