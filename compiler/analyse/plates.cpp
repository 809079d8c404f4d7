#include "compiler/analyse/plates.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/model/statements.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

void check_data_plate(const Model& model, int id) {
  for (const Table& table : model.tables) {
    if (std::ranges::count(table.columns, Type{Kind::Member, id}, &Column::type) > 0) return;
  }
  const Plate& plate = model.plates[id];
  fail(plate.span,
       fmt::format("`{}` has no size, and no column of data gives it members", plate.name),
       fmt::format("write `plate {0} = 10`, or declare a column of type `{0}`", plate.name));
}

int prior_of_open_plate(const Model& model, int id) {
  const Plate& plate = model.plates[id];
  int prior = -1;
  for (int i = 0; i < std::ssize(model.parameters); ++i) {
    if (model.parameters[i].open_plate != id) continue;
    if (prior >= 0) {
      fail(model.parameters[i].span,
           fmt::format("`{}` already has the prior `{}`", plate.name, model.parameters[prior].name),
           "an open plate has exactly one `CRP` or `CRP2`");
    }
    prior = i;
  }
  if (prior >= 0) return prior;
  fail(plate.span, fmt::format("the open plate `{}` has no prior", plate.name),
       fmt::format("add `pi ~ CRP({}, 1)`, outside all loops", plate.name));
}

bool always_drawn_from(const Model& model, const Expr& value, int prior) {
  return value.is(Op::Latent) && std::ranges::all_of(model.draws, [&](const Draw& draw) {
           return draw.of != Draw::Of::Latent || draw.parameter == prior ||
                  std::ranges::count(draw.values, value.id(), &Expr::id) == 0;
         });
}

void check_open_plate(const Model& model, int id) {
  const int prior = prior_of_open_plate(model, id);
  const std::string& name = model.plates[id].name;
  for (const Draw& draw : model.draws) {
    if (draw.of != Draw::Of::Latent || draw.values[0].type() != Type{Kind::Member, id} ||
        draw.parameter == prior) {
      continue;
    }
    if (!draw.unsmoothed) {
      fail(draw.span,
           fmt::format("`{}` is open, so smoothing over its members has no fixed total", name),
           "draw with `Empirical(TABLE, 0)`, or from the plate's prior");
    }
    for (const Draw* count : counts_into(model, draw.parameter)) {
      if (always_drawn_from(model, count->values[0], prior)) continue;
      fail(count->span,
           fmt::format(
               "a table that gives members of the open plate `{}` must count draws from its prior",
               name),
           fmt::format("count a variable that is drawn from `{}`", model.parameters[prior].name));
    }
  }
}

}  // namespace

void check_plate(const Model& model, int id) {
  if (model.plates[id].members == Plate::Members::FromData) check_data_plate(model, id);
  if (model.plates[id].is_open()) check_open_plate(model, id);
}

}  // namespace gtm
