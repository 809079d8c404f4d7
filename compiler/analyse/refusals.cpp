// What the checker says of an expression that cannot stand where it does.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/analyse/checker.hpp"
#include "compiler/model/statements.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {

void Checker::fail_type(const Expr& value, Type expected, const Span& span) const {
  const Type actual = value.type();
  const auto phrase = [&](Type type) { return describe(type, model_); };
  std::string help;
  if (expected.is_number() && !actual.is_number()) {
    help = "members and rows are labels: they allow only `==` and `!=`";
  } else if (in_ == In::Family && expected.is_number()) {
    help = expected == int_type ? "declare the statistic as `real`, or what is added to it as `int`"
                                : fmt::format("compare it, as in `{} > 0`", span.text());
  } else if (expected == bool_type) {
    help = fmt::format("compare it, as in `{} > 0`, or declare the column as `bool`", span.text());
  } else if (expected == int_type) {
    help = "use a column that is declared as `int`";
  } else if (model_.is_open(expected) && actual.is_number()) {
    help = "the members of an open plate have no numbers; compare with another latent variable";
  } else if (expected.kind == Kind::MemberPair) {
    help = "write the pair in braces: `{g, h}`";
  } else {
    help =
        fmt::format("use a loop variable, column or latent variable that is {}", phrase(expected));
    const Table* table = actual.kind == Kind::Row ? &model_.tables[actual.of] : nullptr;
    for (const Column& column : table != nullptr ? table->columns : std::vector<Column>{}) {
      if (column.type == expected) {
        help = fmt::format("did you mean `{}.{}`?", span.text(), column.name);
      }
    }
  }
  fail(span,
       fmt::format("expected {}, but `{}` is {}",
                   expected == real_type ? "a number" : phrase(expected), span.text(),
                   phrase(actual)),
       help);
}

std::vector<std::string> Checker::in_reach(Type type) const {
  std::vector<std::string> found;
  const Exprs& loops = context_.scope.variables;
  for (const Expr& loop : loops) {
    if (loop.type() == type) found.push_back(loop.name());
    if (loop.type().kind != Kind::Row) continue;
    for (const Column& column : model_.tables[loop.type().of].columns) {
      if (column.type == type) found.push_back(loop.name() + "." + column.name);
    }
  }
  for (const Latent& latent : model_.latents) {
    if (latent.type != type) continue;
    std::vector<std::string> indices;
    for (const Expr& declared : latent.indices) {
      const auto loop = std::ranges::find(loops, declared.type(), &Expr::type);
      indices.push_back(loop != loops.end() ? loop->name() : "...");
    }
    found.push_back(indices.empty() ? latent.name
                                    : fmt::format("{}[{}]", latent.name, fmt::join(indices, ", ")));
  }
  return found;
}

Expr Checker::index_value(const Expr& value, Type expected, const Span& span,
                          const std::string& indexed) const {
  if (value.type() == expected || value.type().is_number() || expected.kind == Kind::MemberPair) {
    return convert(value, expected, span);
  }
  const std::vector<std::string> choices = in_reach(expected);
  fail(span,
       fmt::format("this index of `{}` must be {}, but `{}` is {}", indexed,
                   describe(expected, model_), span.text(), describe(value.type(), model_)),
       choices.empty()
           ? fmt::format("no loop variable, column or latent variable here is one; check the loop "
                         "in which `{}` is declared",
                         indexed)
           : fmt::format("did you mean `{}`?", fmt::join(choices, "` or `")));
}

void Checker::require_no_latent(const Expr& expr, const Span& span, std::string_view what,
                                std::string_view help) const {
  for (const Expr& latent : latents_in(expr)) {
    fail(span,
         fmt::format("{} cannot depend on the latent variable `{}`", what,
                     model_.latents[latent.id()].name),
         help);
  }
}

void Checker::require_not_sampled(const Expr& expr, const Span& span, std::string_view what) const {
  for (const Expr& param : collect(expr, [&](const Expr& e) { return model_.is_sampled(e); })) {
    fail(span, fmt::format("{} cannot depend on `{}`, which is sampled", what, param.name()),
         "use a param without `~` here");
  }
}

void Checker::refuse_bare_column(const ast::Name& name) const {
  if (in_ == In::Family) return;
  std::string help;
  for (const Table& table : model_.tables) {
    if (find_named(table.columns, name.text) < 0) continue;
    help = fmt::format("loop over the rows, `for n in {} {{ }}`, and write `n.{}`", table.name,
                       name.text);
  }
  for (const Expr& loop : context_.scope.variables) {
    if (loop.type().kind == Kind::Row &&
        find_named(model_.tables[loop.type().of].columns, name.text) >= 0) {
      help = fmt::format("write `{}.{}`", loop.name(), name.text);
    }
  }
  if (help.empty()) return;
  fail(name.span, fmt::format("`{}` is a column, so it is read from a row", name.text), help);
}

}  // namespace gtm
