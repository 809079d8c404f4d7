#include "compiler/plan/complexity.hpp"

#include <fmt/format.h>

#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

/// A plate from the data with fewer members, such as a set of classes, is a constant factor.
constexpr double min_growing_extent = 100;
/// Weighing a candidate costs a small part of visiting a row.
constexpr double min_growing_candidate_count = 500;
/// Work is reported past this many iterations for each row and member of the data.
constexpr double max_linear_factor = 20;

double get_data_extent(Type type, const Database& database) {
  const bool is_of_plate = type.kind == Kind::Member || type.kind == Kind::MemberPair;
  if (is_of_plate && database.model().plates[type.of].members != Plate::Members::FromData) return 1;
  return static_cast<double>(database.extent(type));
}

/// A key that comes from a row selects each list in proportion to its length.
double get_mean_list_length(const Loop& loop) {
  const bool is_size_biased = mentions(make(Op::Add, loop.keys), Op::Column);
  double total = 0;
  double total_weight = 0;
  for (std::int64_t key = 0; key + 1 < std::ssize(loop.index->starts); ++key) {
    const auto length = static_cast<double>(loop.index->at(key).size());
    total += length * (is_size_biased ? length : 1);
    total_weight += is_size_biased ? length : 1;
  }
  return total / std::max(total_weight, 1.0);
}

double drop_constant_factor(double factor) { return factor < min_growing_extent ? 1 : factor; }

double estimate_scope_iterations(const Scope& scope, const Database& database) {
  double count = 1;
  for (const Loop& loop : nest_loops(scope, database).loops) {
    count *= drop_constant_factor(loop.index != nullptr
                                      ? get_mean_list_length(loop)
                                      : get_data_extent(loop.variable.type(), database));
  }
  return count;
}

double get_data_size(const Database& database) {
  double size = 0;
  for (const Rows& rows : database.data().tables) size += static_cast<double>(rows.count);
  for (const auto& labels : database.data().labels) size += static_cast<double>(labels.size());
  return size;
}

/// The statement with most loops among those that add to a statistics table.
const Draw* find_statement_for(const Plan& plan, int table) {
  const Tally& tally = plan.joint.tallies[table];
  if (tally.source >= 0) return find_statement_for(plan, tally.source);
  const Draw* found = nullptr;
  for (const Draw& draw : plan.database->model().draws) {
    const Collapsed tables =
        draw.parameter >= 0 ? plan.joint.parameters[draw.parameter] : Collapsed{};
    const bool adds_to_table = tables.per_cell == table || tables.per_value == table ||
                               (tally.use == Tally::Use::Base && tally.name == draw.distribution);
    if (adds_to_table &&
        (found == nullptr || draw.scope.variables.size() > found->scope.variables.size())) {
      found = &draw;
    }
  }
  return found;
}

class QuadraticCostFinder {
 public:
  explicit QuadraticCostFinder(const Plan& plan)
      : plan_(plan), database_(*plan.database), data_size_(get_data_size(database_)) {}

  void add_steps(const Steps& steps, double repetition_count, const std::string& activity) {
    for (const Step& leaf : flatten(steps)) {
      const Draw* statement = find_statement_for(plan_, leaf.increment.value().tally);
      if (statement == nullptr) continue;
      add_cost(statement->span, repetition_count * estimate_scope_iterations(leaf.scope, database_),
               activity + " runs this statement");
    }
  }

  void add_kernel(const Kernel& kernel) {
    const Unit& unit = kernel.conditional.unit;
    const Latent& latent = database_.model().latents[unit.latents[0].id()];
    double variable_count = 1;
    for (const Expr& index : latent.indices) {
      variable_count *= drop_constant_factor(get_data_extent(index.type(), database_));
    }
    add_steps(kernel.conditional.steps, variable_count, "each sweep");

    double candidate_count = 1;
    for (const Expr& candidate : unit.candidates) {
      candidate_count *= get_data_extent(candidate.type(), database_);
    }
    if (kernel.shortlist || kernel.sparse || candidate_count < min_growing_candidate_count) {
      candidate_count = 1;
    }
    add_cost(latent.span, variable_count * candidate_count,
             fmt::format("each sweep weighs a value of `{}`", latent.name));
  }

  [[nodiscard]] std::string describe_costs() const {
    std::string text;
    for (const auto& [line, cost] : costs_by_line_) {
      text += fmt::format(
          "{}: note: the time of this fit is quadratic in the data, or worse: {} about {:.2g} "
          "times, for {}\n",
          printable(cost.span.place()), cost.activity, cost.iteration_count,
          counted(static_cast<std::int64_t>(data_size_), "input record"));
      const std::string_view statement = cost.span.text();
      text +=
          fmt::format("  {} | {}\n", line, printable(statement.substr(0, statement.find('\n'))));
    }
    return text;
  }

 private:
  struct Cost {
    Span span;
    double iteration_count = 0;
    std::string activity;
  };

  void add_cost(const Span& span, double iteration_count, std::string activity) {
    if (iteration_count <= max_linear_factor * data_size_ || data_size_ == 0) return;
    costs_by_line_.try_emplace(span.line(), Cost{span, iteration_count, std::move(activity)});
  }

  const Plan& plan_;
  const Database& database_;
  double data_size_;
  std::map<std::int64_t, Cost> costs_by_line_;
};

}  // namespace

double estimate_data_iterations(const Steps& steps, const Database& database) {
  double count = 1;
  for (const Step& leaf : flatten(steps)) {
    count = std::max(count, estimate_scope_iterations(leaf.scope, database));
  }
  return count;
}

std::string describe_quadratic_costs(const Plan& plan) {
  QuadraticCostFinder finder(plan);
  for (const Kernel& kernel : plan.kernels) finder.add_kernel(kernel);
  finder.add_steps(plan.counting, 1, "each count of the tables");
  return finder.describe_costs();
}

}  // namespace gtm
