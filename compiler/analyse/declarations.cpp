// Statements that name something and draw nothing.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>

#include "compiler/analyse/analyser.hpp"
#include "compiler/analyse/definitions.hpp"
#include "compiler/analyse/families.hpp"
#include "compiler/model/evaluate.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

using Form = ast::Expr::Form;

/// Leaves room to pad a row of candidates and still number it in 32 bits.
constexpr int max_plate_size = 1'000'000'000;
/// Each cell of a sampled param is a column of the trace.
constexpr int max_param_cells = 100'000;

std::optional<double> parse_setting(std::string_view text, Type type) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  if (type == bool_type) {
    if (text == "true" || text == "1") return 1;
    return text == "false" || text == "0" ? std::optional(0.0) : std::nullopt;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool whole_text = error == std::errc() && end == text.data() + text.size();
  return whole_text && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

void apply_setting(Param& param, const Setting& setting) {
  std::string_view text = setting.value;
  param.overridden = true;
  param.is_list = text.starts_with('[') && text.ends_with(']');
  if (param.is_list) text = text.substr(1, text.size() - 2);
  param.values.clear();
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t stop =
        param.is_list ? std::min(text.find(',', start), text.size()) : text.size();
    const std::optional<double> value = parse_setting(text.substr(start, stop - start), param.type);
    if (!value) {
      throw UsageError(fmt::format("{}: error: --set {}={}: `{}` takes {}", param.span.place(),
                                   setting.name, printable(setting.value), param.name,
                                   param.type == bool_type
                                       ? "`true` or `false`"
                                       : "a number such as 0.5, or a list such as [0.4,0.9]"));
    }
    param.values.push_back(*value);
    start = stop + 1;
  }
}

}  // namespace

double Analyser::known_value(const ast::Expr& syntax, std::string_view what) {
  Checker check = checker();
  const Expr value = check.constant(syntax, what);
  check.require_not_sampled(value, syntax.span, what);
  if (mentions(value, [&](const Expr& e) {
        return e.is(Op::Size) && !model_.plates[e.id()].is_fixed();
      })) {
    fail(syntax.span,
         fmt::format("{} is needed before the data are read, so it cannot use their sizes", what),
         "use a param, and give it with --set");
  }
  const double known = evaluate_constant(value, model_, 0);
  if (!std::isfinite(known)) {
    fail(syntax.span, fmt::format("{} must be a finite number, and this is {}", what, known));
  }
  return known;
}

void Analyser::analyse(const ast::Param& param, const ast::Statement& statement) {
  require_top_level(statement, "param");
  const bool is_list = param.value.form == Form::List;
  const bool is_bool = !is_list && checker().value(param.value).type() == bool_type;
  Param declared{{param.name.text, statement.doc, statement.span},
                 is_bool ? bool_type : real_type,
                 {},
                 is_list,
                 false,
                 {}};
  for (const ast::Expr& element :
       is_list ? std::span(param.value.operands) : std::span(&param.value, 1)) {
    declared.values.push_back(known_value(element, "a param's value"));
  }
  for (const Setting& setting : settings_) {
    if (setting.name == declared.name) apply_setting(declared, setting);
  }
  if (param.prior) sample_under(declared, *param.prior);
  names_.declare(param.name, ParamSymbol{static_cast<int>(model_.params.size()),
                                         spread_over(declared, param.plates)});
  model_.params.push_back(declared);
}

Exprs Analyser::spread_over(Param& param, const std::vector<ast::Expr>& plates) {
  if (plates.empty()) return {};
  std::vector<int> all;
  double cells = 1;
  for (const ast::Expr& syntax : plates) {
    for (const int id : checker().plates(syntax)) {
      if (!model_.plates[id].is_fixed()) {
        fail(syntax.span,
             fmt::format("`{}` has no fixed size, so a param cannot run over it",
                         model_.plates[id].name),
             "give one number for all members, or read them from a table with a key");
      }
      all.push_back(id);
      cells *= model_.plates[id].fixed_size;
    }
  }
  if (cells > max_param_cells ||
      (param.is_list && cells != static_cast<double>(param.values.size()))) {
    fail(param.span,
         fmt::format("`{}` has {} cells, and is given {}", param.name, cells,
                     counted(std::ssize(param.values), "value")),
         fmt::format("give one number for each cell, or one for all; the limit is {}",
                     counted(max_param_cells, "cell")));
  }
  param.values.resize(static_cast<std::size_t>(cells), param.values[0]);
  param.is_list = true;
  return member_variables(all, Role::Value, "v");
}

void Analyser::sample_under(Param& param, const ast::Expr& prior) {
  const ast::Family* family = prior.form == Form::Call ? library_.family(prior.text) : nullptr;
  if (family == nullptr || !has_density_of_one_number(*family) || param.type == bool_type) {
    std::vector<const ast::Family*> priors = library_.families();
    std::erase_if(priors,
                  [](const ast::Family* each) { return !has_density_of_one_number(*each); });
    fail(prior.span, "a sampled param needs a prior with a density over one positive number",
         "use " + list_signatures(priors));
  }
  for (const ast::Expr& argument : prior.operands) {
    known_value(argument, "the prior of a sampled param");
  }
  Checker check = checker();
  const Arguments arguments = bind_arguments(family->name, family->arguments, prior, check);
  add_requirements(model_, family->name, family->requirements, arguments, {});
  const Expr density = log_density(model_, *family, arguments);
  for (const double start : param.values) {
    const Expr at_start = substitute(
        density, {{variable(Role::Value, 0, real_type, {}), constant(real_type, start)}});
    if (start > 0 && std::isfinite(evaluate_constant(at_start, model_, 0))) continue;
    fail(param.span,
         fmt::format("`{}` starts at {}, where its prior has no density", param.name, start),
         "start it at a positive value that the prior allows, and give the prior positive "
         "arguments");
  }
  param.log_prior = density;
}

int Analyser::plate_size(const ast::Expr& syntax, const std::string& plate) {
  const double size = known_value(syntax, "a plate's size");
  if (size >= 1 && size <= max_plate_size && size == std::floor(size)) {
    return static_cast<int>(size);
  }
  const bool set = mentions(checker().value(syntax), [&](const Expr& e) {
    return e.is(Op::Param) && model_.params[e.id()].overridden;
  });
  fail(syntax.span,
       fmt::format("{}`{}` would have {} members", set ? "with this --set, " : "", plate, size),
       "a plate's size is a whole number from 1 to 1,000,000,000");
}

void Analyser::analyse(const ast::Plate& plate, const ast::Statement& statement) {
  require_top_level(statement, "plate");
  for (const ast::Name& name : plate.names) {
    if (name.text == "int" || name.text == "real" || name.text == "bool") {
      fail(name.span, fmt::format("`{}` is a type of column", name.text), "choose another name");
    }
    Plate declared{{name.text, statement.doc, name.span}};
    if (plate.open) declared.members = Plate::Members::Open;
    if (plate.size) {
      declared.members = Plate::Members::Fixed;
      declared.fixed_size = plate_size(*plate.size, name.text);
      declared.size_param = find_named(model_.params, plate.size->span.text());
    }
    names_.declare(name, PlatesSymbol{{static_cast<int>(model_.plates.size())}});
    model_.plates.push_back(declared);
  }
}

Type Analyser::column_type(const ast::TypedName& column) {
  if (column.type.size() > 1 || !column.over.empty()) {
    fail(column.type_span(), "a column holds one value",
         "a table is in long form: give each value a row, and a column that says whose it is");
  }
  if (const std::optional<Type> type = number_type(column)) return *type;
  const ast::Name& name = column.type[0];
  const int plate = find_named(model_.plates, name.text);
  if (plate < 0) {
    std::vector<std::string> types = names_of(model_.plates);
    types.insert(types.end(), {"int", "real", "bool"});
    const bool is_number = name.text == "float" || name.text == "double";
    fail(name.span, fmt::format("`{}` is not a plate or a type of column", name.text),
         is_number
             ? "write `real`"
             : suggest(
                   name.text, types,
                   "labels need a plate, declared above as in `plate Word`; the types so far are"));
  }
  if (model_.plates[plate].is_open()) {
    fail(name.span, fmt::format("`{}` is open, so no column can hold its members", name.text),
         "an open plate's members exist only while latent variables use them; use a plate that is "
         "not open");
  }
  return {Kind::Member, plate};
}

void Analyser::analyse(const ast::Data& data, const ast::Statement& statement) {
  require_top_level(statement, "data");
  if (data.columns.empty()) {
    fail(statement.span, "a table needs a column", "write `data tokens(doc: Doc, word: Word)`");
  }
  Table table{{data.name.text, statement.doc, statement.span}, {}, {}};
  for (const ast::TypedName& column : data.columns) {
    if (find_named(table.columns, column.name.text) >= 0) {
      fail(column.name.span,
           fmt::format("`{}` already has a column `{}`", table.name, column.name.text),
           "choose another name");
    }
    table.columns.push_back({column.name.text, column_type(column)});
  }
  for (const ast::Name& name : data.key) {
    const int column = column_named(table, name);
    if (std::ranges::count(table.key, column) > 0) {
      fail(name.span, "this column is in the key twice", "name it once");
    }
    table.key.push_back(column);
  }
  names_.declare(data.name, TableSymbol{static_cast<int>(model_.tables.size())});
  model_.tables.push_back(table);
}

void Analyser::analyse(const ast::Let& let, const ast::Statement& /*statement*/) {
  Checker check = checker();
  const std::optional<ParameterSymbol> instance = check.instance(let.value);
  const Symbol* same = let.value.form == Form::Name ? names_.find(let.value.text) : nullptr;
  const bool is_param = same != nullptr && std::holds_alternative<ParamSymbol>(*same);
  names_.declare(let.name,
                 instance   ? Symbol(*instance)
                 : is_param ? *same
                            : Symbol(check.value(let.value)),
                 false);
}

void Analyser::analyse(const ast::Weight& weight, const ast::Statement& statement) {
  require_top_level(statement, "weight");
  const Symbol& symbol = names_.at(weight.parameter);
  const auto* parameter = std::get_if<ParameterSymbol>(&symbol);
  if (parameter == nullptr || parameter->keys ||
      model_.parameters[parameter->id].is_count_table()) {
    fail(weight.parameter.span,
         fmt::format("only a parameter has a marginal likelihood to weight, and `{}` is not one",
                     weight.parameter.text),
         "name something that is drawn from a prior such as `Dirichlet`");
  }
  if (!weighted_.insert(parameter->id).second) {
    fail(statement.span, fmt::format("`{}` already has a weight", weight.parameter.text),
         "multiply the two into one");
  }
  Checker check = checker();
  const Expr power = check.constant(weight.power, "a weight");
  check.require_not_sampled(power, weight.power.span, "a weight");
  model_.parameters[parameter->id].weight = power;
  model_.requirements.push_back({weight.power.span,
                                 {},
                                 !less(power, 0) && less(power, number(infinity)),
                                 "a weight is a finite number, 0 or more",
                                 {{std::string(weight.power.span.text()), power}}});
}

void Analyser::analyse(const ast::Use& use, const ast::Statement& statement) {
  require_top_level(statement, "use");
  Source source;
  try {
    source = read_used_(use.file.text);
  } catch (const UserError&) {
    fail(use.file.span, fmt::format("cannot read `{}`", use.file.text),
         "`use` names a file in the model's folder");
  }
  model_.used.push_back(std::make_shared<const Source>(Source{use.file.text, source.text}));
  body(library_.read_file(std::move(source)));
}

void Analyser::analyse(const ast::Family& family, const ast::Statement& statement) {
  require_top_level(statement, "family");
  library_.add(statement);
  check_definition(family);
}

void Analyser::analyse(const ast::Distribution& distribution, const ast::Statement& statement) {
  require_top_level(statement, "distribution");
  library_.add(statement);
  check_definition(distribution);
}

}  // namespace gtm
