#include "compiler/model/mobility.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>
#include <set>

#include "compiler/model/evaluate.hpp"
#include "compiler/model/statements.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

/// The most combinations of values that are tried for one statement.
constexpr double max_combinations = 2e6;

/// A counted variable cannot leave a member that unsmoothed draws hold, unless another counted one
/// is there too. So there must be one to spare, or the chain would stay where it starts.
void check_can_move(const Draw& draw, const Database& database) {
  const Model& model = database.model();
  const Expr& latent = draw.values[0];
  if (model.is_open(latent.type()) || database.extent(latent.type()) < 2 ||
      database.instances(model.latents[latent.id()]) == 0) {
    return;
  }
  Evaluator evaluate(database);
  std::int64_t counted_rows = 0;
  bool moves = false;
  for (const Draw* count : counts_into(model, draw.parameter)) {
    evaluate.for_each(data_part(count->scope), [&] { ++counted_rows; });
    moves = moves || !is_data_only(count->values[0]);
  }
  std::set<std::int32_t> held(database.given(latent.id()).begin(),
                              database.given(latent.id()).end());
  held.erase(-1);
  if (!moves || counted_rows > std::max<std::int64_t>(std::ssize(held), 1)) return;
  fail(draw.span,
       fmt::format("`{}` counts only {}, so with no smoothing the sampler would be stuck",
                   model.parameters[draw.parameter].name, counted(counted_rows, "draw")),
       "smooth this draw with a positive number");
}

/// Whether changing one value at a time leads between all the values for which `allowed` holds.
bool is_connected(Evaluator& evaluate, const Exprs& values, const Expr& allowed) {
  boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS> cells;
  // The first cell that was met on each line: along one value, at a position of the others.
  std::map<std::pair<std::size_t, std::int64_t>, std::size_t> lines;
  evaluate.for_each({values, allowed}, [&] {
    const std::size_t cell = boost::add_vertex(cells);
    for (std::size_t along = 0; along < values.size(); ++along) {
      Exprs others = values;
      std::erase(others, values[along]);
      const auto [first, is_new] = lines.try_emplace({along, evaluate.position(others)}, cell);
      if (!is_new) boost::add_edge(cell, first->second, cells);
    }
  });
  std::vector<int> pieces(boost::num_vertices(cells));
  return boost::connected_components(cells, pieces.data()) <= 1;
}

bool are_drawn_together(const Model& model, const Exprs& latents) {
  return std::ranges::any_of(model.blocks, [&](const std::vector<int>& block) {
    return std::ranges::all_of(latents, [&](const Expr& latent) {
      return std::ranges::count(block, latent.id()) > 0 &&
             sorted(latent.operands()) == sorted(latents[0].operands());
    });
  });
}

void check_connected(const Draw& draw, const Database& database) {
  Exprs latents;
  Exprs values;
  replace(draw.possible, [&](const Expr& e) -> std::optional<Expr> {
    if (!e.is(Op::Latent)) return std::nullopt;
    if (!contains(latents, e)) latents.push_back(e);
    return e;
  });
  if (latents.size() < 2 || are_drawn_together(database.model(), latents) ||
      std::ranges::any_of(latents, [&](const Expr& latent) {
        return database.model().is_open(latent.type()) ||
               std::ranges::count(database.given(latent.id()), -1) == 0;
      })) {
    return;
  }
  double combinations = 1;
  std::vector<std::string> names;
  for (const Expr& latent : latents) {
    values.push_back(variable(Role::Candidate, static_cast<int>(values.size()), latent.type(), {}));
    combinations *= static_cast<double>(database.extent(latent.type()));
    if (std::ranges::count(names, latent.name()) == 0) names.push_back(latent.name());
  }
  const Expr allowed = substitute(draw.possible, pair_up(latents, values));
  const Scope cases = mentions(allowed, Role::Loop) ? data_part(draw.scope) : Scope();
  Evaluator evaluate(database);
  double tried = 0;
  evaluate.for_each(cases, [&] {
    tried += combinations;
    if (tried > max_combinations || is_connected(evaluate, values, allowed)) {
      return;
    }
    fail(draw.span,
         fmt::format("with these data, the zeros in this draw cut the values of `{}` into pieces "
                     "that the sampler could not move between",
                     fmt::join(names, "` and `")),
         "add a small positive number to every cell");
  });
}

}  // namespace

void check_mobility(const Database& database) {
  for (const Draw& draw : database.model().draws) {
    if (draw.unsmoothed && draw.of == Draw::Of::Latent) check_can_move(draw, database);
    check_connected(draw, database);
  }
}

}  // namespace gtm
