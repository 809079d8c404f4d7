// Expressions that refer to something declared: names with their indices, lookups and columns.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/analyse/checker.hpp"
#include "compiler/syntax/faults.hpp"

namespace gtm {
namespace {

using Form = ast::Expr::Form;

std::size_t written_count(const Exprs& declared) {
  return declared.size() +
         std::ranges::count(declared, Kind::RowPair, [](const Expr& e) { return e.type().kind; });
}

}  // namespace

std::string written_shape(const Model& model, const std::string& name, const Exprs& indices) {
  std::vector<std::string> types;
  types.reserve(indices.size());
  for (const Expr& index : indices) {
    types.push_back(index.type().kind == Kind::MemberPair
                        ? fmt::format("{{{0}, {0}}}", model.plates[index.type().of].name)
                        : model.name_of(index.type()));
  }
  return types.empty() ? name : fmt::format("{}[{}]", name, fmt::join(types, ", "));
}

int column_named(const Table& table, const ast::Name& name) {
  const int column = find_named(table.columns, name.text);
  if (column >= 0) return column;
  fail(name.span, fmt::format("`{}` has no column `{}`", table.name, name.text),
       suggest(name.text, names_of(table.columns), "its columns are"));
}

Exprs Checker::parts(const ast::Expr& syntax) {
  const auto* tuple =
      syntax.form == Form::Name ? std::get_if<TupleSymbol>(names_.find(syntax.text)) : nullptr;
  return tuple != nullptr ? tuple->parts : Exprs{value(syntax)};
}

Exprs Checker::indices(const ast::Expr& syntax, const Exprs& declared) {
  Exprs written;
  std::vector<Span> spans;
  for (const ast::Expr& index : brackets_of(syntax)) {
    written = concat(written, parts(index));
    spans.resize(written.size(), index.span);
  }
  if (written.size() != written_count(declared)) {
    const std::string name = head_of(syntax).text;
    fail(syntax.span,
         fmt::format("`{}` takes {} {}, not {}", name, written_count(declared),
                     written_count(declared) == 1 ? "index" : "indices", written.size()),
         declared.empty()
             ? fmt::format("write `{}` alone", name)
             : fmt::format("it is indexed as `{}`", written_shape(model_, name, declared)));
  }

  Exprs result;
  std::size_t at = 0;
  for (const Expr& index : declared) {
    if (index.type().kind != Kind::RowPair) {
      result.push_back(index_value(written[at], index.type(), spans[at], head_of(syntax).text));
      ++at;
      continue;
    }
    // The two rows of a pair may be written apart, and in either order.
    const auto axis = std::ranges::find_if(context_.axes, [&](const Expr& e) {
      return e.type() == index.type() && contains(e.operands(), written[at]);
    });
    const auto partner = axis == context_.axes.end()
                             ? written.end()
                             : std::find(written.begin() + static_cast<std::ptrdiff_t>(at),
                                         written.end(), (*axis)[(*axis)[0] == written[at] ? 1 : 0]);
    if (partner == written.end()) {
      fail(spans[at], fmt::format("expected the two rows of a {}", model_.name_of(index.type())),
           "use both variables of a loop over the same pairs as in the declaration");
    }
    spans.erase(spans.begin() + (partner - written.begin()));
    written.erase(partner);
    result.push_back(*axis);
    ++at;
  }
  return result;
}

std::optional<ParameterSymbol> Checker::instance(const ast::Expr& syntax) {
  if (syntax.form != Form::Name && syntax.form != Form::Index) return std::nullopt;
  const auto* symbol = std::get_if<ParameterSymbol>(names_.find(head_of(syntax).text));
  if (symbol == nullptr) return std::nullopt;
  const Exprs keys =
      indices(syntax, symbol->keys ? Exprs{} : model_.parameters[symbol->id].indices);
  return ParameterSymbol{symbol->id, symbol->keys.value_or(keys)};
}

Expr Checker::name_or_index(const ast::Expr& syntax) {
  const ast::Name name = head_of(syntax);
  if (syntax.form == Form::Name && (name.text == "true" || name.text == "false")) {
    return boolean(name.text == "true");
  }
  if (names_.find(name.text) == nullptr) refuse_bare_column(name);
  const Symbol& symbol = names_.at(name);
  if (const auto* latent = std::get_if<LatentSymbol>(&symbol)) {
    return model_.own(latent->id).with(indices(syntax, model_.latents[latent->id].indices));
  }
  if (const auto* cells = std::get_if<PerValueSymbol>(&symbol)) {
    return substitute(cells->body, pair_up(cells->variables, indices(syntax, cells->variables)));
  }
  if (const auto* table = std::get_if<TableSymbol>(&symbol);
      table != nullptr && syntax.form == Form::Index) {
    return lookup(syntax, table->id);
  }
  if (const auto* parameter = std::get_if<ParameterSymbol>(&symbol)) {
    if (model_.parameters[parameter->id].is_count_table()) {
      fail(syntax.span,
           fmt::format("`{}` is a count table, which only `Empirical` can read", name.text),
           "draw its last key with `Empirical(TABLE[OTHER KEYS], SMOOTHING)`");
    }
    fail(syntax.span,
         fmt::format("`{}` is a parameter: it is integrated out, and has no value to compute with",
                     name.text),
         with_note("a parameter appears only as the whole argument of its conjugate distribution",
                   "its integral has a closed form only for draws straight from it; a fit reports "
                   "its posterior mean in `estimates/`"));
  }
  const auto* param_symbol = std::get_if<ParamSymbol>(&symbol);
  if (param_symbol == nullptr && !std::holds_alternative<Expr>(symbol)) {
    fail(
        name.span, fmt::format("`{}` is {}, not a value", name.text, describe(symbol)),
        std::holds_alternative<PlatesSymbol>(symbol)
            ? fmt::format("its number of members is `size({})`", name.text)
        : std::holds_alternative<TableSymbol>(symbol)
            ? fmt::format("loop over its rows, `for n in {} {{ }}`, and read `n.COLUMN`", name.text)
            : "use it as an index");
  }
  if (param_symbol != nullptr && !param_symbol->indices.empty() &&
      (syntax.form == Form::Index || cells_.empty())) {
    const Param& declared = model_.params[param_symbol->id];
    return named(Op::Param, param_symbol->id, declared.type, declared.name,
                 indices(syntax, param_symbol->indices));
  }
  indices(syntax, {});
  return param_symbol != nullptr ? param(param_symbol->id, syntax.span) : std::get<Expr>(symbol);
}

Expr Checker::param(int id, const Span& span) {
  const Param& declared = model_.params[id];
  if (declared.is_list && !cells_.empty()) return element(id, span);
  if (declared.is_list) {
    fail(span,
         fmt::format("one number is needed here, but {} `{}` a list",
                     declared.overridden ? "--set makes" : "the model makes", declared.name),
         "a list can stand only in the concentration of a Dirichlet over a plate of fixed size");
  }
  return named(Op::Param, id, declared.type, declared.name);
}

Expr Checker::lookup(const ast::Expr& syntax, int table) {
  const Table& declared = model_.tables[table];
  Exprs key;
  for (const int column : declared.key) {
    key.push_back(gtm::constant(declared.columns[column].type, 0));
  }
  if (key.empty() ||
      !std::ranges::all_of(key, [](const Expr& e) { return e.type().is_finite(); })) {
    fail(syntax.span, fmt::format("`{}` has no key of plates to look a row up by", declared.name),
         fmt::format("end its declaration with one, as in `key({})`, and give those columns a "
                     "plate as their type",
                     declared.columns[0].name));
  }
  const Type row_type{Kind::Row, table};
  Expr row = named(Op::Lookup, table, row_type, declared.name, indices(syntax, key));
  Requirement found{
      syntax.span,
      context_.scope,
      !equal(row, gtm::constant(row_type, -1)),
      fmt::format("the table `{}` needs a row for each key that is looked up", declared.name),
      {}};
  for (std::size_t i = 0; i < key.size(); ++i) {
    found.shown.push_back({std::string(brackets_of(syntax)[i].span.text()), row[i]});
  }
  model_.requirements.push_back(found);
  return row;
}

Expr Checker::column(const ast::Expr& syntax) {
  const Expr row = value(syntax.operands[0]);
  if (row.type().kind != Kind::Row) {
    fail(syntax.operands[0].span,
         fmt::format("`{}` is not a row, so it has no column `{}`", syntax.operands[0].span.text(),
                     syntax.text),
         "take a row from a loop over a table, or look one up by its key: `posts[p].author`");
  }
  const Table& table = model_.tables[row.type().of];
  const int id = column_named(table, {syntax.text, syntax.span});
  return named(Op::Column, id, table.columns[id].type, syntax.text, {row});
}

}  // namespace gtm
