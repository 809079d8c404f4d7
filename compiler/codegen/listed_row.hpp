// One row of a tally that is kept as lists. See Listing for the form.
#pragma once

#include "compiler/codegen/ir.hpp"

namespace gtm {

class ListedRow {
 public:
  using Value = ir::Value;

  ListedRow(ir::Builder& builder, const TallyLayout& layout, Value row);

  [[nodiscard]] Value vectors() const { return (length_ + (lanes_ - 1)) / lanes_; }
  [[nodiscard]] Value load(Value place, int lanes = 1) const {
    return entries_.load(start_ + place, lanes);
  }
  [[nodiscard]] Value member_of(Value entry) const { return (entry >> bits_).to(Scalar::I32); }
  [[nodiscard]] Value count_of(Value entry) const;
  /// How many of a vector of entries come before a member's.
  [[nodiscard]] Value before(Value entries, Value member) const;
  /// Where a member's entry is, or would go.
  [[nodiscard]] Value find(Value member) const;
  [[nodiscard]] Value count_at(Value place, Value member) const;
  /// The counts of successive members.
  [[nodiscard]] Value counts_from(Value first, int lanes) const;
  void for_each(const std::function<void(Value member, Value count)>& visit) const;
  void prefetch() const;

  void add_at(Value place, Value member);
  /// The same, for an entry that is there.
  void raise_at(Value place) const { entries_.store(start_ + place, load(place) + 1); }
  /// Gives whether the entry is gone, and those after it have moved up.
  Value remove_at(Value place);

 private:
  [[nodiscard]] Value entry_of(Value member) const { return member.to(entries_.element) << bits_; }
  void set_length(Value length);

  ir::Builder& builder_;
  int lanes_;
  int bits_;
  ir::Array entries_;
  ir::Array lengths_;
  Value row_;
  Value start_;
  Value length_;
};

}  // namespace gtm
