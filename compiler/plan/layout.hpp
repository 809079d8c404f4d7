// Where everything that changes lives, within one block of memory for each chain.
#pragma once

#include "compiler/plan/kernel.hpp"
#include "compiler/plan/process_memory.hpp"

namespace gtm {

struct Buffer {
  std::string name;
  Scalar element = Scalar::I32;
  std::int64_t count = 0;
  std::int64_t offset = 0;
  /// The offset is into the memory that each shard has of its own.
  bool is_local = false;
};

/// One arrangement of a tally's cells. An unordered pair takes two axes, and both orders are kept.
struct Arrangement {
  /// The axis along which kernels load vectors, which is innermost and padded; or -1.
  int vector_axis = -1;
  int lanes = 1;
  std::vector<std::int64_t> strides;
  std::vector<Buffer> fields;
};

struct TallyLayout {
  std::vector<std::int64_t> extents;
  /// A tally that is read along several axes is kept once for each.
  std::vector<Arrangement> copies;
  /// For scratch: a mark on each touched cell, the keys of those cells, and how many there are.
  Buffer marks;
  std::vector<Buffer> touched;
  Buffer touched_count;
  /// In place of the marks, where cells are seldom met twice: `touched` then lists every row, and
  /// this holds the number of earlier rows in the same cell.
  std::optional<Buffer> ranks;
  /// In place of the copies, for a tally that is kept as lists.
  std::shared_ptr<const Listing> listing;
  Buffer entries;
  Buffer lengths;
};

/// A kernel's working memory: a value for each candidate.
struct Workspace {
  Buffer weights;
  Buffer violations;
  /// A cached coupling: by first member, and by second.
  std::array<Buffer, 2> couplings;
  Buffer memo_scores;
  Buffer memo_totals;
  Buffer memo_stamps;
  Buffer memo_versions;
  Buffer memo_unmoved;
};

struct Layout {
  std::vector<TallyLayout> tallies;
  std::vector<Buffer> latents;
  std::vector<Buffer> params;
  std::vector<Workspace> workspaces;
  /// The shared tallies come first, up to here.
  std::int64_t tally_bytes = 0;
  /// Each shard's local memory follows the shared.
  std::int64_t shared_bytes = 0;
  std::int64_t local_bytes = 0;
  int shards = 1;

  [[nodiscard]] std::int64_t bytes() const { return shared_bytes + shards * local_bytes; }
};

constexpr int buffer_alignment = 64;

/// Throws UserError, with the size, when a tally could not fit in memory.
Layout lay_out(const std::vector<Kernel*>& kernels, const Planning& planning);

}  // namespace gtm
