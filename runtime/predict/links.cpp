#include "runtime/predict/links.hpp"

#include <algorithm>

#include "compiler/model/statements.hpp"
#include "compiler/model/table_uses.hpp"
#include "compiler/model/validate.hpp"
#include "runtime/predict/admission.hpp"

namespace gtm {

std::optional<LinkTable> as_links(const Model& model, int table) {
  std::vector<int> nodes;
  std::vector<int> flags;
  const std::vector<Column>& columns = model.tables[table].columns;
  for (int i = 0; i < std::ssize(columns); ++i) {
    const Type type = columns[i].type;
    if (!type.is_finite() || (type != bool_type && model.plates[type.of].is_fixed())) {
      return std::nullopt;
    }
    (type == bool_type ? flags : nodes).push_back(i);
  }
  if (nodes.size() != 2 || flags.size() > 1) return std::nullopt;
  const std::array plates = {columns[nodes[0]].type.of, columns[nodes[1]].type.of};
  if (plates[0] != plates[1] && !is_observed_through_has(model, table)) return std::nullopt;
  return LinkTable{table,    nodes[0],
                   nodes[1], flags.empty() ? -1 : flags[0],
                   plates,   is_undirected(model, table)};
}

std::optional<NodePair> link_in(const LinkTable& links, const Rows& rows, std::int64_t row) {
  if (links.linked >= 0 && rows.columns[links.linked].codes[row] == 0) return std::nullopt;
  return NodePair(rows.columns[links.source].codes[row], rows.columns[links.target].codes[row]);
}

std::vector<NodePair> pairs_to_rank(const LinkTable& links, const Dataset& data, std::int64_t limit,
                                    Random& random) {
  const std::int64_t targets = links.nodes(data, 1);
  const std::int64_t all = links.nodes(data, 0) * targets;
  std::vector<NodePair> pairs;
  for (std::int64_t i = 0; i < std::min(all, limit); ++i) {
    const std::int64_t pair = all <= limit ? i : random.below(all);
    pairs.emplace_back(pair / targets, pair % targets);
  }
  return pairs;
}

std::vector<NodePair> possible_pairs(const Model& model, const LinkTable& links,
                                     const Dataset& fitted, std::vector<NodePair> pairs) {
  const Type type{Kind::Row, links.table};
  const auto reads_rows = [&](const auto& each) { return loops_over(each.scope, type); };
  if (std::ranges::none_of(model.requirements, reads_rows) &&
      std::ranges::none_of(model.draws, has_zeros)) {
    return pairs;
  }
  const std::int64_t first = fitted.tables[links.table].count;
  const Database database(model, merge_links(links, fitted, pairs).data, {{type, first}});
  const std::vector<bool> fails = failing_rows(database, links.table);
  Admission admission(model, fitted, fitted, links.table);
  std::vector<NodePair> possible;
  for (std::int64_t row = first; row < std::ssize(fails); ++row) {
    if (fails[row] || admission.supports_itself(database.data().tables[links.table], row)) continue;
    possible.push_back(pairs[row - first]);
  }
  return possible;
}

void append_links(const LinkTable& links, const std::vector<NodePair>& pairs, Rows& rows) {
  for (const auto& [source, target] : pairs) {
    rows.columns[links.source].codes.push_back(source);
    rows.columns[links.target].codes.push_back(target);
    if (links.linked >= 0) rows.columns[links.linked].codes.push_back(1);
    rows.lines.append(0);
    ++rows.count;
  }
}

Merged merge_links(const LinkTable& links, const Dataset& fitted,
                   const std::vector<NodePair>& pairs) {
  const std::vector<std::int64_t> zeros(fitted.tables.size());
  Merged merged{
      fitted, {{{Kind::Row, links.table}, fitted.tables[links.table].count}}, zeros, zeros, {}};
  append_links(links, pairs, merged.data.tables[links.table]);
  return merged;
}

}  // namespace gtm
