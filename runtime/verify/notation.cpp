#include "runtime/verify/notation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

using Form = ast::Expr::Form;

const std::vector<std::string>& functions() {
  static const std::vector<std::string> names = {
      "sum", "product", "size", "rising", "log_rising", "gamma", "log_gamma", "log",
      "exp", "min",     "max",  "first",  "last",       "prev",  "next",      "has"};
  return names;
}

Expr exp(const Expr& x) { return make(Op::Exp, {x}); }
Expr log(const Expr& x) { return make(Op::Log, {x}); }

/// Each piece that the Checker does not know is translated here, and handed to it under a name.
class Translator {
 public:
  Translator(Model& model, const Joint& joint, std::vector<Local> locals)
      : model_(model), joint_(joint), locals_(std::move(locals)) {
    for (const auto& [name, value] : locals_) names_.declare(name, value);
    declare_all(model.params, [](int id) { return ParamSymbol{id}; });
    declare_all(model.plates, [](int id) { return PlatesSymbol{{id}}; });
    declare_all(model.tables, [](int id) { return TableSymbol{id}; });
    declare_all(model.latents, [](int id) { return LatentSymbol{id}; });
  }

  Expr number(const ast::Expr& syntax) {
    const ast::Expr plain = lowered(syntax);
    return checker().number(plain);
  }

 private:
  template <class Things, class Make>
  void declare_all(const Things& things, Make symbol) {
    for (int id = 0; id < std::ssize(things); ++id) {
      if (names_.find(things[id].name) == nullptr) {
        names_.declare({things[id].name, things[id].span}, symbol(id));
      }
    }
  }

  /// The locals stand as its loops, so that an error can suggest them by name.
  Checker checker(Checker::In in = Checker::In::Family) {
    Context context;
    for (const auto& [name, local] : locals_) {
      context.scope.variables.push_back(
          named(Op::Variable, local.id(), local.type(), name.text, {}, local.slot()));
    }
    return {model_, names_, context, in};
  }

  Expr value(const ast::Expr& syntax) {
    const ast::Expr plain = lowered(syntax);
    return checker().value(plain);
  }

  ast::Expr lowered(ast::Expr syntax) {
    if (const std::optional<Expr> meaning = translate(syntax)) {
      const ast::Name name{fmt::format("#{}", names_.mark()), syntax.span};
      names_.declare(name, *meaning);
      return {Form::Name, name.text, syntax.span, {}};
    }
    if (syntax.form == Form::Name && names_.find(syntax.text) == nullptr && syntax.text != "true" &&
        syntax.text != "false") {
      fail_unknown(syntax.span, syntax.text);
    }
    for (ast::Expr& operand : syntax.operands) operand = lowered(operand);
    return syntax;
  }

  std::optional<Expr> translate(const ast::Expr& syntax) {
    const std::vector<ast::Expr>& parts = syntax.operands;
    if (syntax.form == Form::Call) return call(syntax);
    if (syntax.form == Form::List && parts.size() == 1) {
      return select(!equal(number(parts[0]), 0), 1, 0);
    }
    if (syntax.form == Form::Binary && syntax.text == "^") {
      // A factor of 0 switches its product off, so that 0^0 is 1.
      return exp(number(parts[1]) * log(number(parts[0])));
    }
    const ast::Expr& head = syntax.form == Form::Index ? parts[0] : syntax;
    if (head.form == Form::Column && head.operands[0].form == Form::Name &&
        owns_counts(head.operands[0].text)) {
      return count(syntax, head.operands[0].text + "." + head.text);
    }
    if (syntax.form != Form::Index || head.form != Form::Name) return std::nullopt;
    const int parameter = find_named(model_.parameters, head.text);
    if (parameter >= 0 && model_.parameters[parameter].is_count_table()) {
      return count(syntax, head.text + ".n");
    }
    if (std::get_if<ParamSymbol>(names_.find(head.text)) == nullptr) return std::nullopt;
    Exprs cells;
    for (const ast::Expr& index : brackets_of(syntax)) {
      if (cells.emplace_back(value(index)).type().kind != Kind::Member) {
        fail(index.span, "a param is indexed by members of a plate");
      }
    }
    return checker().per_value(head, cells, {});
  }

  [[nodiscard]] static bool is_readable(const Tally& tally) {
    return tally.use != Tally::Use::Base && !tally.is_local();
  }

  [[nodiscard]] bool owns_counts(const std::string& name) const {
    return std::get_if<Expr>(names_.find(name)) == nullptr &&
           std::ranges::any_of(joint_.tallies, [&](const Tally& tally) {
             return is_readable(tally) && tally.name == name;
           });
  }

  Expr count(const ast::Expr& syntax, const std::string& name) {
    ast::Expr indexed{Form::Index, "", syntax.span, {{Form::Name, name, syntax.span, {}}}};
    for (const ast::Expr& index : brackets_of(syntax)) indexed.operands.push_back(lowered(index));
    for (int id = 0; id < std::ssize(joint_.tallies); ++id) {
      const Tally& tally = joint_.tallies[id];
      for (std::size_t field = 0; is_readable(tally) && field < tally.fields.size(); ++field) {
        if (tally.name + "." + tally.fields[field].name != name) continue;
        return read_cell(joint_.tallies, id, checker().indices(indexed, tally.indices))[field];
      }
    }
    fail_unknown(syntax.span, name);
  }

  std::optional<Expr> call(const ast::Expr& syntax) {
    const std::string& name = syntax.text;
    const std::vector<ast::Expr>& parts = syntax.operands;
    if (std::ranges::count(functions(), name) == 0) {
      fail(syntax.span, fmt::format("`{}` is not a function", name),
           suggest(name, functions(), "the functions are"));
    }
    if (name == "sum" || name == "product") return fold(syntax);
    if (name == "first" || name == "last" || name == "prev" || name == "next") {
      return neighbour(syntax);
    }
    if (name == "has") {
      ast::Expr plain = syntax;
      for (ast::Expr& operand : plain.operands) {
        if (operand.text != "_") operand = lowered(operand);
      }
      return checker(Checker::In::Model).value(plain);
    }
    if (name == "rising") {
      require_operands(syntax, 2, "rising(x, n)");
      return exp(make(Op::LogRising, {number(parts[0]), number(parts[1])}));
    }
    if (name == "gamma") {
      require_operands(syntax, 1, "gamma(x)");
      return exp(make(Op::LogGamma, {number(parts[0])}));
    }
    if (name != "size") return std::nullopt;
    require_operands(syntax, 1, "size(Plate)");
    return sum(members(parts[0], "v"), 1);
  }

  /// Of an open plate, the members that other variables hold.
  Scope members(const ast::Expr& plates, const std::string& name) {
    Scope scope(member_variables(checker().plates(plates), Role::Summed, name, depth_));
    for (const Expr& member : scope.variables) {
      for (const OpenPlate& open : joint_.open_plates) {
        if (open.plate != member.type().of) continue;
        scope.guard = scope.guard && !is_empty(read_cell(joint_.tallies, open.members, {member}));
      }
    }
    return scope;
  }

  Expr fold(const ast::Expr& syntax) {
    const std::string form = syntax.text + "(v in PLATE_OR_TABLE, TERM)";
    require_operands(syntax, 2, form);
    const ast::Expr& binder = syntax.operands[0];
    if (binder.form != Form::Binder) {
      fail(binder.span, "expected what to run over", "write `" + form + "`");
    }
    const ast::Expr& range = binder.operands[0];
    const int table = range.form == Form::Name ? find_named(model_.tables, range.text) : -1;
    const Scope scope =
        table < 0 ? members(range, binder.text)
                  : Scope({variable(Role::Summed, depth_, {Kind::Row, table}, binder.text)});
    if (names_.find(binder.text) != nullptr) {
      fail(binder.span, fmt::format("`{}` is taken", binder.text), "choose another name");
    }
    Translator inner = *this;
    inner.names_.declare({binder.text, binder.span}, symbol_of(scope.variables));
    inner.locals_.push_back({{binder.text, binder.span}, scope.variables[0]});
    inner.depth_ += static_cast<int>(scope.variables.size());
    const Expr term = inner.number(syntax.operands[1]);
    return syntax.text == "sum" ? sum(scope, term) : exp(sum(scope, log(term)));
  }

  Expr neighbour(const ast::Expr& syntax) {
    require_operands(syntax, 1, syntax.text + "(n)");
    const Expr row = value(syntax.operands[0]);
    const auto orders_row = [&](const Expr& e) {
      return e.is(Op::First) && e[0].type() == row.type();
    };
    for (const Draw& draw : model_.draws) {
      for (const Expr& first : collect(draw.scope.guard, orders_row)) {
        if (syntax.text == "first" || syntax.text == "last") {
          return named(syntax.text == "first" ? Op::First : Op::Last, first.id(), bool_type,
                       syntax.text, {row});
        }
        return named(syntax.text == "prev" ? Op::Prev : Op::Next, first.id(), row.type(),
                     syntax.text, {row});
      }
    }
    fail(syntax.operands[0].span,
         fmt::format("`{}` needs a row of a table that the model reads in order", syntax.text));
  }

  [[noreturn]] void fail_unknown(const Span& span, const std::string& name) const {
    std::string help = "a formula can read";
    const auto line = [&](const std::string& written, const std::string& meaning) {
      help += fmt::format("\n    {:38}  {}", written, meaning);
    };
    for (const auto& [local, value] : locals_) {
      const Type type = value.type();
      line(local.text,
           (value.is_variable(Role::Candidate) ? "the candidate " : "a ") + model_.name_of(type));
      for (const Column& column :
           type.kind == Kind::Row ? model_.tables[type.of].columns : std::vector<Column>{}) {
        line(local.text + "." + column.name, "its " + model_.name_of(column.type));
      }
    }
    for (const Tally& tally : joint_.tallies) {
      for (const Field& field : is_readable(tally) ? tally.fields : std::vector<Field>{}) {
        line(written_shape(model_, tally.name + "." + field.name, tally.indices),
             "counted without this variable");
      }
    }
    for (const Latent& latent : model_.latents) {
      line(written_shape(model_, latent.name, latent.indices), "a latent variable");
    }
    for (const Param& param : model_.params) line(param.name, "a param");
    for (const Plate& plate : model_.plates) {
      line("size(" + plate.name + ")", "its number of members");
    }
    fail(span,
         owns_counts(name) ? fmt::format("`{}` is integrated out, so read its counts", name)
                           : fmt::format("`{}` is not defined", name),
         help);
  }

  Model& model_;
  const Joint& joint_;
  std::vector<Local> locals_;
  Names names_;
  int depth_ = 0;
};

}  // namespace

Expr read_weight(const Model& model, const Joint& joint, const std::vector<Local>& locals,
                 const ast::Expr& syntax) {
  // The Checker adds a requirement for each lookup, which must not bind the model's data.
  Model scratch = model;
  return Translator(scratch, joint, locals).number(syntax);
}

}  // namespace gtm
