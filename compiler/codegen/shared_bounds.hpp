// What an overlapped kernel caches from the limits of shared counts, and its test of a proposal.
#pragma once

#include "compiler/codegen/members.hpp"

namespace gtm {

class SharedBounds {
 public:
  using Value = ir::Value;

  SharedBounds(Emitter& emit, const Kernel& kernel);

  /// Follows the kernel's steps, with the candidates bound: they have just run, or been taken back.
  void follow(bool taken_back);
  /// Fills whichever caches are out of date; at first, all.
  void refresh();
  /// Whether the proposal that the candidates are bound to is accepted. `catch_up` is called before
  /// any count is read, and must leave those exact.
  Value accepts(Value uniform, const Emitter::Body& catch_up);

  /// The cached factor of a side, for the vector of members from `first` on. It is 0 throughout
  /// when the caches leave out something that only the dense kernel knows.
  [[nodiscard]] Value of_side(std::size_t place, Value first) const;
  /// The vectors of the first side, up to the last that has a positive bound.
  [[nodiscard]] Value live_vectors() const { return *live_vectors_; }
  [[nodiscard]] bool has_coupling() const { return overlap_.cached_coupling.has_value(); }
  /// Between one member of the side `fixed` and a vector of the other's; 0 on the diagonal.
  [[nodiscard]] Value coupling(std::size_t fixed, Value member, Value first) const;
  [[nodiscard]] const SmoothedCount* sparse_first() const {
    return overlap_.sparse_first ? &*overlap_.sparse_first : nullptr;
  }
  /// The first side's cached factor times the coupling, summed over the first members.
  [[nodiscard]] Value coupled(Value first) const { return coupled_.load(first, proposal_.lanes); }

 private:
  struct Cache {
    Members members;
    ir::Array bounds;
    /// The logs of the bounds before they were scaled, and of the least that the factors can be.
    ir::Array logs;
    ir::Array low_logs;
    ir::Array least_chances;
  };

  [[nodiscard]] std::int64_t room(std::size_t place) const { return sides_[place].members.room(); }
  void fill_sides();
  Value take_logs(std::size_t place);
  void fill_coupling();
  void store_coupling(Value first, Value second);
  void patch_coupling();
  Value surely_accepted(Value uniform);

  Emitter& emit_;
  ir::Builder& builder_;
  const Kernel& kernel_;
  const Overlap& overlap_;
  const Product& proposal_;
  std::vector<Cache> sides_;
  std::array<ir::Array, 2> couplings_;
  ir::Array diagonal_coupling_;
  ir::Array coupled_;
  ir::Variable sides_are_stale_;
  ir::Variable all_is_stale_;
  ir::Variable needs_dense_;
  ir::Variable live_vectors_;
  std::vector<ir::Variable> sizes_;
};

}  // namespace gtm
