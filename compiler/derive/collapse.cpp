#include "compiler/derive/collapse.hpp"

#include <algorithm>

#include "compiler/derive/simplify.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

/// Where statistic `id` sits among those of its own kind.
int field_of(const Parameter& parameter, int id) {
  const auto& all = parameter.statistics;
  return static_cast<int>(std::count_if(all.begin(), all.begin() + id, [&](const Statistic& s) {
    return s.per_value == all[id].per_value;
  }));
}

/// A sum whose term is the same for every member is a size times that term.
Expr count_constant_sums(const Model& model, const Expr& formula) {
  return replace(formula, [&](const Expr& e) -> std::optional<Expr> {
    if (!e.is(Op::Sum) || !e[0].is_true() || mentions_any(e[1], scope_of(e).variables) ||
        e[2].type().kind != Kind::Member) {
      return std::nullopt;
    }
    Expr product = count_constant_sums(model, e[1]);
    for (const Expr& member : scope_of(e).variables) {
      product = product * named(Op::Size, member.type().of, int_type, model.name_of(member.type()));
    }
    return product;
  });
}

bool is_zero_when_empty(const Tally& tally, const Expr& formula) {
  return at_cell(tally, formula, tally.indices, Exprs(tally.fields.size())).is_false();
}

class Collapser {
 public:
  Collapser(const Model& model, const FoldChoice& should_fold)
      : model_(model), should_fold_(should_fold) {}

  Joint run() && {
    for (int i = 0; i < std::ssize(model_.parameters); ++i) {
      const int per_value = add_statistics(i, true);
      joint_.parameters.push_back({add_statistics(i, false), per_value});
      if (model_.parameters[i].open_plate >= 0) add_open_plate(model_.parameters[i].open_plate);
    }
    for (const Draw& draw : model_.draws) add_draw(draw);
    return std::move(joint_);
  }

 private:
  int add(Tally tally) {
    joint_.tallies.push_back(std::move(tally));
    return static_cast<int>(joint_.tallies.size()) - 1;
  }

  int add_statistics(int id, bool per_value) {
    const Parameter& parameter = model_.parameters[id];
    if (per_value && parameter.values.empty()) return -1;
    Tally tally{Tally::Use::Statistics, parameter.name,
                concat(parameter.indices, per_value ? parameter.values : Exprs{})};
    Substitution own_fields;
    for (int i = 0; i < std::ssize(parameter.statistics); ++i) {
      const auto& [name, type, is_per_value] = parameter.statistics[i];
      if (is_per_value != per_value) continue;
      tally.fields.push_back({name, type});
      own_fields.emplace(named(Op::Field, i, type, name), tally.field(field_of(parameter, i)));
    }
    if (parameter.open_plate >= 0 && !per_value) {
      tally.fields.push_back({"size", int_type});
      own_fields.emplace(named(Op::Size, parameter.open_plate, int_type, {}),
                         tally.field(static_cast<int>(tally.fields.size()) - 1));
    }
    const Expr marginal = count_constant_sums(
        model_, per_value ? substitute(parameter.value_term, parameter.within_support)
                          : parameter.cell_term);
    tally.term = simplify(parameter.weight * substitute(marginal, own_fields));
    if (per_value && !is_zero_when_empty(tally, tally.term)) {
      tally.term = simplify(parameter.support * tally.term);
    }
    if (per_value) tally.violation = simplify(substitute(parameter.violation, own_fields));
    tally.skips_empty =
        parameter.open_plate >= 0 && per_value && !is_zero_when_empty(tally, tally.term);
    if (tally.skips_empty && parameter.values.size() > 1) {
      fail(parameter.span, "a new member would change the term of every pair that it is in",
           "in this family's marginal, make the term of a pair with no draws 0");
    }
    tally.observed = std::ranges::any_of(model_.draws, [&](const Draw& draw) {
      return draw.parameter == id && draw.of == Draw::Of::Observation;
    });
    return add(tally);
  }

  void add_open_plate(int plate) {
    const Expr member = variable(Role::Loop, 0, {Kind::Member, plate}, "k");
    const int members =
        add({Tally::Use::Members, model_.plates[plate].name, {member}, {{"holders", int_type}}});
    joint_.open_plates.push_back({plate, members, joint_.parameters.back().per_cell});
    for (int i = 0; i < std::ssize(model_.latents); ++i) {
      if (model_.latents[i].type != member.type()) continue;
      joint_.contributions.push_back(
          {model_.latents[i].scope, Increment{members, {model_.own(i)}, {1}}, {}});
    }
  }

  std::vector<Increment> increments_of(const Draw& draw) {
    std::vector<Increment> increments;
    const Parameter* parameter = draw.parameter >= 0 ? &model_.parameters[draw.parameter] : nullptr;
    if (parameter != nullptr) {
      const auto [per_cell, per_value] = joint_.parameters[draw.parameter];
      for (const int tally : {per_value, per_cell}) {
        if (tally < 0) continue;
        Increment increment{tally, tally == per_value ? concat(draw.keys, draw.values) : draw.keys,
                            Exprs(joint_.tallies[tally].fields.size())};
        for (int i = 0; i < std::ssize(draw.amounts); ++i) {
          if (parameter->statistics[i].per_value == (tally == per_value)) {
            increment.amounts[field_of(*parameter, i)] = draw.amounts[i];
          }
        }
        // A family may give values that its statistics of each member do not run over.
        if (!std::ranges::all_of(increment.amounts, &Expr::is_false)) {
          increments.push_back(increment);
        }
      }
    }
    const Expr log_base = simplify(count_constant_sums(model_, draw.log_base));
    if (log_base.is_false()) return increments;
    Tally base{Tally::Use::Base, draw.distribution, {}, {{"log_base", real_type}}};
    base.term = simplify((parameter != nullptr ? parameter->weight : 1) * base.field(0));
    base.observed = draw.of == Draw::Of::Observation;
    increments.push_back({add(base), {}, {log_base}});
    return increments;
  }

  void add_draw(const Draw& draw) {
    if (!draw.possible.is_true()) {
      joint_.constraints.push_back({{draw.scope.variables, draw.scope.guard && !draw.possible},
                                    Increment{joint_.parameters[draw.parameter].per_value, {}, {1}},
                                    {}});
    }
    const std::vector<Increment> increments = increments_of(draw);
    const std::optional<PairClasses> classes = classify_pairs(model_, draw, increments);
    if (classes && (!should_fold_ || should_fold_(*classes))) {
      joint_.pairs.push_back(fold_pairs(model_, *classes, joint_.tallies));
      return;
    }
    for (const Increment& increment : increments) {
      if (std::optional<Step> step = simplify(Step{draw.scope, increment, {}})) {
        joint_.contributions.push_back(*step);
      }
    }
  }

  const Model& model_;
  const FoldChoice& should_fold_;
  Joint joint_;
};

}  // namespace

Joint collapse(const Model& model, const FoldChoice& should_fold) {
  return Collapser(model, should_fold).run();
}

Steps counting_steps(const Joint& joint) {
  Steps steps = joint.contributions;
  for (const FoldedPairs& pairs : joint.pairs) steps.push_back(pairs.by_group);
  for (const OpenPlate& open : joint.open_plates) {
    const Exprs& member = joint.tallies[open.members].indices;
    Exprs amounts(joint.tallies[open.prior].fields.size());
    amounts.back() = !is_empty(read_cell(joint.tallies, open.members, member));
    steps.push_back({member, Increment{open.prior, {}, amounts}, {}});
  }
  return steps;
}

Expr sum_over_cells(const Model& model, const Tallies& tallies, int id, const Expr& formula) {
  const Tally& tally = tallies[id];
  const Exprs values = read_cell(tallies, id, tally.indices);
  Scope cells = loops_of(model, tally.indices);
  const bool skips = tally.skips_empty || is_zero_when_empty(tally, formula);
  if (skips && !tally.indices.empty()) cells.guard = cells.guard && !is_empty(values);
  return simplify(sum(cells, at_cell(tally, formula, tally.indices, values)));
}

Expr in_tallies(const Model& model, const Joint& joint, int id, const Expr& formula) {
  const Parameter& parameter = model.parameters[id];
  const auto [per_cell, per_value] = joint.parameters[id];
  return simplify(
      replace(count_constant_sums(model, formula), [&](const Expr& e) -> std::optional<Expr> {
        if (e.is(Op::Size) && e.id() == parameter.open_plate) {
          return read_cell(joint.tallies, per_cell, {}).back();
        }
        if (!e.is(Op::Field)) return std::nullopt;
        const int tally = parameter.statistics[e.id()].per_value ? per_value : per_cell;
        return read_cell(joint.tallies, tally,
                         joint.tallies[tally].indices)[field_of(parameter, e.id())];
      }));
}

}  // namespace gtm
