#include "compiler/model/reference.hpp"

#include <unordered_map>

#include "compiler/model/evaluate.hpp"

namespace gtm {
namespace {

class Reference {
 public:
  Reference(const Database& database, const State& state)
      : model_(database.model()), state_(state), evaluate_(database, &state) {
    statistics_.reserve(model_.parameters.size());
    for (const Parameter& parameter : model_.parameters) {
      statistics_.emplace_back(parameter.statistics.size());
    }
  }

  double log_joint() {
    double total = 0;
    for (std::size_t i = 0; i < model_.params.size(); ++i) {
      total += log_prior(model_.params[i], state_.params[i]);
    }
    for (const Draw& draw : model_.draws) total += record(draw);
    for (int i = 0; i < std::ssize(model_.parameters); ++i) total += log_marginal(i);
    return is_possible_ ? total : -infinity;
  }

  std::vector<double> compute_estimate(int id, const Estimate& estimate) {
    for (const Draw& draw : model_.draws) record(draw);
    const Parameter& parameter = model_.parameters[id];
    read_statistics_of(id);
    const Exprs values = estimate.per_value ? parameter.values : Exprs{};
    const Exprs indices = concat(parameter.indices, values);
    std::int64_t cell_count = 1;
    for (const Expr& index : indices) cell_count *= evaluate_.extent(index.type());
    std::vector<double> cells(cell_count);
    scan(concat(parameter.scope.variables, values), parameter.scope.guard,
         [&] { cells[evaluate_.position(indices)] = evaluate_(estimate.formula); });
    return cells;
  }

 private:
  /// Every combination is tried: no index is trusted.
  void scan(std::span<const Expr> variables, const Expr& guard,
            const std::function<void()>& visit) {
    if (variables.empty()) {
      if (evaluate_(guard) != 0) visit();
      return;
    }
    const Type type = variables.front().type();
    for (std::int64_t value = 0; value < evaluate_.extent(type); ++value) {
      evaluate_.bind(variables.front(), static_cast<double>(value));
      if (evaluate_.exists(type, value)) scan(variables.subspan(1), guard, visit);
    }
  }

  std::int64_t cell_of(const Statistic& statistic, const Exprs& keys, const Exprs& values) {
    std::int64_t cell = evaluate_.position(keys);
    if (!statistic.per_value) return cell;
    for (const Expr& value : values) cell *= evaluate_.extent(value.type());
    return cell + evaluate_.position(values);
  }

  double log_prior(const Param& param, const std::vector<double>& values) {
    if (!param.log_prior) return 0;
    double total = 0;
    for (const double value : values) {
      evaluate_.bind(variable(Role::Value, 0, real_type, param.name), value);
      total += evaluate_(*param.log_prior);
    }
    return total;
  }

  /// Adds a statement's rows to its parameter's statistics, and returns the sum of their log bases.
  double record(const Draw& draw) {
    double total = 0;
    scan(draw.scope.variables, draw.scope.guard, [&] {
      total += evaluate_(draw.log_base);
      for (int field = 0; field < std::ssize(draw.amounts); ++field) {
        const double amount = evaluate_(draw.amounts[field]);
        if (amount == 0) continue;
        const Statistic& statistic = model_.parameters[draw.parameter].statistics[field];
        statistics_[draw.parameter][field][cell_of(statistic, draw.keys, draw.values)] += amount;
      }
    });
    return draw.parameter < 0 ? total : total * evaluate_(model_.parameters[draw.parameter].weight);
  }

  void read_statistics_of(int id) {
    evaluate_.read_statistic = [this, id](const Expr& field) {
      const Parameter& parameter = model_.parameters[id];
      const auto& cells = statistics_[id][field.id()];
      const auto found = cells.find(
          cell_of(parameter.statistics[field.id()], parameter.indices, parameter.values));
      return found == cells.end() ? 0 : found->second;
    };
  }

  double log_marginal(int id) {
    const Parameter& parameter = model_.parameters[id];
    read_statistics_of(id);
    double total = 0;
    scan(parameter.scope.variables, parameter.scope.guard, [&] {
      total += evaluate_(parameter.cell_term);
      scan(parameter.values, boolean(true), [&] {
        if (evaluate_(parameter.support) != 0) total += evaluate_(parameter.value_term);
        is_possible_ = is_possible_ && evaluate_(parameter.violation) == 0;
      });
    });
    return total * evaluate_(parameter.weight);
  }

  const Model& model_;
  const State& state_;
  Evaluator evaluate_;
  /// By parameter, statistic and cell.
  std::vector<std::vector<std::unordered_map<std::int64_t, double>>> statistics_;
  bool is_possible_ = true;
};

}  // namespace

double reference_log_joint(const Database& database, const State& state) {
  return Reference(database, state).log_joint();
}

std::vector<double> compute_reference_estimate(const Database& database, const State& state,
                                               int parameter, const Estimate& estimate) {
  return Reference(database, state).compute_estimate(parameter, estimate);
}

}  // namespace gtm
