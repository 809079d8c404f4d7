#include "runtime/predict/link_structure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/derive/simplify.hpp"
#include "compiler/model/statements.hpp"
#include "compiler/model/table_uses.hpp"
#include "runtime/predict/observed_pairs.hpp"

namespace gtm {
namespace {

/// A term of the log probability: the change in one cell of a parameter's statistics, or a log
/// base.
struct LinkFactor {
  /// -1 for a log base.
  int parameter = -1;
  bool is_per_value = false;
  Exprs cell;
  /// All that the term depends on.
  Exprs inputs;
  /// A `count` is not normalised over the row's latents, so it also enters the normaliser of p.
  bool is_count = false;
};

class LinkAnalyser {
 public:
  LinkAnalyser(const Database& fitted, const LinkTable& links)
      : links_(links),
        row_type_{Kind::Row, links.table},
        model_(with_draws_for_new_rows(fitted.model(), {{row_type_, fitted.extent(row_type_)}})) {
    for (const int end : {0, 1}) {
      ends_.at(end).node = variable(Role::Group, end, {Kind::Member, links.plates.at(end)}, "node");
    }
  }

  std::variant<LinkStructure, FactorisationFailure> analyse_model() && {
    const auto describe_failure = [](const Span& span, std::string_view what) {
      return FactorisationFailure{fmt::format("{} {}", span.place(), what)};
    };
    for (const Given& given : model_.givens) {
      if (loops_over(given.scope, row_type_)) {
        return describe_failure(given.span, "gives a value to a latent variable of each row");
      }
    }
    for (const Requirement& requirement : model_.requirements) {
      if (loops_over(requirement.scope, row_type_) &&
          restricts_pairs(requirement.scope.guard, requirement.condition)) {
        return describe_failure(requirement.span, "has a requirement on both nodes together");
      }
    }
    for (const Draw& draw : model_.draws) {
      if (!loops_over(draw.scope, row_type_)) continue;
      if (draw.scope.variables.size() > 1) {
        return describe_failure(draw.span, "is in a further loop for each row");
      }
      if (draw.unsmoothed || restricts_pairs(draw.scope.guard, draw.possible) ||
          (has_zeros(draw) && !latents_in(draw.scope.guard && draw.possible).empty())) {
        return describe_failure(draw.span, "has zeros that depend on more than one node's data");
      }
      add_factors(draw);
    }
    for (const std::vector<LinkFactor>& group : groups_) assign_group(group);
    return std::move(ends_);
  }

 private:
  [[nodiscard]] bool is_node_pair(const Expr& first, const Expr& second) const {
    return (first == ends_[0].node && second == ends_[1].node) ||
           (first == ends_[1].node && second == ends_[0].node);
  }

  /// Specialises an expression for a new row that links a canonical pair.
  [[nodiscard]] Expr specialise_for_link(const Expr& expr) const {
    const Expr with_nodes = replace(expr, [&](const Expr& e) -> std::optional<Expr> {
      // `with_draws_for_new_rows` asks whether the row is a fitted one.
      if (e.is(Op::Less) && e[0].type() == row_type_ && e[1].is(Op::Number)) return boolean(false);
      if (!e.is(Op::Column) || e[0].type() != row_type_ || !e[0].is_variable(Role::Loop)) {
        return std::nullopt;
      }
      return e.id() == links_.linked ? boolean(true) : ends_[e.id() == links_.source ? 0 : 1].node;
    });
    return simplify(replace(with_nodes, [&](const Expr& e) -> std::optional<Expr> {
      const bool is_comparison = e.is(Op::Equal) || (e.is(Op::Less) && links_.is_undirected);
      if (!is_comparison || !is_node_pair(e[0], e[1])) return std::nullopt;
      return boolean(e.is(Op::Less) && e[0] == ends_[0].node);
    }));
  }

  [[nodiscard]] bool reads_end(const Expr& expr, int end) const {
    return mentions_any(expr, {ends_.at(end).node});
  }

  /// Whether a condition can fail for a pair although each of its nodes passes in other pairs.
  [[nodiscard]] bool restricts_pairs(const Expr& guard, const Expr& condition) const {
    return std::ranges::any_of(conjuncts(specialise_for_link(condition)), [&](const Expr& part) {
      const Expr failure = simplify(specialise_for_link(guard) && !part);
      return reads_end(failure, 0) && reads_end(failure, 1);
    });
  }

  void add_factors(const Draw& draw) {
    const Rewrite specialise = [&](const Expr& e) { return specialise_for_link(e); };
    const Expr guard = specialise(draw.scope.guard);
    if (guard.is_false()) return;
    // Every pair of one pair of classes is then observed, and possible, or none is.
    add_class_keys(guard && specialise(draw.possible));
    const bool is_count = draw.of == Draw::Of::Count;
    add_to_group({-1, false, {}, {guard, specialise(draw.log_base)}, is_count});
    if (draw.parameter < 0) return;
    const std::vector<Statistic>& statistics = model_.parameters[draw.parameter].statistics;
    for (const bool is_per_value : {false, true}) {
      if (std::ranges::count(statistics, is_per_value, &Statistic::per_value) == 0) continue;
      const Exprs cell = map(is_per_value ? concat(draw.keys, draw.values) : draw.keys, specialise);
      add_to_group({draw.parameter, is_per_value, cell,
                    concat(concat(cell, map(draw.amounts, specialise)), {guard}), is_count});
    }
  }

  [[nodiscard]] bool may_share_cell(const LinkFactor& first, const LinkFactor& second) const {
    if (first.parameter < 0 || first.parameter != second.parameter ||
        first.is_per_value != second.is_per_value) {
      return false;
    }
    for (std::size_t i = 0; i < std::min(first.cell.size(), second.cell.size()); ++i) {
      if (is_node_pair(first.cell[i], second.cell[i])) return false;
    }
    return true;
  }

  /// Factors that may change the same cell see each other, so they are assigned together.
  void add_to_group(const LinkFactor& factor) {
    std::vector<LinkFactor> merged = {factor};
    std::erase_if(groups_, [&](const std::vector<LinkFactor>& group) {
      const bool is_joined = std::ranges::any_of(
          group, [&](const LinkFactor& other) { return may_share_cell(factor, other); });
      if (is_joined) merged.insert(merged.end(), group.begin(), group.end());
      return is_joined;
    });
    groups_.push_back(std::move(merged));
  }

  void assign_group(const std::vector<LinkFactor>& group) {
    Exprs inputs;
    for (const LinkFactor& factor : group) inputs = concat(inputs, factor.inputs);
    const Expr all_inputs = make(Op::Add, inputs);
    if (reads_end(all_inputs, 0) == reads_end(all_inputs, 1) ||
        std::ranges::any_of(group, &LinkFactor::is_count)) {
      for (const Expr& input : inputs) add_class_keys(input);
      return;
    }
    LinkEnd& end = ends_[reads_end(all_inputs, 0) ? 0 : 1];
    end.has_node_factor = true;
    for (const Expr& latent : latents_in(all_inputs)) {
      const bool is_own = latent.operands().size() == 1 && latent[0].type() == row_type_ &&
                          latent[0].is_variable(Role::Loop);
      if (is_own && std::ranges::count(end.latents, latent.id()) == 0) {
        end.latents.push_back(latent.id());
      }
    }
  }

  /// Adds the largest subexpressions that depend on one node and on no other variable.
  void add_class_keys(const Expr& expr) {
    for (LinkEnd& end : ends_) {
      if (free_variables(expr) != Exprs{end.node}) continue;
      if (!contains(end.class_keys, expr)) end.class_keys.push_back(expr);
      return;
    }
    for (const Expr& operand : expr.operands()) add_class_keys(operand);
  }

  const LinkTable& links_;
  Type row_type_;
  Model model_;
  LinkStructure ends_;
  std::vector<std::vector<LinkFactor>> groups_;
};

}  // namespace

std::variant<LinkStructure, FactorisationFailure> analyse_link_structure(const Database& fitted,
                                                                         const LinkTable& links) {
  return LinkAnalyser(fitted, links).analyse_model();
}

}  // namespace gtm
