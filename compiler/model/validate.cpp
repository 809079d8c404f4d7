#include "compiler/model/validate.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/model/mobility.hpp"
#include "compiler/model/signs.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

/// A requirement that must hold whatever values its outermost parts that pass `test` have. Each
/// becomes one more variable, and the loops that are then idle go.
Requirement for_any(Requirement requirement, const Predicate& test) {
  constexpr int first_number = 16;
  Substitution any_value;
  int number = first_number + static_cast<int>(requirement.scope.variables.size());
  for (const Expr& used : requirement.scope.variables) number = std::max(number, used.id() + 1);
  const Exprs loops = free_variables(requirement.condition);
  for (const Expr& part : collect(requirement.condition, test)) {
    // One that a sum runs over has many values at once.
    if (std::ranges::all_of(free_variables(part),
                            [&](const Expr& v) { return contains(loops, v); })) {
      any_value.emplace(part, variable(Role::Candidate, number++, part.type(), part.name()));
    }
  }
  requirement.condition = substitute(requirement.condition, any_value);
  for (auto& shown : requirement.shown) shown.value = substitute(shown.value, any_value);

  const Exprs needed = free_variables(requirement.condition);
  Exprs guard = conjuncts(substitute(requirement.scope.guard, any_value));
  std::erase_if(guard, [&](const Expr& condition) {
    return !is_data_only(condition) ||
           !std::ranges::all_of(free_variables(condition),
                                [&](const Expr& v) { return contains(needed, v); });
  });
  requirement.scope = {needed, conjunction(guard)};
  return requirement;
}

/// A latent may come to take any value.
Requirement over_data(const Requirement& requirement) {
  return for_any(requirement, [](const Expr& e) { return e.is(Op::Latent); });
}

Expr failures_of(const Requirement& requirement) {
  return sum(requirement.scope, !requirement.condition);
}

/// Counts the failures of a stricter requirement with fewer cases, if there is one: over documents
/// in place of their tokens, or over true and false in place of all that `has` is asked.
std::optional<Expr> quick_failures(const Requirement& requirement, const Database& database) {
  const auto cases = [&](const Requirement& each) {
    double count = 1;
    for (const Expr& loop : each.scope.variables) {
      count *= static_cast<double>(
          database.model().is_open(loop.type()) ? 1 : database.extent(loop.type()));
    }
    return count;
  };
  const Requirement stricter = for_any(requirement, [](const Expr& e) {
    return e.is(Op::Has) || (e.is(Op::Column) && e.type().is_finite());
  });
  return 2 * cases(stricter) < cases(requirement) ? std::optional(failures_of(stricter))
                                                  : std::nullopt;
}

std::string explain_failure(const Requirement& requirement, Evaluator& evaluate,
                            const Database& database) {
  std::vector<std::string> values;
  for (const auto& [text, value] : requirement.shown) {
    const std::string label = database.label(value.type(), evaluate(value));
    if (text == label) continue;
    const bool is_element = value.is(Op::Param) && !value.operands().empty();
    values.push_back(fmt::format(fmt::runtime(is_element                 ? "`{}` holds {}"
                                              : value.type().is_number() ? "`{}` is {}"
                                                                         : "`{}` is \"{}\""),
                                 text, label));
    for (const Expr& param : collect(value, [](const Expr& e) { return e.is(Op::Param); })) {
      if (database.model().params[param.id()].overridden) {
        values.back() += " (see --set " + param.name() + ")";
      }
    }
  }
  if (values.empty()) return requirement.message;
  return fmt::format("{}{} {}", requirement.message, requirement.link, fmt::join(values, " and "));
}

void check(const Requirement& requirement, const Database& database) {
  Evaluator evaluate(database);
  const std::optional<Expr> quick = quick_failures(requirement, database);
  if (quick && evaluate(*quick) == 0) return;
  evaluate.for_each(requirement.scope, [&] {
    if (evaluate(requirement.condition) != 0) return;
    // A looked-up row is where a bad value stands; failing that, blame the row that asked.
    const Exprs rows = collect(requirement.condition, [](const Expr& e) {
      return e.type().kind == Kind::Row && !mentions(e, Role::Other) &&
             !mentions(e, Role::Summed) && !e.is(Op::Number);
    });
    evaluate.fail_here(rows, requirement.span, explain_failure(requirement, evaluate, database));
  });
}

/// The rows that may share their key, in order. Sorting only these is far quicker than sorting all.
Codes possible_twins(const Table& table, const Rows& rows, const Database& database) {
  constexpr std::size_t slots_a_row = 8;
  const std::size_t slots = slots_a_row * rows.count + 1;
  // Keys that fill their range well get a slot each, and sorted rows read the slots in order.
  std::vector<std::size_t> radices;
  for (const int column : table.key) {
    const Type type = table.columns[column].type;
    radices.push_back(type.is_finite() ? database.extent(type) : 1);
  }
  const auto slot_of = [&](std::int32_t row) {
    std::size_t position = 0;
    for (std::size_t i = 0; i < radices.size(); ++i) {
      const auto& [codes, numbers] = rows.columns[table.key[i]];
      position = position * radices[i] +
                 (numbers.empty() ? codes[row] : std::hash<double>()(numbers[row]));
    }
    return position % slots;
  };
  std::vector<bool> is_taken(slots);
  std::vector<bool> is_shared;
  for (std::int32_t row = 0; row < rows.count; ++row) {
    const std::size_t slot = slot_of(row);
    if (is_taken[slot]) {
      is_shared.resize(slots);
      is_shared[slot] = true;
    }
    is_taken[slot] = true;
  }
  Codes found;
  for (std::int32_t row = 0; row < rows.count && !is_shared.empty(); ++row) {
    if (is_shared[slot_of(row)]) found.push_back(row);
  }
  return found;
}

void check_key(const Table& table, const Rows& rows, const Database& database) {
  const auto cell = [&](int column, std::int32_t row) {
    const Cells& cells = rows.columns[column];
    return table.columns[column].type.is_finite() ? cells.codes[row] : cells.numbers[row];
  };
  const auto before = [&](std::int32_t a, std::int32_t b) {
    for (const int column : table.key) {
      if (cell(column, a) != cell(column, b)) return cell(column, a) < cell(column, b);
    }
    return false;
  };
  Codes order = possible_twins(table, rows, database);
  std::ranges::stable_sort(order, before);
  const auto twin = std::ranges::adjacent_find(order, std::not_fn(before));
  if (twin == order.end()) return;

  std::vector<std::string> parts;
  for (const int column : table.key) {
    const auto& [name, type] = table.columns[column];
    parts.push_back(fmt::format("{} \"{}\"", name, database.label(type, cell(column, *twin))));
  }
  const std::int64_t first_line = rows.lines.at(*twin);
  fail_in_file(
      rows.file, rows.lines.at(twin[1]),
      fmt::format("duplicate key: {} is {} too", fmt::join(parts, ", "),
                  first_line > 0 ? fmt::format("on line {}", first_line) : "in the fitted data"),
      fmt::format("{} allows `{}` one row for each key", table.span.place(), table.name));
}

bool needs_data(const Model& model, const Expr& expr) {
  return mentions(expr, [&](const Expr& e) {
    const bool of_members = e.is(Op::Size) || e.type().kind == Kind::Member;
    if (of_members) return !model.plates[e.is(Op::Size) ? e.id() : e.type().of].is_fixed();
    return e.is(Op::Has) || !e.type().is_number();
  });
}

/// A requirement over large plates waits for `validate`, so that reading a model stays quick.
bool is_quick(const Model& model, const Expr& expr) {
  constexpr double max_steps = 200'000;
  double steps = expr.node_count();
  for (const Expr& each : collect(expr, [](const Expr& e) { return e.is(Op::Variable); })) {
    steps *= each.type() == bool_type ? 2 : model.plates[each.type().of].fixed_size;
  }
  return steps <= max_steps;
}

}  // namespace

void validate_without_data(const Model& model, const Requirement& written) {
  const Requirement requirement = over_data(written);
  const Expr whole = requirement.scope.guard && requirement.condition;
  if (needs_data(model, whole) || !is_quick(model, whole)) return;
  Dataset empty{std::vector<std::vector<std::string>>(model.plates.size()),
                std::vector<Rows>(model.tables.size())};
  check(requirement, Database(model, std::move(empty)));
}

std::vector<bool> failing_rows(const Database& database, int table) {
  const Type type{Kind::Row, table};
  std::vector<bool> fails(database.extent(type));
  for (const Requirement& written : database.model().requirements) {
    const Requirement requirement = over_data(written);
    Exprs rows = requirement.scope.variables;
    std::erase_if(rows, [&](const Expr& loop) { return loop.type() != type; });
    if (rows.empty()) continue;
    // Of a pair of rows, the later one is blamed.
    const Expr row = std::ranges::max(rows);
    Evaluator evaluate(database);
    evaluate.for_each(requirement.scope, [&] {
      if (evaluate(requirement.condition) == 0)
        fails[static_cast<std::size_t>(evaluate(row))] = true;
    });
  }
  return fails;
}

void validate(const Database& database) {
  const Model& model = database.model();
  for (std::size_t i = 0; i < model.tables.size(); ++i) {
    if (!model.tables[i].key.empty() && model.tables[i].key_is_checked) {
      check_key(model.tables[i], database.data().tables[i], database);
    }
  }
  for (const Latent& latent : model.latents) {
    if (model.is_open(latent.type) || database.extent(latent.type) > 0 ||
        database.instances(latent) == 0) {
      continue;
    }
    fail(latent.span, fmt::format("`{}` can take no value: the data give `{}` no members",
                                  latent.name, model.name_of(latent.type)));
  }
  for (const Requirement& requirement : model.requirements) check(over_data(requirement), database);
  for (const Given& given : model.givens) std::ignore = database.given(given.latent.id());
  check_mobility(database);
}

ParamCheck::ParamCheck(const Database& database, const State& state, int param)
    : evaluate_(database, &state) {
  const auto is_param = [&](const Expr& e) { return e.is(Op::Param) && e.id() == param; };
  for (const Requirement& written : database.model().requirements) {
    const Expr& condition = written.condition;
    if (!mentions(condition, is_param) || (condition.is(Op::Less) && condition[0].is_false() &&
                                           is_positive(database.model(), condition[1]))) {
      continue;
    }
    const Requirement requirement = over_data(written);
    failures_ = failures_ + failures_of(requirement);
    quick_failures_ =
        quick_failures_ + quick_failures(requirement, database).value_or(failures_of(requirement));
  }
}

}  // namespace gtm
