#include "runtime/posterior/corpus.hpp"

#include <algorithm>
#include <set>

#include "runtime/data/roles.hpp"

namespace gtm {

std::optional<Corpus> corpus_of(const Model& model, int id) {
  const Parameter& parameter = model.parameters[id];
  const auto is_topic = [&](const Expr& index) {
    return is_cluster(model, index.type()) ||
           std::ranges::count(model.latents, index.type(), &Latent::type) > 0;
  };
  if (parameter.indices.empty() || !std::ranges::all_of(parameter.indices, is_topic) ||
      parameter.values.size() != 1 || !is_from_data(model, parameter.values[0].type())) {
    return std::nullopt;
  }
  std::set<std::pair<int, int>> columns;
  for (const Draw& draw : model.draws) {
    if (draw.parameter != id) continue;
    if (draw.of != Draw::Of::Observation || !draw.values[0].is(Op::Column)) return std::nullopt;
    columns.emplace(draw.values[0][0].type().of, draw.values[0].id());
  }
  if (columns.size() != 1) return std::nullopt;
  const auto [table, word] = *columns.begin();
  const std::vector<Column>& all = model.tables[table].columns;
  for (int i = 0; i < std::ssize(all); ++i) {
    if (is_from_data(model, all[i].type) && all[i].type != all[word].type) {
      return Corpus{table, word, i};
    }
  }
  return std::nullopt;
}

}  // namespace gtm
