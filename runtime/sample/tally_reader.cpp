#include "runtime/sample/tally_reader.hpp"

#include <algorithm>

namespace gtm {
namespace {

template <class Entry>
double count_in_row(std::span<const Entry> row, std::int64_t member, int count_bits) {
  const auto found = std::ranges::lower_bound(row, member, std::greater(),
                                              [&](Entry entry) { return entry >> count_bits; });
  if (found == row.end() || *found >> count_bits != member) return 0;
  return static_cast<double>(*found & ((std::int64_t{1} << count_bits) - 1));
}

}  // namespace

double read_tally(const Chain& chain, Evaluator& evaluate, const Expr& read) {
  const TallyLayout& layout = chain.plan().layout.tallies[read.id()];
  if (const auto& listing = layout.listing) {
    const std::int64_t row = evaluate.position(row_keys(*listing, read.operands()));
    const auto member = static_cast<std::int64_t>(evaluate(read[listing->member_axis]));
    const auto count = [&]<class Entry>(std::span<Entry> entries) {
      return count_in_row<Entry>(
          entries.subspan(listing->starts[row], chain.view<std::int32_t>(layout.lengths)[row]),
          member, listing->count_bits);
    };
    return listing->entry == Scalar::I32 ? count(chain.view<std::int32_t>(layout.entries))
                                         : count(chain.view<std::int64_t>(layout.entries));
  }
  const Arrangement& copy = layout.copies[0];
  std::int64_t cell = 0;
  std::size_t axis = 0;
  const auto add = [&](const Expr& key) {
    cell += static_cast<std::int64_t>(evaluate(key)) * copy.strides[axis++];
  };
  for (const Expr& key : read.operands()) {
    if (key.type().kind != Kind::MemberPair) {
      add(key);
      continue;
    }
    add(key[0]);
    add(key[1]);
  }
  return chain.read(copy.fields[read.slot()], cell);
}

}  // namespace gtm
