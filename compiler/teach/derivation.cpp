// From the collapsed joint to one variable's conditional.
#include <algorithm>

#include "compiler/derive/simplify.hpp"
#include "compiler/model/graph.hpp"
#include "compiler/teach/sections.hpp"

namespace gtm::teach {

using namespace typeset;  // NOLINT(google-build-using-namespace)
using Sort = Symbols::Sort;

namespace {

bool is_candidate(const Expr& expr) { return expr.is_variable(Role::Candidate); }

Math conditional_probability(Notation& notation, const Unit& unit) {
  notation.symbols.note(word("rest"),
                        "The data, and every latent variable but the one that is being resampled.");
  return probability(choice_of(notation, unit), word("rest"));
}

void show_definitions(Notation& notation, Block& into) {
  const Maths definitions = notation.take_definitions();
  if (!definitions.empty()) into.say("where");
  for (const Math& definition : definitions) into.show(definition);
}

/// The counts that are no parameter's own: the rows that move, and histograms.
void define_helpers(Notation& notation, const Working& working, Block& into) {
  notation.abbreviate(false);
  bool is_introduced = false;
  const Tallies& tallies = working.joint.tallies;
  for (int id = 0; id < std::ssize(tallies); ++id) {
    const Tally& tally = tallies[id];
    const auto is_its = [&](const Expr& e) { return e.is(Op::Stat) && e.id() == id; };
    if (tally.use == Tally::Use::Statistics || tally.use == Tally::Use::Members ||
        std::ranges::none_of(working.pieces,
                             [&](const Piece& p) { return mentions(p.log_weight, is_its); })) {
      continue;
    }
    if (tally.use == Tally::Use::Histogram) {
      into.say("The pairs are counted through the rows of " + code(tally.name) + " in each class:");
      Notation whole_state(notation.model, notation.symbols, working.joint);
      define_counts(whole_state, id, into);
      continue;
    }
    if (!std::exchange(is_introduced, true)) into.say("The rows that move are counted by");
    const Notation::Bound bound(notation, loops_of(notation.model, tally.indices).variables);
    const Exprs cell = read_cell(tallies, id, tally.indices);
    for (int field = 0; field < std::ssize(cell); ++field) {
      const Expr total = total_of(working.groupings, id, field, tally.indices);
      if (!total.is_false()) {
        into.show(row({notation(cell[field]), relation("="), notation(total)}));
      }
    }
  }
  notation.abbreviate(true);
}

Texts blanket_of(Notation& notation, const Working& working) {
  const Model& model = notation.model;
  const std::vector<int>& ids = working.block;
  const std::vector<std::string> names = markov_blanket(model, ids);
  Texts blanket;
  for (const std::string& name : names) {
    const int latent = find_named(model.latents, name);
    if (latent < 0) continue;
    blanket.push_back((std::ranges::count(ids, latent) > 0 ? "the rest of " : "") +
                      Text(bold(notation.symbols.of(Sort::Latent, latent))));
  }
  std::set<std::string> seen;
  for (const Draw& draw : model.draws) {
    if (draw.of != Draw::Of::Observation || std::ranges::count(names, draw.target) == 0 ||
        !seen.insert(draw.target).second) {
      continue;
    }
    Notation any_row(model, notation.symbols, working.joint);
    const Notation::Bound bound(any_row, draw.scope.variables);
    blanket.push_back("the observed " + Text(any_row(draw.values)));
  }
  return blanket;
}

Block taking_out(Notation& notation, const Working& working) {
  const Unit& unit = working.conditional.unit;
  const Text own = notation(unit.latents);
  const Texts blanket = blanket_of(notation, working);
  Block block = section("Taking it out", true);
  if (unit.latents.size() > 1) {
    const bool is_one_draw = std::ranges::any_of(notation.model.draws, [&](const Draw& draw) {
      return draw.of == Draw::Of::Latent && draw.values.size() == unit.latents.size() &&
             contains(draw.values, unit.latents[0]);
    });
    block.say(is_one_draw ? "These are drawn together, so they are resampled together."
                          : "Concentrations of 0 rule out some combinations of these, so one alone "
                            "might be unable to move. They are resampled together.");
  }
  block.say(blanket.empty() ? "The Markov blanket is empty: " + own + " depends on nothing else."
                            : "Integrating a parameter out ties together all that is drawn from "
                              "it, so the Markov blanket of " +
                                  own + " holds " + listed(blanket) + ".");
  Texts changes;
  for (const Move& move : working.moves) {
    const Notation::Bound bound(notation, move.scope.variables);
    const Exprs cell = read_cell(working.joint.tallies, move.tally, move.keys);
    Texts fields;
    for (std::size_t i = 0; i < cell.size(); ++i) {
      if (!move.amounts[i].is_false()) {
        fields.push_back(Text(notation(move.amounts[i])) + " to " + notation(cell[i]));
      }
    }
    const Text loops = notation.for_each(move.scope);
    changes.push_back(listed(fields) + (loops.runs.empty() ? Text() : ", " + loops));
  }
  if (changes.empty()) return block;
  block.say("Take " + own +
            " out of the counts, with every row that depends on it. Putting it back as " +
            choice_of(notation, unit) + " adds");
  block.add(list(changes));
  show_definitions(notation, block);
  define_helpers(notation, working, block);
  return block;
}

/// Why a move's factor looks as it does. Each reason is given once.
void remark_on(Notation& notation, const Working& working, const Move& move, const Product& factor,
               std::set<std::string>& said, Block& block) {
  const auto once = [&](bool applies, const std::string& topic, const Text& text) {
    if (applies && said.insert(topic).second) block.say(text);
  };
  const Tally& tally = working.joint.tallies[move.tally];
  const int owner = parameter_of(working.joint, move.tally);
  once(has(factor, [](const Power& p) { return p.form == Power::Form::Rising; }), "rising",
       "Several rows reach one cell, and each finds the count 1 higher than the last did. So the "
       "identity applies once for each, and leaves a rising factorial.");
  const Exprs plain = read_cell(working.joint.tallies, move.tally, move.keys);
  for (std::size_t i = 0; i < plain.size() && !move.owns_cells; ++i) {
    const Expr correction = simplify(move.before[i] - plain[i]);
    if (correction.is(Op::Number)) continue;
    once(true, "correction",
         "An earlier row may have gone to this same cell, and then its count has already grown. "
         "That is the term " +
             Text(notation(correction)) + ".");
  }
  once(move.owns_cells, "owns",
       "No other rows reach these cells, so with the variable out their counts are 0.");
  once(tally.skips_empty, "empty",
       "A member that is not in use has no factor, so there is nothing to divide by when the count "
       "is 0.");
  const Expr& weight = notation.model.parameters[owner].weight;
  if (!weight.is_true()) {
    once(true, "weight",
         "The weight " + Text(notation(weight)) +
             " is a power of the whole factor, and so of the ratio.");
  }
}

void show_ratio(Notation& notation, const Working& working, const Move& move,
                std::set<std::string>& said, Block& block) {
  const Tally& tally = working.joint.tallies[move.tally];
  const Notation::Bound bound(notation, move.scope.variables);
  Exprs after = move.before;
  for (std::size_t i = 0; i < after.size(); ++i) after[i] = after[i] + move.amounts[i];
  const Expr term = keep_literals(in_gammas(tally.term));
  const Math ratio = notation.exp(keep_literals(at_cell(tally, term, move.keys, after) -
                                                at_cell(tally, term, move.keys, move.before)));
  const Product factor = product_of(notation.model, delta_of(working, move).log_weight);
  const Math reduced = times({notation(factor)});
  block.show(ratio == reduced || tally.skips_empty ? reduced
                                                   : row({ratio, relation("="), reduced}));
  show_definitions(notation, block);
  remark_on(notation, working, move, factor, said, block);
}

Block ratio_of_joints(Notation& notation, const Working& working) {
  const Unit& unit = working.conditional.unit;
  Block block = section("The ratio of joints", true);
  block.say(
      "The conditional is proportional to the joint. Dividing by the joint without the variable "
      "and its rows changes nothing, as that is the same for every candidate:");
  block.show(row({conditional_probability(notation, unit), relation("∝"),
                  fraction(probability(join({choice_of(notation, unit), word("rest")})),
                           probability(word("rest without its rows")))}));
  if (working.moves.empty()) return block;
  const Math x = letter("j");
  const Math gamma = letter("Γ");
  notation.symbols.note(x, "A number; under a product, a counter.");
  block.say("Each cell whose counts stay the same cancels. In those that grow, use " +
            Text(row({call(gamma, row({x, binary("+"), numeral(1)})), relation("="), x, space(),
                      call(gamma, x)})) +
            ".");
  std::set<std::string> said;
  for (const Piece& piece : working.pieces) {
    Text lead = "From " + owner_of(notation, piece.parameter);
    for (const Move& move : working.moves) {
      if (parameter_of(working.joint, move.tally) != piece.parameter) continue;
      Text loops;
      {
        const Notation::Bound bound(notation, move.scope.variables);
        loops = notation.for_each(move.scope);
      }
      block.say(lead + (loops.runs.empty() ? Text() : ", " + loops) + ":");
      lead = "Then";
      show_ratio(notation, working, move, said, block);
    }
    if (piece.parameter >= 0) continue;
    block.say("Some draws also have a factor that passes through no count:");
    block.show(notation.exp(piece.log_weight));
  }
  return block;
}

Block dropped_factors(Notation& notation, const Working& working) {
  const Model& model = notation.model;
  const Unit& unit = working.conditional.unit;
  const Text candidate = notation(unit.candidates);
  Texts items;
  for (int id = 0; id < std::ssize(model.parameters); ++id) {
    if (std::ranges::count(working.pieces, id, &Piece::parameter) > 0) continue;
    const auto [per_cell, per_value] = working.joint.parameters[id];
    const bool moves = model.parameters[id].open_plate < 0 &&
                       !increments_to(working.conditional.steps, per_cell).empty();
    items.push_back("The whole factor of " + owner_of(notation, id) + " drops out: " +
                    (moves
                         ? "it changes in the same way whatever " + candidate + " is."
                         : "none of its counts depends on " + Text(notation(unit.latents)) + "."));
  }
  for (const Move& move : working.moves) {
    if (mentions(move.scope.guard, is_candidate) || move.regroups) continue;
    const Notation::Bound bound(notation, move.scope.variables);
    Expr shared = 0;
    for (const auto& [coefficient, core] :
         terms_of(delta_of(working, move).log_weight, is_candidate)) {
      if (!mentions(core, is_candidate)) shared = shared + coefficient * core;
    }
    if (simplify(shared).is_false()) continue;
    items.push_back(Text(notation.exp(shared)) + " does not depend on " + candidate +
                    (move.normalises
                         ? " and could go. It is kept because it makes its factor a probability."
                         : ", so it drops out."));
  }
  for (const Draw& draw : model.draws) {
    const bool involves_unit =
        mentions(make(Op::Add, concat(draw.values, draw.keys)), [&](const Expr& e) {
          return e.is(Op::Latent) && std::ranges::count(unit.latents, e.id(), &Expr::id) > 0;
        });
    if (!involves_unit || simplify(draw.log_base).is_false() ||
        std::ranges::count(working.pieces, -1, &Piece::parameter) > 0) {
      continue;
    }
    Notation any_row(model, notation.symbols, working.joint);
    const Notation::Bound bound(any_row, draw.scope.variables);
    items.push_back("Each factor " + Text(any_row.exp(keep_literals(draw.log_base))) + " of a " +
                    code(draw.distribution) + " draw drops out: it does not depend on " +
                    candidate + ".");
  }
  Block block = section("What drops out", true);
  block.add(list(items));
  return block;
}

/// Says which candidates a concentration of 0 rules out.
void rule_out(Notation& notation, const Working& working, Block& into) {
  Texts reasons;
  for (const Step& constraint : working.joint.constraints) {
    for (const Affected& rows : affected_rows(constraint, working.conditional.unit)) {
      const Scope& scope = rows.step.scope;
      const Notation::Bound bound(notation, scope.variables);
      reasons.push_back(scope.variables.empty() ? Text(notation.condition(simplify(scope.guard)))
                                                : notation.for_each(scope, "there is", "some"));
    }
  }
  if (reasons.empty()) return;
  const std::string lead =
      "The formula is for the candidates that are possible. A candidate needs a cell whose "
      "concentration is 0, and so has probability 0, if";
  if (reasons.size() == 1) return into.say(lead + " " + reasons[0] + ".");
  into.say(lead + " any of these holds:");
  into.add(list(reasons));
}

Math product_of_pieces(Notation& notation, const std::vector<Piece>& pieces) {
  Maths factors;
  factors.reserve(pieces.size());
  for (const Piece& piece : pieces) factors.push_back(notation.exp(piece.log_weight));
  return times(factors);
}

}  // namespace

Math choice_of(Notation& notation, const Unit& unit) {
  Maths parts;
  for (std::size_t i = 0; i < unit.latents.size(); ++i) {
    parts.push_back(row({notation(unit.latents[i]), relation("="), notation(unit.candidates[i])}));
  }
  return join(parts);
}

Text owner_of(Notation& notation, int parameter) {
  return parameter < 0 ? Text("the draws themselves")
                       : notation.symbols.of(Sort::Parameter, parameter);
}

void derive(Notation& notation, const Working& working, Block& into) {
  into.add(taking_out(notation, working));
  into.add(ratio_of_joints(notation, working));
  into.add(dropped_factors(notation, working));
}

void conclude(Notation& notation, const Working& working, Block& into) {
  const Conditional& conditional = working.conditional;
  notation.forget_abbreviations();
  for (const Case& it : working.cases) {
    Texts conditions;
    for (const Expr& condition : it.conditions) {
      conditions.emplace_back(notation.condition(condition));
    }
    if (!conditions.empty()) into.say("If " + listed(conditions) + ":");
    into.show(row({conditional_probability(notation, conditional.unit), relation("∝"),
                   product_of_pieces(notation, it.pieces)}));
    show_definitions(notation, into);
  }
  define_helpers(notation, working, into);

  if (std::ranges::any_of(working.groupings, [&](const Step& step) {
        return mentions(contents_of(step),
                        [&](const Expr& e) { return contains(conditional.unit.latents, e); });
      })) {
    into.say("These are counted with " + Text(choice_of(notation, conditional.unit)) + ".");
  }
  if (mentions(conditional.allowed, Op::Vacancy)) {
    into.say(
        "The candidates are the members still in use, and a new one. Unused members are all alike, "
        "so each new partition is offered once.");
  } else if (std::ranges::any_of(conditional.unit.candidates,
                                 [&](const Expr& e) { return notation.model.is_open(e.type()); })) {
    into.say("The candidates are the members in use: this variable cannot found a new one.");
  }
  rule_out(notation, working, into);
  if (std::ranges::any_of(working.pieces,
                          [&](const Piece& piece) {
                            return piece.parameter >= 0 &&
                                   notation.model.parameters[piece.parameter].is_count_table();
                          }) &&
      !working.violations.is_false()) {
    into.say(
        "A draw from a count of 0 is impossible. If taking the variable out leaves such draws, "
        "only the candidates that make them possible again are weighed, and a power of 0 is left "
        "out of the product.");
  }
  if (!conditional.is_given.is_false()) into.say("A variable whose value is known keeps it.");
}

}  // namespace gtm::teach
