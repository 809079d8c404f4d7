#include "compiler/teach/cases.hpp"

#include <algorithm>

#include "compiler/derive/simplify.hpp"

namespace gtm::teach {
namespace {

/// Past this, indicators are easier to read than more cases.
constexpr std::size_t max_cases = 6;

using Replacement = std::function<std::optional<Expr>(const Expr&)>;

Case rewritten(Case old, const Replacement& replacement) {
  for (Piece& piece : old.pieces) {
    piece.log_weight = simplify(replace(piece.log_weight, replacement));
  }
  return old;
}

Case knowing(const Case& old, const Expr& condition, bool holds) {
  return rewritten(old, [&](const Expr& e) {
    return e == condition ? std::optional(boolean(holds)) : std::nullopt;
  });
}

Case assuming(const Case& old, const Expr& condition, bool holds) {
  Case result = knowing(old, condition, holds);
  result.conditions.push_back(holds ? condition : !condition);
  return result;
}

Expr whole(const Case& it) {
  Exprs parts;
  parts.reserve(it.pieces.size());
  for (const Piece& piece : it.pieces) parts.push_back(piece.log_weight);
  return make(Op::Add, parts);
}

/// A new member has no counts, and is no other variable's value.
Case with_new(const Case& old, const Joint& joint, const Expr& member) {
  const auto holds_member = [&](const Expr& key) {
    return key == member ||
           (key.type().kind == Kind::MemberPair && contains(key.operands(), member));
  };
  return rewritten(old, [&](const Expr& e) -> std::optional<Expr> {
    if (std::ranges::none_of(e.operands(), holds_member)) return std::nullopt;
    if (e.is(Op::Stat) && !joint.tallies[e.id()].is_local()) return Expr(0);
    if (e.is(Op::Equal) && e[0].is(Op::Latent)) return boolean(false);
    return std::nullopt;
  });
}

/// Where the process draws every holder, a member in use has been drawn.
Case with_old(const Model& model, const Case& old, const Joint& joint, const OpenPlate& open,
              const Expr& member) {
  const int process = parameter_of(joint, open.prior);
  const int tally = joint.parameters[process].per_value;
  const bool draws_all = std::ranges::all_of(model.draws, [&](const Draw& draw) {
    return draw.of != Draw::Of::Latent || draw.values[0].type() != member.type() ||
           draw.parameter == process;
  });
  if (!draws_all || tally < 0 || joint.tallies[tally].indices.size() != 1) return old;
  return knowing(old, is_empty(read_cell(joint.tallies, tally, {member})), false);
}

std::vector<Case> split_new_members(const Model& model, const Working& working,
                                    const OpenPlate& open, const Case& start) {
  const Joint& joint = working.joint;
  Exprs members = working.conditional.unit.candidates;
  std::erase_if(members, [&](const Expr& e) { return e.type() != Type{Kind::Member, open.plate}; });
  if (members.size() > 2 || !mentions(working.conditional.allowed, [&](const Expr& e) {
        return e.is(Op::Vacancy) && e.id() == open.members;
      })) {
    return {start};
  }
  std::vector<Case> cases;
  for (unsigned are_new = 0; are_new < 1U << members.size(); ++are_new) {
    Case it = start;
    for (std::size_t i = 0; i < members.size(); ++i) {
      const bool is_new = (are_new >> i & 1U) != 0;
      it = assuming(it, is_empty(read_cell(joint.tallies, open.members, {members[i]})), is_new);
      it = is_new ? with_new(it, joint, members[i]) : with_old(model, it, joint, open, members[i]);
    }
    const Expr same = simplify(equal(members.front(), members.back()));
    if (are_new == 3) {
      for (const bool holds : {true, false}) cases.push_back(assuming(it, same, holds));
    } else {
      cases.push_back(are_new > 0 && members.size() == 2 ? knowing(it, same, false) : it);
    }
  }
  return cases;
}

}  // namespace

std::vector<Case> split_cases(const Model& model, const Working& working) {
  std::vector<Case> cases = {{{}, working.pieces}};
  const auto split = [&](const std::function<std::vector<Case>(const Case&)>& parts_of) {
    std::vector<Case> finer;
    for (const Case& it : cases) std::ranges::copy(parts_of(it), std::back_inserter(finer));
    if (finer.size() <= max_cases) cases = finer;
  };
  for (const OpenPlate& open : working.joint.open_plates) {
    split([&](const Case& it) { return split_new_members(model, working, open, it); });
  }
  const Unit& unit = working.conditional.unit;
  const Exprs own = free_variables(unit.latents[0]);
  const auto is_switch = [&](const Expr& e) {
    if (e.is(Op::First) || e.is(Op::Last)) return contains(own, e[0]);
    return e.type() == bool_type && contains(unit.candidates, e);
  };
  for (const Expr& condition : sorted(collect(whole(cases[0]), is_switch))) {
    split([&](const Case& it) {
      if (!mentions_any(whole(it), {condition})) return std::vector{it};
      return std::vector{assuming(it, condition, false), assuming(it, condition, true)};
    });
  }
  return cases;
}

}  // namespace gtm::teach
