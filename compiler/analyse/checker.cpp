// Literals, conversions and operators. The rest is in references, calls, cells and refusals.cpp.
#include "compiler/analyse/checker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "compiler/model/evaluate.hpp"
#include "compiler/syntax/faults.hpp"

namespace gtm {
namespace {

using Form = ast::Expr::Form;

Expr literal(const ast::Expr& syntax) {
  double value = 0;
  const std::string& text = syntax.text;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) {
    fail(syntax.span, "this number is out of range", "numbers lie between 1e-308 and 1e308");
  }
  return number(value);
}

}  // namespace

bool is_constant(const Expr& expr) {
  // Every node that reads data, a state or a variable comes before the operators.
  return !mentions(expr, [](const Expr& e) { return e.op() < Op::Add; });
}

std::string describe(Type type, const Model& model) {
  if (type.kind == Kind::Member) return fmt::format("a member of `{}`", model.name_of(type));
  return fmt::format("{} {}", type == int_type ? "an" : "a", model.name_of(type));
}

ast::Name head_of(const ast::Expr& syntax) {
  const ast::Expr& head = syntax.form == Form::Index ? syntax.operands[0] : syntax;
  if (head.form != Form::Name) {
    fail(head.span, "expected a name here",
         "several indices share one pair of brackets: `x[i, j]`");
  }
  return {head.text, head.span};
}

std::span<const ast::Expr> brackets_of(const ast::Expr& syntax) {
  return syntax.form == Form::Index ? std::span(syntax.operands).subspan(1)
                                    : std::span<const ast::Expr>();
}

bool mentions_name(const ast::Expr& syntax, std::string_view name) {
  return (syntax.form == Form::Name && syntax.text == name) ||
         std::ranges::any_of(syntax.operands,
                             [&](const ast::Expr& e) { return mentions_name(e, name); });
}

void require_operands(const ast::Expr& call, std::size_t count, std::string_view form) {
  if (call.operands.size() == count) return;
  fail(call.span,
       fmt::format("`{}` takes {}, not {}", call.text,
                   counted(static_cast<std::int64_t>(count), "argument"), call.operands.size()),
       fmt::format("write `{}`", form));
}

Exprs member_variables(const std::vector<int>& plates, Role role, const std::string& name,
                       int first) {
  Exprs variables;
  for (int i = 0; i < std::ssize(plates); ++i) {
    const std::string suffix = plates.size() > 1 ? std::to_string(i + 1) : "";
    variables.push_back(variable(role, first + i, {Kind::Member, plates[i]}, name + suffix));
  }
  return variables;
}

Symbol symbol_of(const Exprs& parts) {
  return parts.size() == 1 ? Symbol(parts[0]) : TupleSymbol{parts};
}

Expr Checker::value(const ast::Expr& syntax) {
  Expr result = dispatch(syntax);
  if (result.node_count() > max_expression_size) {
    fail(syntax.span,
         fmt::format("written out in full, this has more than {} parts", max_expression_size),
         "compute it beforehand, as a column of the data");
  }
  return result;
}

Expr Checker::dispatch(const ast::Expr& syntax) {
  switch (syntax.form) {
    case Form::Number: return literal(syntax);
    case Form::Name:
    case Form::Index: return name_or_index(syntax);
    case Form::Call: return call(syntax);
    case Form::Column: return column(syntax);
    case Form::Unary:
      return syntax.text == "-" ? -number(syntax.operands[0]) : !condition(syntax.operands[0]);
    case Form::Binary: return binary(syntax);
    case Form::Pair: return pair(syntax);
    case Form::Tuple:
      fail(syntax.span, "a tuple can stand only on the left of `~`", "write one value here");
    case Form::List:
      if (!cells_.empty()) return written_list(syntax);
      fail(syntax.span, "a list can stand only as a param's value or a Dirichlet's concentration",
           "write one value here");
    case Form::Binder:
      fail(syntax.span,
           "only the plate of a prior with a number for each member can name its cells",
           "write it as in `Dirichlet(k in Topic, alpha * has(labels, d, k))`");
  }
  throw InternalError("unknown form of expression");
}

Expr Checker::number(const ast::Expr& syntax) { return typed(syntax, real_type); }

Expr Checker::condition(const ast::Expr& syntax) { return typed(syntax, bool_type); }

Expr Checker::typed(const ast::Expr& syntax, Type expected) {
  return convert(value(syntax), expected, syntax.span);
}

Expr Checker::constant(const ast::Expr& syntax, std::string_view what) {
  Expr result = number(syntax);
  if (!is_constant(result)) {
    fail(syntax.span, fmt::format("{} must be constant", what),
         "build it from numbers, params and sizes");
  }
  return result;
}

Expr Checker::convert(const Expr& value, Type expected, const Span& span) const {
  const Type actual = value.type();
  if (actual == expected || (actual.is_number() && expected.is_number() && actual < expected)) {
    return value;
  }
  const bool names_member = expected.kind == Kind::Member && model_.plates[expected.of].is_fixed();
  if (!actual.is_number() || actual == bool_type || !is_constant(value) ||
      model_.mentions_sampled(value) || !(names_member || expected == int_type)) {
    fail_type(value, expected, span);
  }
  const double known = evaluate_constant(value, model_, not_a_number);
  if (known != std::floor(known)) {
    fail(span, fmt::format("this must be a whole number, and it is {}", known));
  }
  if (!names_member) return gtm::constant(int_type, known);
  const Plate& plate = model_.plates[expected.of];
  if (known < 1 || known > plate.fixed_size) {
    fail(span, fmt::format("`{}` has no member {}", plate.name, known),
         fmt::format("its members are 1 to {}", plate.fixed_size));
  }
  return gtm::constant(expected, known - 1);
}

std::vector<int> Checker::plates(const ast::Expr& syntax) {
  if (syntax.form == Form::Binary && syntax.text == "*") {
    std::vector<int> product = plates(syntax.operands[0]);
    std::ranges::copy(plates(syntax.operands[1]), std::back_inserter(product));
    return product;
  }
  if (syntax.form == Form::Binder) value(syntax);
  const auto* found =
      syntax.form == Form::Name ? std::get_if<PlatesSymbol>(&names_.at(head_of(syntax))) : nullptr;
  if (found != nullptr) return found->plates;
  if (syntax.form == Form::Number ||
      (syntax.form == Form::Name &&
       std::get_if<ParamSymbol>(names_.find(syntax.text)) != nullptr)) {
    fail(syntax.span, fmt::format("expected a plate, but `{}` is a number", syntax.text),
         fmt::format("name a plate; `plate Group = {}` declares one of that size", syntax.text));
  }
  fail(syntax.span, fmt::format("expected a plate, but `{}` is not one", syntax.span.text()),
       model_.plates.empty()
           ? "declare one first, as in `plate Topic = 20`"
           : suggest(syntax.span.text(), names_of(model_.plates), "the plates are"));
}

Expr Checker::pair(const ast::Expr& syntax) {
  const Expr first = value(syntax.operands[0]);
  const Expr second = value(syntax.operands[1]);
  const Type type = (first.type().is_number() ? second : first).type();
  if (type.kind != Kind::Member) {
    fail(syntax.span, "a pair holds two members of one plate", "write `{g, h}`");
  }
  const Expr a = convert(first, type, syntax.operands[0].span);
  const Expr b = convert(second, type, syntax.operands[1].span);
  for (const Expr& axis : context_.axes) {
    if (axis.is(Op::Pair) && (axis.operands() == Exprs{a, b} || axis.operands() == Exprs{b, a})) {
      return axis;
    }
  }
  return make(Op::Unordered, {a, b});
}

Expr Checker::equality(const ast::Expr& syntax) {
  const Expr a = value(syntax.operands[0]);
  const Expr b = value(syntax.operands[1]);
  if (a.type().is_number() && b.type().is_number()) return equal(a, b);
  if (a.type().is_number()) return equal(convert(a, b.type(), syntax.operands[0].span), b);
  return equal(a, convert(b, a.type(), syntax.operands[1].span));
}

Expr Checker::binary(const ast::Expr& syntax) {
  const std::string& op = syntax.text;
  if (op == "==") return equality(syntax);
  if (op == "!=") return !equality(syntax);
  if (op == "and" || op == "or") {
    // The right side is read only where the left has not settled the answer.
    const Expr left = condition(syntax.operands[0]);
    Checker narrowed = *this;
    narrowed.context_.scope.guard = context_.scope.guard && (op == "and" ? left : !left);
    const Expr right = narrowed.condition(syntax.operands[1]);
    return op == "and" ? left && right : left || right;
  }
  const Expr a = number(syntax.operands[0]);
  const Expr b = number(syntax.operands[1]);
  if (op == "+") return a + b;
  if (op == "-") return a - b;
  if (op == "*") return a * b;
  if (op == "/") return a / b;
  if (a.is(Op::Less) || (a.is(Op::Not) && a[0].is(Op::Less))) {
    fail(syntax.span, "comparisons do not chain", "write `a < b and b < c`");
  }
  if (op == "<") return less(a, b);
  if (op == ">") return less(b, a);
  return op == "<=" ? !less(b, a) : !less(a, b);
}

}  // namespace gtm
