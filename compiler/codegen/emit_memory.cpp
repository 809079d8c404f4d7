// Reads of data, latents and tallies.
#include <algorithm>

#include "compiler/codegen/emitter.hpp"
#include "compiler/derive/moves.hpp"
#include "compiler/derive/simplify.hpp"
#include "compiler/model/relation.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {

using ir::Value;

namespace {

/// The processor's own prefetcher follows a row that is longer.
constexpr std::int64_t max_lines = 16;

}  // namespace

ir::Array Emitter::codes(const std::string& name, const Codes& values) {
  return builder_.constant_array(name, Scalar::I32, values.empty() ? nullptr : values.data());
}

Value Emitter::gather(const ir::Array& array, Value index) {
  return array.gather(index, lanes() == nullptr ? 1
                                                : static_cast<int>(std::min<std::int64_t>(
                                                      plan_.ranges.extent(lanes()->variable.type()),
                                                      lanes()->count)));
}

Value Emitter::offset(const Exprs& keys, const std::vector<std::int64_t>& strides,
                      std::int64_t cells) {
  Value uniform = builder_.integer(0);
  std::optional<Value> by_lane;
  const Scalar narrow = cells <= INT32_MAX ? Scalar::I32 : Scalar::I64;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Value key = (*this)(keys[i]);
    if (key.lanes == 1) {
      uniform = uniform + key.to(Scalar::I64) * strides[i];
    } else {
      by_lane = by_lane.value_or(builder_.integer(0, narrow)) + key.to(narrow) * strides[i];
    }
  }
  return by_lane ? *by_lane + uniform.to(narrow) : uniform;
}

Value Emitter::position(const Exprs& indices) {
  std::vector<std::int64_t> strides(indices.size());
  std::int64_t cells = 1;
  for (auto i = std::ssize(indices) - 1; i >= 0; --i) {
    strides[i] = cells;
    cells *= plan_.ranges.extent(indices[i].type());
  }
  return offset(indices, strides, cells);
}

std::pair<ir::Array, Value> Emitter::locate(const Expr& expr) {
  const Database& database = *plan_.database;
  const Value at = position(expr.operands());
  switch (expr.op()) {
    case Op::Column: {
      const int table = expr[0].type().of;
      const Cells& cells = database.data().tables[table].columns[expr.id()];
      const std::string name = database.model().tables[table].name + "." + expr.name();
      const Codes* whole = expr.type().is_finite() ? &cells.codes : nullptr;
      if (expr.type() == int_type && plan_.ranges.scalar_of(expr) == Scalar::I32) {
        whole = &database.as_codes(cells.numbers);
      }
      if (whole == nullptr) {
        return {builder_.constant_array(name, Scalar::F64, cells.numbers.data()), at};
      }
      for (const Known& frame : frames_) {
        const auto found = frame.places.find(expr[0]);
        if (found == frame.places.end()) continue;
        const auto [index, place] = found->second;
        return {builder_.constant_array(name, Scalar::I32, database.in_order_of(*index, *whole)),
                place};
      }
      return {codes(name, *whole), at};
    }
    case Op::Lookup: return {codes(expr.name() + ".rows", database.rows_by_key(expr.id())), at};
    case Op::Level:
      return {codes(expr.name() + ".levels", database.levels(expr.type()).of_rows), at};
    case Op::AtLevel:
      return {builder_.constant_array("levels", Scalar::F64,
                                      database.levels(expr[0].type()).values.data()),
              at};
    case Op::Tabulated:
      return {builder_.constant_array(expr.name(), Scalar::F64, database.tabulated(expr).data()),
              at};
    case Op::Given: return {codes(expr.name(), database.given(expr.id())), at};
    case Op::First:
    case Op::Prev: return {codes("prev", database.order(expr.id()).prev), at};
    case Op::Last:
    case Op::Next: return {codes("next", database.order(expr.id()).next), at};
    case Op::Latent: return {builder_.array(plan_.layout.latents[expr.id()]), at};
    case Op::Param: return {builder_.array(plan_.layout.params[expr.id()]), at};
    default: throw InternalError("this node reads no memory");
  }
}

ListedRow Emitter::listed_row(int tally, const Exprs& keys) {
  const TallyLayout& layout = plan_.layout.tallies[tally];
  return {builder_, layout, position(row_keys(*layout.listing, keys))};
}

Value Emitter::read_listed(const Expr& expr) {
  const ListedRow row = listed_row(expr.id(), expr.operands());
  const Value member = (*this)(expr[plan_.layout.tallies[expr.id()].listing->member_axis]);
  return member.lanes == 1 ? row.count_at(row.find(member), member)
                           : row.counts_from(lanes()->first, member.lanes);
}

void Emitter::read_without(const Step& move) {
  frames_.front().left_in.push_back(move);
  forget(Op::Stat, move.increment.value().tally);
}

Value Emitter::read_statistic(const Expr& expr) {
  Expr added = 0;
  for (const Known& frame : frames_) {
    for (const Step& move : frame.left_in) {
      if (move.increment.value().tally != expr.id()) continue;
      added = added + added_at(move, expr.operands())[expr.slot()];
    }
  }
  added = simplify(added);
  const Value stored = read_stored(expr);
  return added.is_false() ? stored : stored - (*this)(added).to(stored.type);
}

Value Emitter::read_stored(const Expr& expr) {
  if (plan_.layout.tallies[expr.id()].listing) return read_listed(expr);
  const std::vector<Arrangement>& copies = plan_.layout.tallies[expr.id()].copies;
  const Lanes* along = lanes();
  const int axis = along != nullptr ? vector_axis_of(expr.operands(), along->variable) : -1;
  const auto copy = std::ranges::find(copies, axis, &Arrangement::vector_axis);
  if (axis < 0 || copy == copies.end()) {
    const Buffer& field = copies[0].fields[expr.slot()];
    return gather(builder_.array(field),
                  offset(axis_keys(expr.operands(), {}), copies[0].strides, field.count));
  }
  Exprs keys = axis_keys(expr.operands(), along->variable);
  keys[axis] = 0;
  const Buffer& field = copy->fields[expr.slot()];
  return builder_.array(field).load(offset(keys, copy->strides, field.count) + along->first,
                                    along->count);
}

Value Emitter::read_has(const Expr& expr) {
  const Relation& relation = plan_.database->relation(expr);
  const std::vector<std::int64_t>& positions = relation.positions();
  if (positions.empty() || expr.operands().empty()) {
    return builder_.constant(Scalar::Bool, positions.empty() ? 0 : 1);
  }
  const int axis = lanes() != nullptr ? vector_axis_of(expr.operands(), lanes()->variable) : -1;
  const std::size_t column = axis >= 0 ? axis : expr.operands().size() - 1;
  if (relation.fits_in_bits(column)) {
    // The lanes of a vector lie in one word.
    const Value member = (axis >= 0 ? lanes()->first : (*this)(expr[column])).to(Scalar::I32);
    const Value row = position(other_operands(expr, column)) * relation.words_in_row(column);
    const Value bits =
        gather(codes(expr.name(), relation.bits(column)), row + (member >> 5)) >> (member & 31);
    const Value one = builder_.integer(1, Scalar::I32);
    return (bits & (axis >= 0 ? one << builder_.lane_numbers(lanes()->count) : one)) > 0;
  }
  const ir::Array sorted = builder_.constant_array(expr.name(), Scalar::I64, positions.data());
  const Value wanted = position(expr.operands()).to(Scalar::I64);
  Value place = builder_.integer(0);
  for (auto left = std::ssize(positions); left > 1; left -= left / 2) {
    place = select(gather(sorted, place + left / 2) <= wanted, place + left / 2, place);
  }
  return equal(gather(sorted, place), wanted);
}

Value Emitter::read(const Expr& expr) {
  if (expr.is(Op::Variable)) throw InternalError("the variable `" + expr.name() + "` is not bound");
  if (expr.is(Op::Stat)) return read_statistic(expr);
  if (expr.is(Op::Has)) return read_has(expr);
  const auto as_typed = [&](Value value) {
    if (expr.type() == bool_type) return value.to(Scalar::Bool);
    return expr.type() == int_type ? value.to(plan_.ranges.scalar_of(expr)) : value;
  };
  Exprs indices = expr.operands();
  // Lanes past the end read other elements: harmless as numbers, but not as indices.
  if ((expr.is(Op::Param) || expr.is(Op::Tabulated)) && lanes() != nullptr && !indices.empty() &&
      vector_axis_of(indices, lanes()->variable) + 1 == std::ssize(indices)) {
    indices.back() = constant(indices.back().type(), 0);
    const auto [array, row] = locate(expr.with(indices));
    return as_typed(array.load(row + lanes()->first, lanes()->count));
  }
  const auto [array, at] = locate(expr);
  const Value value = gather(array, at);
  if (expr.is(Op::First) || expr.is(Op::Last)) return equal(value, at);
  // A lookup fails only where a condition discards it; row 0 is as good as any.
  return expr.is(Op::Lookup) ? max(value, 0) : as_typed(value);
}

void Emitter::store_latent(const Expr& latent, Value value) {
  builder_.array(plan_.layout.latents[latent.id()]).store(position(latent.operands()), value);
  forget(Op::Latent, latent.id());
}

void Emitter::prefetch(const Expr& read) {
  if (!read.is(Op::Stat)) {
    const auto [array, at] = locate(read);
    return array.prefetch(at);
  }
  const TallyLayout& layout = plan_.layout.tallies[read.id()];
  const Exprs keys = axis_keys(read.operands(), {});
  const auto along = std::ranges::find_if(layout.copies, [&](const Arrangement& copy) {
    return copy.vector_axis >= 0 && keys[copy.vector_axis].is(Op::Number);
  });
  const Arrangement& copy = along != layout.copies.end() ? *along : layout.copies[0];
  const Buffer& field = copy.fields[read.slot()];
  const Value first = offset(keys, copy.strides, field.count);
  const std::int64_t line = buffer_alignment / bytes_of(field.element);
  const std::int64_t cells = along != layout.copies.end() ? layout.extents[copy.vector_axis] : 1;
  for (std::int64_t i = 0; i < std::min(cells, max_lines * line); i += line) {
    builder_.array(field).prefetch(first + i);
  }
}

}  // namespace gtm
