#include "compiler/codegen/listed_row.hpp"

namespace gtm {

using ir::Value;

ListedRow::ListedRow(ir::Builder& builder, const TallyLayout& layout, Value row)
    : builder_(builder),
      lanes_(layout.listing->lanes),
      bits_(layout.listing->count_bits),
      entries_(builder.array(layout.entries)),
      lengths_(builder.array(layout.lengths)),
      row_(row),
      start_(builder.constant_array("list.starts", Scalar::I32, layout.listing->starts.data())
                 .load(row)
                 .to(Scalar::I64)),
      length_(lengths_.load(row)) {}

Value ListedRow::count_of(Value entry) const {
  return (entry & ((std::int64_t{1} << bits_) - 1)).to(Scalar::I32);
}

Value ListedRow::before(Value entries, Value member) const {
  return count_lanes(entry_of(member + 1) <= entries);
}

Value ListedRow::find(Value member) const {
  const ir::Variable place(builder_.integer(0, Scalar::I32));
  builder_.for_range(0, vectors(), [&](Value vector) {
    place.add(before(load(vector * lanes_, lanes_), member));
  });
  return *place;
}

Value ListedRow::count_at(Value place, Value member) const {
  const Value entry = load(place);
  return select(equal(member_of(entry), member), count_of(entry), 0);
}

Value ListedRow::counts_from(Value first, int lanes) const {
  const Value members = count_from(first, lanes);
  const ir::Variable counts(builder_.integer(0, Scalar::I32).broadcast(lanes));
  const ir::Variable place(find(first.to(Scalar::I32) + (lanes - 1)));
  builder_.while_loop(
      [&] { return load(*place) > entry_of(first); },
      [&] {
        const Value entry = load(*place);
        counts.set(select(equal(members, member_of(entry)), count_of(entry), *counts));
        place.add(1);
      });
  return *counts;
}

void ListedRow::for_each(const std::function<void(Value, Value)>& visit) const {
  builder_.for_range(0, length_, [&](Value place) {
    const Value entry = load(length_ - 1 - place);
    visit(member_of(entry), count_of(entry));
  });
}

void ListedRow::prefetch() const {
  constexpr int first_vectors = 2;
  for (int i = 0; i < first_vectors; ++i) entries_.prefetch(start_ + i * lanes_);
  lengths_.prefetch(row_);
}

void ListedRow::set_length(Value length) { lengths_.store(row_, length_ = length); }

void ListedRow::add_at(Value place, Value member) {
  const Value is_new = equal(count_at(place, member), 0);
  builder_.if_then(
      is_new,
      [&] {
        const Value last = length_ / lanes_;
        builder_.for_range(0, last + 1 - place / lanes_, [&](Value back) {
          const Value first = (last - back.to(Scalar::I32)) * lanes_;
          const Value places = count_from(first, lanes_);
          const Value moved = select(places > place, load(first - 1, lanes_), load(first, lanes_));
          entries_.store(start_ + first, select(equal(places, place), entry_of(member) + 1, moved));
        });
      },
      [&] { raise_at(place); });
  set_length(length_ + is_new);
}

Value ListedRow::remove_at(Value place) {
  const Value is_gone = equal(count_of(load(place)), 1);
  builder_.if_then(
      is_gone,
      [&] {
        builder_.for_range(place / lanes_, vectors(), [&](Value vector) {
          const Value first = vector.to(Scalar::I32) * lanes_;
          const Value places = count_from(first, lanes_);
          const Value moved = select(places < place, load(first, lanes_), load(first + 1, lanes_));
          entries_.store(start_ + first, select(places < length_ - 1, moved, 0));
        });
      },
      [&] { entries_.store(start_ + place, load(place) - 1); });
  set_length(length_ - is_gone);
  return is_gone;
}

}  // namespace gtm
