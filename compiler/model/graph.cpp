#include "compiler/model/graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>
#include <set>

#include "compiler/model/statements.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

/// Which instance of the parent a child reads, next to the child's own rows.
enum class Reach : std::uint8_t { SameRow, EarlierRow, Anywhere };

struct Dependence {
  Reach reach = Reach::Anywhere;
  const Draw* draw = nullptr;
};

/// The vertices are the latents, then the parameters, then the statements that observe.
using Graph = boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS,
                                    boost::no_property, Dependence>;

Reach reach_of(const Expr& mention, const Draw& draw) {
  Exprs rows;
  bool earlier = false;
  for (Expr index : mention.operands()) {
    if (index.type().kind != Kind::Row && index.type().kind != Kind::RowPair) continue;
    for (; index.is(Op::Prev); index = Expr(index[0])) earlier = true;
    if (!contains(draw.values[0].operands(), index)) return Reach::Anywhere;
    rows.push_back(index);
  }
  if (rows.empty()) return Reach::Anywhere;
  return earlier ? Reach::EarlierRow : Reach::SameRow;
}

/// The latents that decide whether, and from what, a statement draws.
Exprs latent_parents(const Draw& draw) {
  Exprs read = concat(draw.keys, {draw.scope.guard, draw.log_base});
  read = concat(read, draw.of == Draw::Of::Count ? draw.values : draw.amounts);
  Exprs parents = latents_in(make(Op::Add, read));
  // A draw's own value is in its amounts and base, and is no parent there.
  const Expr choice = make(Op::Add, concat(draw.keys, {draw.scope.guard}));
  std::erase_if(parents, [&](const Expr& e) {
    return draw.of == Draw::Of::Latent && contains(draw.values, e) && !mentions_any(choice, {e});
  });
  return parents;
}

Graph build_graph(const Model& model, const std::function<bool(Reach)>& keep) {
  const std::size_t first_parameter = model.latents.size();
  const std::size_t first_draw = first_parameter + model.parameters.size();
  Graph graph(first_draw + model.draws.size());
  for (std::size_t i = 0; i < model.draws.size(); ++i) {
    const Draw& draw = model.draws[i];
    const bool is_latent = draw.of == Draw::Of::Latent;
    std::vector<std::size_t> children;
    if (draw.of == Draw::Of::Observation) children.push_back(first_draw + i);
    if (draw.of == Draw::Of::Count) children.push_back(first_parameter + draw.parameter);
    for (const Expr& value : is_latent ? draw.values : Exprs{}) children.push_back(value.id());
    for (const std::size_t child : children) {
      for (const Expr& parent : latent_parents(draw)) {
        const Reach reach = is_latent ? reach_of(parent, draw) : Reach::Anywhere;
        if (keep(reach)) boost::add_edge(parent.id(), child, {reach, &draw}, graph);
      }
      if (draw.parameter >= 0 && draw.of != Draw::Of::Count) {
        boost::add_edge(first_parameter + draw.parameter, child, {Reach::Anywhere, &draw}, graph);
      }
    }
  }
  return graph;
}

bool any_reach(Reach /*reach*/) { return true; }

/// Numbered so that an edge never leads to a higher component.
std::vector<int> components_of(const Graph& graph) {
  std::vector<int> components(boost::num_vertices(graph));
  boost::strong_components(graph, components.data());
  return components;
}

void refuse_cycles(const Model& model, const Graph& graph, Reach reach) {
  const std::vector<int> components = components_of(graph);
  for (const auto& edge : boost::make_iterator_range(boost::edges(graph))) {
    const std::size_t parent = boost::source(edge, graph);
    if (graph[edge].reach != reach || parent >= model.latents.size() ||
        components[parent] != components[boost::target(edge, graph)]) {
      continue;
    }
    fail(graph[edge].draw->span,
         fmt::format("`{}` depends on itself through this statement", model.latents[parent].name),
         "a variable may depend on those declared before it, and on itself at `prev(n)`");
  }
}

}  // namespace

void check_acyclic(const Model& model) {
  // A cycle is harmless when none of its steps leaves the row, and one of them goes back.
  refuse_cycles(model, build_graph(model, any_reach), Reach::Anywhere);
  refuse_cycles(model, build_graph(model, [](Reach r) { return r != Reach::EarlierRow; }),
                Reach::SameRow);
}

std::vector<std::vector<int>> sweep_order(const Model& model) {
  const std::vector<int> components = components_of(build_graph(model, any_reach));
  std::vector<std::vector<int>> blocks = model.blocks;
  std::ranges::stable_sort(blocks, std::greater(),
                           [&](const auto& block) { return components[block[0]]; });
  return blocks;
}

std::vector<std::string> markov_blanket(const Model& model, const std::vector<int>& block) {
  const Graph graph = build_graph(model, any_reach);
  const std::size_t first_parameter = model.latents.size();
  const std::size_t first_draw = first_parameter + model.parameters.size();
  const auto is_parameter = [&](std::size_t v) { return v >= first_parameter && v < first_draw; };

  std::set<std::size_t> blanket;
  const auto add_children = [&](std::size_t vertex, std::set<std::size_t>& into) {
    for (const std::size_t child :
         boost::make_iterator_range(boost::adjacent_vertices(vertex, graph))) {
      into.insert(child);
    }
  };
  const auto add_parents = [&](const std::set<std::size_t>& vertices) {
    for (const std::size_t vertex : vertices) {
      for (const std::size_t parent :
           boost::make_iterator_range(boost::inv_adjacent_vertices(vertex, graph))) {
        blanket.insert(parent);
      }
    }
  };
  for (const int latent : block) add_children(latent, blanket);
  std::set<std::size_t> family = blanket;
  family.insert(block.begin(), block.end());
  add_parents(family);
  // Integrating a parameter out ties together everything that is drawn from it.
  std::set<std::size_t> tied;
  for (const std::size_t vertex : blanket) {
    if (!is_parameter(vertex)) continue;
    tied.insert(vertex);
    add_children(vertex, tied);
  }
  blanket.insert(tied.begin(), tied.end());
  add_parents(tied);

  std::vector<std::string> names;
  for (const std::size_t vertex : blanket) {
    if (vertex < first_parameter) names.push_back(model.latents[vertex].name);
    if (vertex < first_draw) continue;
    const std::string& observed = model.draws[vertex - first_draw].target;
    if (std::ranges::find(names, observed) == names.end()) names.push_back(observed);
  }
  return names;
}

}  // namespace gtm
