#include "compiler/plan/fixed_counts.hpp"

#include <algorithm>

#include "compiler/derive/simplify.hpp"
#include "compiler/model/relation.hpp"
#include "compiler/model/statements.hpp"
#include "compiler/model/table_uses.hpp"

namespace gtm {
namespace {

/// Where rows repeat, a count is quicker to read than to make, until the table is this large.
constexpr double max_kept_cells = 1 << 24;

/// The `has` of a draw from the table, if every such draw has one.
std::optional<Expr> shared_support(const Model& model, int table) {
  std::optional<Expr> support;
  for (const Draw& draw : model.draws) {
    if (draw.parameter != table || draw.of == Draw::Of::Count) continue;
    if (!draw.possible.is(Op::Has)) return std::nullopt;
    support = draw.possible;
  }
  return support;
}

/// The term of a cell is linear in the draws that it holds, so one draw's share is its term alone.
Steps as_own_terms(const Model& model, int table, const Joint& joint, bool rows_repeat) {
  const int id = joint.parameters[table].per_value;
  Steps steps;
  for (const Step& leaf : leaves_of(joint.contributions, id)) {
    Increment drawn = leaf.increment.value();
    if (!drawn.amounts[0].is_false()) continue;
    const Expr rows = rows_counted(model, table, drawn.keys);
    drawn.amounts[0] = rows_repeat ? select(less(1, rows), rows, 1) : 1;
    const Tally& cells = joint.tallies[id];
    const Expr term = at_cell(cells, cells.term, drawn.keys, drawn.amounts);
    if (auto step = simplify(Step{leaf.scope, Increment{id, {}, {term}}, {}})) {
      steps.push_back(*step);
    }
  }
  return steps;
}

}  // namespace

void drop_fixed_counts(const Database& database, const PlanOptions& options, Joint& joint) {
  const Model& model = database.model();
  for (int table = 0; table < std::ssize(joint.parameters); ++table) {
    const std::optional<Expr> support = shared_support(model, table);
    if (!model.parameters[table].is_count_table() || !support) continue;
    const int id = joint.parameters[table].per_value;
    const auto adds_to_cells = [&](const Step& step) { return !leaves_of({step}, id).empty(); };
    const bool counts_rows =
        loops_over(counts_into(model, table)[0]->scope, {Kind::Row, support->id()});
    const bool rows_repeat = counts_rows && std::ssize(database.relation(*support).positions()) <
                                                database.data().tables[support->id()].count;
    const double cells = options.assumptions.cells(database, support->operands());
    if (!options.forced.drop_counts.value_or(!rows_repeat || cells > max_kept_cells) ||
        std::ranges::any_of(joint.pairs, adds_to_cells, &FoldedPairs::by_group)) {
      continue;
    }

    const Steps own_terms = as_own_terms(model, table, joint, rows_repeat);
    std::erase_if(joint.contributions, adds_to_cells);
    std::ranges::copy(own_terms, std::back_inserter(joint.contributions));
    Expr impossible = 0;
    for (const Step& rows : leaves_of(joint.constraints, id)) {
      impossible = impossible + sum(rows.scope, 1);
    }
    Tally& tally = joint.tallies[id];
    tally = {.use = Tally::Use::Base,
             .name = tally.name,
             .fields = {{"log_base", real_type}},
             .violation = less(0, impossible),
             .observed = tally.observed};
    tally.term = tally.field(0);
  }
}

}  // namespace gtm
