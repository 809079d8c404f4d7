#include "runtime/simulate/urn.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/derive/simplify.hpp"
#include "compiler/syntax/errors.hpp"
#include "runtime/sample/slice.hpp"

namespace gtm {
namespace {

/// Stands for the size of an open plate in a prepared formula.
Expr open_size() { return variable(Role::Element, 0, int_type, "size"); }

std::size_t pick(const std::vector<double>& weights, const Draw& statement, Random& random) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (!(total > 0 && std::isfinite(total))) {
    fail(statement.span, "no value of this draw has a positive probability");
  }
  double left = random.uniform() * total;
  std::size_t chosen = 0;
  for (std::size_t i = 0; i < weights.size() && left >= 0; ++i) {
    chosen = weights[i] > 0 ? i : chosen;
    left -= weights[i];
  }
  return chosen;
}

}  // namespace

Urn::Urn(const Database& database, Evaluator& evaluate)
    : database_(database), model_(database.model()), evaluate_(evaluate) {
  evaluate_.read_statistic = [this](const Expr& field) { return fields_[field.id()]; };
}

const Urn::Prepared& Urn::prepare(const Draw& statement) {
  const auto [entry, is_new] = prepared_.try_emplace(&statement);
  Prepared& prepared = entry->second;
  if (!is_new) return prepared;
  for (const Expr& value : statement.values) {
    prepared.candidates.push_back(
        variable(Role::Candidate, static_cast<int>(prepared.candidates.size()), value.type(), {}));
  }
  const Substitution at_candidates = pair_up(statement.values, prepared.candidates);
  const auto with_candidates = [&](const Expr& e) {
    return simplify(substitute(e, at_candidates));
  };
  prepared.amounts = map(statement.amounts, with_candidates);
  prepared.log_base = with_candidates(statement.log_base);
  prepared.is_valid = with_candidates(statement.support);
  if (statement.parameter < 0) return prepared;

  const Parameter& parameter = model_.parameters[statement.parameter];
  Substitution at_keys =
      pair_up(concat(parameter.indices, parameter.values),
              concat(statement.keys, parameter.values.empty() ? Exprs{} : prepared.candidates));
  at_keys.emplace(named(Op::Size, parameter.open_plate, int_type, {}), open_size());
  prepared.cell_term = substitute(parameter.cell_term, at_keys);
  prepared.value_term = substitute(parameter.value_term, at_keys);
  prepared.violation = substitute(parameter.violation, at_keys);
  const Expr own = make(Op::Add, concat(prepared.amounts, {prepared.log_base, prepared.is_valid}));
  prepared.is_separable = !model_.is_open(statement.values[0].type()) &&
                          !mentions(own, Op::Variable) && !mentions(own, Op::Latent);
  return prepared;
}

double Urn::term(const Expr& formula, const Point& fields, bool skips_empty) {
  if (skips_empty && std::ranges::count(fields, 0) == std::ssize(fields)) return 0;
  fields_ = fields;
  return evaluate_(formula);
}

Urn::Point Urn::grown(const Draw& statement, Point fields) {
  const Exprs& amounts = prepare(statement).amounts;
  for (std::size_t i = 0; i < amounts.size(); ++i) fields[i] += evaluate_(amounts[i]);
  return fields;
}

double Urn::log_weight(const Draw& statement, const Cell& cell, const Point& value,
                       bool keeps_shared_factor) {
  const Prepared& prepared = prepare(statement);
  for (std::size_t i = 0; i < value.size(); ++i) evaluate_.bind(prepared.candidates[i], value[i]);
  if (evaluate_(prepared.is_valid) == 0) return -infinity;
  double total = evaluate_(prepared.log_base);
  if (statement.parameter < 0) return total;

  const int open = model_.parameters[statement.parameter].open_plate;
  if (keeps_shared_factor || !prepared.is_separable || !statement.values[0].type().is_finite()) {
    const double size = open < 0 ? 0 : open_sizes_[open];
    evaluate_.bind(open_size(), size);
    total -= term(prepared.cell_term, cell.totals, false);
    evaluate_.bind(open_size(), std::max(size, std::ranges::max(value) + 1));
    total += term(prepared.cell_term, grown(statement, cell.totals), false);
  }
  const auto seen = cell.by_value.find(value);
  const Point before = seen != cell.by_value.end() ? seen->second : Point(cell.totals.size());
  const Point after = grown(statement, before);
  if (term(prepared.violation, after, false) != 0) return -infinity;
  return total + term(prepared.value_term, after, open >= 0) -
         term(prepared.value_term, before, open >= 0);
}

std::vector<Urn::Point> Urn::candidates(const Draw& statement) const {
  std::vector<Point> all = {{}};
  for (const Expr& value : statement.values) {
    const Type type = value.type();
    std::vector<Point> longer;
    for (const Point& start : all) {
      // An open plate offers the members in use, those that this draw has just made, and one more.
      const double in_use = open_sizes_.contains(type.of) ? open_sizes_.at(type.of) : 0;
      const double made = start.empty() ? 0 : std::ranges::max(start) + 1;
      const auto count = model_.is_open(type)
                             ? static_cast<std::int64_t>(std::max(in_use, made)) + 1
                             : database_.extent(type);
      for (std::int64_t member = 0; member < count; ++member) {
        longer.emplace_back(start).push_back(static_cast<double>(member));
      }
    }
    all = std::move(longer);
  }
  return all;
}

Urn::Point Urn::draw_finite(const Draw& statement, Cell& cell, Random& random) {
  std::vector<Point>& values = candidates_[&statement];
  if (values.empty() || model_.is_open(statement.values[0].type())) values = candidates(statement);
  Point& weights = cell.weights[&statement];
  if (weights.empty() || !prepare(statement).is_separable) {
    weights.clear();
    for (const Point& value : values) weights.push_back(log_weight(statement, cell, value));
    const double highest = prepare(statement).is_separable ? 0 : std::ranges::max(weights);
    for (double& weight : weights) weight = std::exp(weight - highest);
  }
  return values[pick(weights, statement, random)];
}

double Urn::draw_whole(const Draw& statement, const Cell& cell, Random& random) {
  constexpr int max_value = 10'000'000;
  // A predictive distribution sums to 1, so the search stops where the uniform is used up.
  double left = random.uniform() * (1 - 1e-9);
  for (int value = 0; value < max_value; ++value) {
    left -= std::exp(log_weight(statement, cell, {static_cast<double>(value)}));
    if (left < 0) return value;
  }
  fail(statement.span,
       "`gtm simulate` draws whole numbers from 0 to 10,000,000, and this draw fell outside",
       "use a prior with less spread");
}

double Urn::draw_real(const Draw& statement, const Cell& cell, Random& random) {
  constexpr int steps = 25;
  const auto density = [&](double x) { return log_weight(statement, cell, {x}); };
  // Start at the best of a wide grid; slice sampling then forgets the start within a few steps.
  double x = 0;
  double best = density(0);
  for (int power = -20; power <= 40; power += 2) {
    for (const double start : {std::ldexp(1, power), -std::ldexp(1, power)}) {
      if (!(density(start) <= best)) std::tie(x, best) = std::pair(start, density(start));
    }
  }
  if (!std::isfinite(best)) fail(statement.span, "no value of this draw has a positive density");
  // The width is set once, where the density has fallen far on both sides: no draw changes it.
  double width = 0x1p-30 * (1 + std::abs(x));
  while (width < 1e100 && std::max(density(x - width), density(x + width)) > best - 10) width *= 2;
  for (int step = 0; step < steps; ++step) x = slice(x, width, density, random);
  return x;
}

void Urn::record(const Draw& statement, Cell& cell, const Point& value) {
  const Prepared& prepared = prepare(statement);
  for (std::size_t i = 0; i < value.size(); ++i) {
    evaluate_.bind(prepared.candidates[i], value[i]);
    const Type type = statement.values[i].type();
    if (model_.is_open(type)) {
      open_sizes_[type.of] = std::max(open_sizes_[type.of], static_cast<int>(value[i]) + 1);
    }
  }
  if (statement.parameter < 0) return;
  cell.totals = grown(statement, cell.totals);
  if (model_.parameters[statement.parameter].values.empty()) return cell.weights.clear();
  Point& own = cell.by_value.try_emplace(value, cell.totals.size()).first->second;
  own = grown(statement, own);
  // Only this statement's loop variables are bound, so only its weight can be brought up to date.
  std::erase_if(cell.weights, [&](const auto& entry) { return entry.first != &statement; });
  if (!prepared.is_separable || cell.weights.empty()) return;
  const std::vector<Point>& values = candidates_[&statement];
  cell.weights[&statement][std::ranges::lower_bound(values, value) - values.begin()] =
      std::exp(log_weight(statement, cell, value));
}

Urn::Cell& Urn::cell_of(const Draw& statement) {
  Point keys;
  for (const Expr& key : statement.keys) keys.push_back(evaluate_(key));
  Cell& cell = cells_[{statement.parameter, keys}];
  cell.totals.resize(statement.amounts.size());
  return cell;
}

double Urn::log_probability(const Draw& statement, const Point& value) {
  return log_weight(statement, cell_of(statement), value, true);
}

std::vector<double> Urn::draw(const Draw& statement, Random& random) {
  Cell& cell = cell_of(statement);
  const Type type = statement.values[0].type();
  Point value = statement.of == Draw::Of::Count ? Point{evaluate_(statement.values[0])}
                : type.is_finite()              ? draw_finite(statement, cell, random)
                : type == int_type              ? Point{draw_whole(statement, cell, random)}
                                                : Point{draw_real(statement, cell, random)};
  record(statement, cell, value);
  return value;
}

}  // namespace gtm
