// The built-in functions.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/analyse/checker.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

struct Function {
  std::string name;
  Op op;
  std::size_t arity;
  std::string form;
};

const std::vector<Function>& family_functions() {
  static const std::vector<Function> functions = {
      {"log", Op::Log, 1, "log(x)"},
      {"exp", Op::Exp, 1, "exp(x)"},
      {"log_gamma", Op::LogGamma, 1, "log_gamma(x)"},
      {"log_rising", Op::LogRising, 2, "log_rising(x, n)"},
      {"min", Op::Min, 2, "min(a, b)"},
      {"max", Op::Max, 2, "max(a, b)"},
      {"sum", Op::Sum, 2, "sum(v in P, TERM)"},
  };
  return functions;
}

/// One search may stand inside another.
int depth_of_sums(const RowPattern& pattern) {
  std::size_t sums = 0;
  for (const std::optional<Expr>& value : pattern) {
    sums += collect(value.value_or(0), [](const Expr& e) { return e.is(Op::Sum); }).size();
  }
  return static_cast<int>(sums);
}

}  // namespace

Expr Checker::call(const ast::Expr& syntax) {
  if (syntax.text == "size") {
    require_operands(syntax, 1, "size(Plate)");
    Exprs sizes;
    for (const int id : plates(syntax.operands[0])) {
      const Plate& plate = model_.plates[id];
      if (plate.is_open() && in_ == In::Model) {
        fail(syntax.span, fmt::format("`{}` is open, so it has no fixed size", plate.name),
             "use a param, or give the plate a size");
      }
      sizes.push_back(named(Op::Size, id, int_type, plate.name));
    }
    return sizes.size() == 1 ? sizes[0] : make(Op::Mul, sizes);
  }
  if (in_ == In::Family) return family_call(syntax);
  if (syntax.text == "first" || syntax.text == "prev") return neighbour(syntax);
  if (syntax.text == "has") return has(syntax);
  fail(syntax.span, fmt::format("`{}` is not a function that a model can call", syntax.text),
       suggest(syntax.text, {"size", "has", "first", "prev"},
               "a distribution stands after `~`, and other functions are applied to the data "
               "beforehand; a model has only"));
}

Expr Checker::has(const ast::Expr& syntax) {
  const auto is_name = [](const ast::Expr& e) { return e.form == ast::Expr::Form::Name; };
  const auto* symbol = !syntax.operands.empty() && is_name(syntax.operands[0])
                           ? std::get_if<TableSymbol>(&names_.at(head_of(syntax.operands[0])))
                           : nullptr;
  if (symbol == nullptr) {
    fail(syntax.span, "`has` asks about a table of data, which is named first",
         "write it as in `has(edges, i, j)`");
  }
  const Table& table = model_.tables[symbol->id];
  RowPattern pattern;
  std::vector<Span> spans;
  for (const ast::Expr& operand : std::span(syntax.operands).subspan(1)) {
    if (is_name(operand) && operand.text == "_") {
      pattern.emplace_back();
    } else {
      for (const Expr& part : parts(operand)) pattern.emplace_back(part);
    }
    spans.resize(pattern.size(), operand.span);
  }
  if (pattern.size() != table.columns.size()) {
    fail(syntax.span,
         fmt::format("`{}` has {}, and `has` takes a value for each, not {}", table.name,
                     counted(std::ssize(table.columns), "column"), pattern.size()),
         fmt::format("write `has({}, {})`, with `_` for a column that may hold anything",
                     table.name, fmt::join(names_of(table.columns), ", ")));
  }

  // Numbers have no place in an index, so a table is searched for them row by row.
  bool is_indexed = pattern.size() <= max_pattern_columns;
  const Expr row =
      variable(Role::Summed, first_free_sum + depth_of_sums(pattern), {Kind::Row, symbol->id}, "r");
  Expr matches = boolean(true);
  for (int i = 0; i < std::ssize(pattern); ++i) {
    std::optional<Expr>& wanted = pattern[i];
    if (!wanted) continue;
    const auto& [name, type] = table.columns[i];
    wanted = index_value(*wanted, type.is_finite() ? type : real_type, spans[i], table.name);
    matches = matches && equal(named(Op::Column, i, type, name, {row}), *wanted);
    is_indexed = is_indexed && type.is_finite();
  }
  return is_indexed ? has_row(symbol->id, table.name, pattern) : less(0, sum({{row}, matches}, 1));
}

Expr Checker::neighbour(const ast::Expr& syntax) {
  require_operands(syntax, 1, syntax.text + "(n)");
  const Expr row = value(syntax.operands[0]);
  const std::string_view written = syntax.operands[0].span.text();
  const auto order = context_.orders.find(row);
  if (!row.is(Op::Prev) && order == context_.orders.end()) {
    fail(syntax.operands[0].span,
         fmt::format("`{}` needs the variable of a loop over rows", syntax.text),
         "write the loop as in `for n in tokens by sentence { }`");
  }
  const int grouping = row.is(Op::Prev) ? row.id() : order->second;
  Expr first = named(Op::First, grouping, bool_type, "first", {row});
  if (syntax.text == "first") return first;
  if (!contains(conjuncts(context_.scope.guard), !first)) {
    fail(syntax.span, fmt::format("`{}` may be the first row, which has none before it", written),
         fmt::format("put this in the `else` of `if first({}) {{ }}`", written));
  }
  return named(Op::Prev, grouping, row.type(), "prev", {row});
}

Expr Checker::family_call(const ast::Expr& syntax) {
  const int found = find_named(family_functions(), syntax.text);
  if (found < 0) {
    fail(syntax.span, fmt::format("`{}` is not a function", syntax.text),
         suggest(syntax.text, names_of(family_functions()), "a family can call `size`,"));
  }
  const Function& function = family_functions()[found];
  require_operands(syntax, function.arity, function.form);
  if (function.op == Op::Sum) return family_sum(syntax);
  Exprs operands;
  for (const ast::Expr& operand : syntax.operands) operands.push_back(number(operand));
  return make(function.op, operands);
}

Expr Checker::family_sum(const ast::Expr& syntax) {
  const ast::Expr& binder = syntax.operands[0];
  if (binder.form != ast::Expr::Form::Binder) {
    fail(binder.span, "expected what to sum over", "write `sum(v in P, TERM)`");
  }
  const Exprs variables =
      member_variables(plates(binder.operands[0]), Role::Summed, binder.text, sum_depth_);
  Names inner = names_;
  inner.declare({binder.text, binder.span}, symbol_of(variables));
  Checker body(model_, inner, context_, in_);
  body.sum_depth_ = sum_depth_ + static_cast<int>(variables.size());
  return sum(variables, body.number(syntax.operands[1]));
}

}  // namespace gtm
