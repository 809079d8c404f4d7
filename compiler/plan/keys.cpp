#include "compiler/plan/keys.hpp"

#include <algorithm>

#include "compiler/model/evaluate.hpp"

namespace gtm {

bool is_in_block(const Unit& unit, const Expr& e) {
  return e.is(Op::Latent) && std::ranges::count(unit.latents, e.id(), &Expr::id) > 0;
}

bool is_key_of(const Unit& unit, const Expr& key) {
  const Exprs own = free_variables(unit.latents[0]);
  const Exprs read = free_variables(key);
  return is_data_only(key) && key.type().is_finite() && !read.empty() &&
         std::ranges::all_of(read, [&](const Expr& variable) { return contains(own, variable); });
}

KeyValues::KeyValues(const Database& database, const Unit& unit, const Expr& key)
    : sizes_(database.extent(key.type())) {
  const Latent& latent = database.model().latents[unit.latents[0].id()];
  if (key.is(Op::Column) && key.operands() == latent.indices) {
    column_ = &database.data().tables[key[0].type().of].columns[key.id()].codes;
  } else {
    computed_.resize(database.instances(latent));
    Evaluator evaluate(database);
    evaluate.for_each(loops_of(database.model(), latent.indices), [&] {
      computed_[evaluate.position(latent.indices)] = static_cast<std::int32_t>(evaluate(key));
    });
  }
  double runs = 0;
  std::int32_t last = -1;
  for (const std::int32_t value : of_units()) {
    ++sizes_[value];
    runs += value != last ? 1 : 0;
    last = value;
  }
  if (runs > 0) run_length_ = static_cast<double>(of_units().size()) / runs;
}

double KeyValues::sorted_run_length() const {
  const auto used = std::ssize(sizes_) - std::ranges::count(sizes_, 0);
  return used == 0 ? 1 : static_cast<double>(of_units().size()) / static_cast<double>(used);
}

Index KeyValues::in_order() const { return index_by(of_units(), std::ssize(sizes_)); }

}  // namespace gtm
