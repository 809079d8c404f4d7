#include "runtime/posterior/relabel.hpp"

#include <algorithm>

#include "compiler/model/evaluate.hpp"

namespace gtm {
namespace {

/// Where each instance with these indices goes when the members of a plate are renumbered.
Codes new_places(const Database& database, const Exprs& indices, int plate, const Codes& number) {
  Codes places = {0};
  for (const Expr& index : indices) {
    const Type type = index.type();
    Codes moved(database.extent(type));
    for (std::int32_t value = 0; value < std::ssize(moved); ++value) {
      if (!is_of_plate(type, plate)) {
        moved[value] = value;
      } else if (type.kind == Kind::Member) {
        moved[value] = number[value];
      } else {
        const auto& [first, second] = database.halves(type);
        const auto [low, high] = std::minmax(number[first[value]], number[second[value]]);
        moved[value] = static_cast<std::int32_t>(member_pair(low, high));
      }
    }
    Codes longer;
    for (const std::int32_t place : places) {
      for (const std::int32_t value : moved) {
        longer.push_back(place * static_cast<std::int32_t>(moved.size()) + value);
      }
    }
    places = std::move(longer);
  }
  return places;
}

template <class T>
void scatter(std::vector<T>& values, const Codes& places) {
  const std::vector<T> old = values;
  for (std::size_t i = 0; i < old.size(); ++i) values[places[i]] = old[i];
}

}  // namespace

bool is_of_plate(Type type, int plate) {
  return (type.kind == Kind::Member || type.kind == Kind::MemberPair) && type.of == plate;
}

bool is_indexed_by(const Latent& latent, int plate) {
  return std::ranges::any_of(latent.indices,
                             [&](const Expr& index) { return is_of_plate(index.type(), plate); });
}

std::vector<Codes> strata_of(const Database& database, const Symmetry& symmetry,
                             const State& state) {
  std::vector<Codes> strata;
  if (symmetry.strata.empty()) return strata;
  Evaluator evaluate(database, &state);
  for (std::size_t i = 0; i < symmetry.strata.size(); ++i) {
    const Latent& latent = database.model().latents[symmetry.latents[i]];
    const Expr& key = symmetry.strata[i];
    if (key.is(Op::Column) && key.operands() == latent.indices) {
      strata.push_back(database.data().tables[key[0].type().of].columns[key.id()].codes);
      continue;
    }
    Codes& own = strata.emplace_back(database.instances(latent));
    for (std::int64_t instance = 0; instance < std::ssize(own); ++instance) {
      evaluate.bind_instance(latent.indices, instance);
      own[instance] = static_cast<std::int32_t>(evaluate(key));
    }
  }
  return strata;
}

void relabel(const Database& database, const Symmetry& symmetry, const std::vector<Codes>& strata,
             const Renumbering& numbers, State& state) {
  for (std::size_t i = 0; i < symmetry.latents.size(); ++i) {
    Codes& values = state.latents[symmetry.latents[i]];
    for (std::size_t at = 0; at < values.size(); ++at) {
      values[at] = numbers[strata.empty() ? 0 : strata[i][at]][values[at]];
    }
  }
  if (!symmetry.moves_indices) return;
  for (std::size_t id = 0; id < state.latents.size(); ++id) {
    const Latent& latent = database.model().latents[id];
    if (is_indexed_by(latent, symmetry.type.of)) {
      scatter(state.latents[id],
              new_places(database, latent.indices, symmetry.type.of, numbers[0]));
    }
  }
  for (const Expr& list : symmetry.lists) {
    scatter(state.params[list.id()],
            new_places(database, list.operands(), symmetry.type.of, numbers[0]));
  }
}

}  // namespace gtm
