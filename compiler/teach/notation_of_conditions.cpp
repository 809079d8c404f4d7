// Conditions, and the scopes that they narrow: under a sum or product, and in a sentence.
#include "compiler/derive/simplify.hpp"
#include "compiler/teach/notation.hpp"

namespace gtm::teach {

using namespace typeset;  // NOLINT(google-build-using-namespace)
using Sort = Symbols::Sort;

bool is_condition(const Expr& expr) {
  return expr.type() == bool_type && (expr.op() > Op::Column || expr.is(Op::Stat)) &&
         !expr.is(Op::Number);
}

Math Notation::comparison(const Expr& expr, bool holds) {
  Notation& self = *this;
  if (expr.is(Op::Less)) {
    return row({self(expr[holds ? 0 : 1]), relation(holds ? "<" : "≤"), self(expr[holds ? 1 : 0])});
  }
  if (expr[0].is(Op::Stat) && joint.tallies[expr[0].id()].use == Tally::Use::Members) {
    return row({self(expr[0][0]), word(holds ? " is new" : " is in use")});
  }
  // What varies from row to row comes first.
  const int first = expr[0].is(Op::Variable) && !expr[1].operands().empty() ? 1 : 0;
  return row({self(expr[first]), relation(holds ? "=" : "≠"), self(expr[1 - first])});
}

Math Notation::condition(const Expr& expr) {
  const bool holds = !expr.is(Op::Not);
  const Expr& core = holds ? expr : expr[0];
  if (core.is(Op::Equal) || core.is(Op::Less)) return comparison(core, holds);
  if (core.is(Op::First) || core.is(Op::Last)) {
    neighbour(named(Op::Prev, core.id(), core[0].type(), {}, core.operands()));
    return row({(*this)(core[0]), word(std::string(holds ? " is " : " is not ") +
                                       (core.is(Op::First) ? "first" : "last"))});
  }
  if (core.is(Op::Has)) {
    Maths values;
    for (const std::optional<Expr>& value : pattern_of_row(core)) {
      values.push_back(value ? (*this)(*value) : word("any"));
    }
    return row({values.size() == 1 ? values[0] : fenced(join(values)), relation(holds ? "∈" : "∉"),
                word(core.name())});
  }
  if (core.is(Op::Touched)) {
    return condition(!is_empty(read_cell(joint.tallies, core.id(), core.operands())));
  }
  if (core.is(Op::And) || core.is(Op::Or)) {
    const bool needs_all = core.is(Op::And) == holds;
    Maths parts;
    for (const Expr& operand : core.operands()) {
      const Expr part = holds ? operand : !operand;
      const Expr& inner = part.is(Op::Not) ? part[0] : part;
      parts.push_back(inner.is(Op::And) || inner.is(Op::Or) ? fenced(condition(part))
                                                            : condition(part));
    }
    return join(parts, needs_all ? comma() : word(" or "));
  }
  const Math value = core.is(Op::Select)  ? (*this)(core[0] * core[1] + !core[0] * core[2])
                     : core.is(Op::Param) ? symbols.of(Sort::Param, core.id())
                     : is_condition(core) ? (*this)(core.operands())
                                          : (*this)(core);
  return row({value, relation("="), numeral(holds ? 1 : 0)});
}

Math Notation::limits(const Scope& scope) {
  const Exprs conditions = conjuncts(scope.guard);
  Maths lines;
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    const Math line =
        conditions[i].is(Op::Or) ? fenced(condition(conditions[i])) : condition(conditions[i]);
    if (conditions.size() > 2 && i % 2 == 1) {
      lines.back() = join({lines.back(), line});
    } else {
      lines.push_back(line);
    }
  }
  const auto orders_them = [&](const Expr& e) {
    return e.is(Op::Less) && sorted(e.operands()) == sorted(scope.variables);
  };
  if (!mentions(scope.guard, orders_them)) lines.insert(lines.begin(), (*this)(scope.variables));
  return lines.size() == 1 ? lines[0] : Math{Math::Kind::Stack, {}, lines};
}

Text Notation::for_each(const Scope& scope, const std::string& start, const std::string& each) {
  Texts loops;
  for (const Expr& loop : scope.variables) {
    const Text name = (*this)(loop);
    loops.push_back(loop.type().kind == Kind::Row
                        ? "row " + name + " of " + code(model.tables[loop.type().of].name)
                        : noun_of(model, loop.type()) + " " + name);
  }
  const Expr guard = simplify(scope.guard);
  if (loops.empty()) {
    return guard.is_true() ? Text() : (start == "For" ? "If " : "if ") + Text(condition(guard));
  }
  return start + " " + each + " " + listed(loops) +
         (guard.is_true() ? Text() : " where " + Text(condition(guard)));
}

}  // namespace gtm::teach
