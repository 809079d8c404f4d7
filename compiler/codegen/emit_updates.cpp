// Writes to tallies.
#include <algorithm>

#include "compiler/codegen/emitter.hpp"

namespace gtm {

using ir::Value;

namespace {

/// Both orders of each unordered pair, as keys with one for each axis.
std::vector<Exprs> mirrors_of(const Exprs& keys) {
  std::vector<Exprs> mirrors = {{}};
  for (const Expr& key : keys) {
    const Exprs halves = axis_keys({key}, {});
    std::vector<Exprs> longer;
    for (const Exprs& start : mirrors) {
      longer.push_back(concat(start, halves));
      if (halves.size() == 2 && halves[0] != halves[1]) {
        longer.push_back(concat(start, {halves[1], halves[0]}));
      }
    }
    mirrors = longer;
  }
  return mirrors;
}

}  // namespace

void Emitter::store(const Expr& cell, Value value) {
  for (const Arrangement& copy : plan_.layout.tallies[cell.id()].copies) {
    const Buffer& field = copy.fields[cell.slot()];
    for (const Exprs& keys : mirrors_of(cell.operands())) {
      builder_.array(field).store(offset(keys, copy.strides, field.count), value);
    }
  }
  forget(Op::Stat, cell.id());
}

void Emitter::update_row(const Arrangement& copy, std::int64_t extent, const Exprs& keys,
                         const std::vector<Value>& amounts) {
  const Value member = (*this)(keys[copy.vector_axis]).to(Scalar::I32);
  Exprs row_keys = keys;
  row_keys[copy.vector_axis] = 0;
  const Value row = offset(row_keys, copy.strides, copy.fields[0].count);
  const auto update_vector = [&](Value first) {
    const Value is_member = equal(count_from(first, copy.lanes), member);
    for (std::size_t i = 0; i < amounts.size(); ++i) {
      if (amounts[i].raw == nullptr) continue;
      const ir::Array field = builder_.array(copy.fields[i]);
      const Value old = field.load(row + first, copy.lanes);
      field.store(row + first, select(is_member, old + amounts[i], old));
    }
  };
  if (extent > std::int64_t{max_vectors_rewritten} * copy.lanes) {
    return update_vector(member & -copy.lanes);
  }
  for (int first = 0; first < extent; first += copy.lanes) update_vector(member.like(first));
}

void Emitter::update(const Increment& increment, bool subtract, Value holds, bool is_single_row) {
  const TallyLayout& layout = plan_.layout.tallies[increment.tally];
  if (layout.listing) {
    ListedRow row = listed_row(increment.tally, increment.keys);
    const Value member = (*this)(increment.keys[layout.listing->member_axis]);
    subtract ? void(row.remove_at(row.find(member))) : row.add_at(row.find(member), member);
    return forget(Op::Stat, increment.tally);
  }
  std::vector<Value> amounts(increment.amounts.size());
  for (std::size_t i = 0; i < amounts.size(); ++i) {
    if (increment.amounts[i].is_false()) continue;
    const Value amount =
        select(holds, (*this)(increment.amounts[i]).to(layout.copies[0].fields[i].element), 0);
    amounts[i] = subtract ? amount.like(0) - amount : amount;
  }
  if (!layout.touched.empty()) mark_touched(increment, holds);
  const std::vector<Exprs> mirrors = mirrors_of(increment.keys);
  const bool is_read_soon = is_single_row && (!read_soon_ || read_soon_->contains(increment.tally));
  for (const Arrangement& copy : layout.copies) {
    if (is_read_soon && copy.vector_axis >= 0 && mirrors.size() == 1) {
      update_row(copy, layout.extents[copy.vector_axis], mirrors[0], amounts);
      continue;
    }
    for (std::size_t i = 0; i < amounts.size(); ++i) {
      if (amounts[i].raw == nullptr) continue;
      const ir::Array field = builder_.array(copy.fields[i]);
      const auto at = [&](const Exprs& keys) {
        return offset(keys, copy.strides, copy.fields[i].count);
      };
      const Value updated = field.load(at(mirrors[0])) + amounts[i];
      for (const Exprs& keys : mirrors) field.store(at(keys), updated);
    }
  }
  forget(Op::Stat, increment.tally);
}

void Emitter::mark_touched(const Increment& increment, Value holds) {
  const TallyLayout& layout = plan_.layout.tallies[increment.tally];
  const Arrangement& copy = layout.copies[0];
  const ir::Array count = builder_.array(layout.touched_count);
  const Value cell = offset(increment.keys, copy.strides, copy.fields[0].count);
  // The keys are written every time, and kept when they count: there is no branch to mispredict.
  const Value next = count.load(0);
  for (std::size_t i = 0; i < increment.keys.size(); ++i) {
    builder_.array(layout.touched[i]).store(next, (*this)(increment.keys[i]));
  }
  if (layout.ranks) {
    builder_.array(*layout.ranks).store(next, builder_.array(copy.fields[0]).load(cell));
    return count.store(0, next + holds);
  }
  const ir::Array marks = builder_.array(layout.marks);
  const Value mark = marks.load(cell);
  count.store(0, next + (mark | holds) - mark);
  marks.store(cell, mark | holds);
}

void Emitter::empty_group(const Increment& increment) {
  const Exprs& indices = plan_.joint.tallies[increment.tally].indices;
  Exprs keys = indices;
  Exprs classes;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    // The group is class variable 0.
    if (indices[i].id() == 0) {
      keys[i] = increment.keys[i];
    } else {
      classes.push_back(indices[i]);
    }
  }
  for_each(classes, [&] {
    store(read_cell(plan_.joint.tallies, increment.tally, keys)[0], builder_.integer(0));
  });
}

void Emitter::clear_scratch(int tally) {
  const TallyLayout& layout = plan_.layout.tallies[tally];
  const Exprs& keys = plan_.joint.tallies[tally].indices;
  const auto clear_cell = [&](Value /*place*/) {
    for (const Expr& field : read_cell(plan_.joint.tallies, tally, keys)) {
      store(field, builder_.integer(0));
    }
    if (layout.ranks) return;
    builder_.array(layout.marks)
        .store(offset(keys, layout.copies[0].strides, layout.marks.count), 0);
  };
  if (keys.empty()) return clear_cell({});
  const ir::Array count = builder_.array(layout.touched_count);
  for_each_touched(named(Op::Touched, tally, bool_type, {}, keys), builder_.integer(0),
                   count.load(0), clear_cell);
  count.store(0, 0);
}

}  // namespace gtm
