// Tables that hold links, and the pairs of nodes that a link is ranked among.
#pragma once

#include "compiler/model/database.hpp"
#include "runtime/predict/merge.hpp"
#include "runtime/sample/random.hpp"

namespace gtm {

/// A table of links has two columns of one plate, and besides them at most a bool that says
/// whether the pair is linked. If it is observed through `has`, the plates may differ.
struct LinkTable {
  int table = 0;
  int source = 0;
  int target = 0;
  int linked = -1;
  /// The plates of the source and the target.
  std::array<int, 2> plates{};
  /// A row stands for its pair in either order.
  bool is_undirected = false;

  /// Whether a pair has two different nodes and, if `is_undirected`, the lower one first.
  [[nodiscard]] bool is_canonical_pair(std::int32_t source_node, std::int32_t target_node) const {
    return is_undirected ? source_node < target_node
                         : source_node != target_node || plates[0] != plates[1];
  }
  [[nodiscard]] std::int64_t nodes(const Dataset& data, int end) const {
    return std::ssize(data.labels[plates.at(end)]);
  }
};

using NodePair = std::pair<std::int32_t, std::int32_t>;

std::optional<LinkTable> as_links(const Model& model, int table);

/// The pair in a row, if the row says that it is linked.
std::optional<NodePair> link_in(const LinkTable& links, const Rows& rows, std::int64_t row);

/// All ordered pairs of nodes, or `limit` of them drawn at random.
std::vector<NodePair> pairs_to_rank(const LinkTable& links, const Dataset& data, std::int64_t limit,
                                    Random& random);

/// Those that the model could give a link: no zero rules them out, and no lookup fails for them.
std::vector<NodePair> possible_pairs(const Model& model, const LinkTable& links,
                                     const Dataset& fitted, std::vector<NodePair> pairs);

/// Adds a row for each pair, as a link.
void append_links(const LinkTable& links, const std::vector<NodePair>& pairs, Rows& rows);

/// The fitted data with a new row for each pair.
Merged merge_links(const LinkTable& links, const Dataset& fitted,
                   const std::vector<NodePair>& pairs);

}  // namespace gtm
