#include "runtime/sample/memory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/syntax/errors.hpp"
#include "runtime/sample/parallel_sweep.hpp"
#include "runtime/sample/run_chains.hpp"
#include "runtime/sample/start.hpp"

namespace gtm {
namespace {

/// The pages of LLVM that its first compilation loads.
constexpr double compiler_code_bytes = 40e6;

struct Allocation {
  const char* purpose;
  double bytes;
};

using Allocations = std::vector<Allocation>;

double sum_bytes(const Allocations& allocations) {
  double total = 0;
  for (const Allocation& allocation : allocations) total += allocation.bytes;
  return total;
}

double get_state_bytes(const Database& database) {
  double bytes = 0;
  for (const Latent& latent : database.model().latents) {
    bytes += static_cast<double>(database.instances(latent)) * sizeof(std::int32_t);
  }
  return bytes;
}

double get_trace_row_bytes(const Model& model) {
  auto width = static_cast<double>(2 + std::ranges::count_if(model.plates, &Plate::is_open));
  for (const Param& param : model.params) {
    if (param.log_prior) width += static_cast<double>(param.values.size());
  }
  return width * sizeof(double);
}

/// What the records hold, which the process's size includes already.
double get_loaded_bytes(const std::vector<ChainRecord>& records) {
  std::size_t bytes = 0;
  for (const ChainRecord& record : records) {
    for (const State* state : {&record.state, &record.search.best}) {
      for (const Codes& values : state->latents) bytes += std::span(values).size_bytes();
    }
    for (const KeptDraws::Draw& draw : record.draws.draws) bytes += draw.packed.size();
    bytes += std::span(record.trace.values).size_bytes();
  }
  return static_cast<double>(bytes);
}

class FitMemory {
 public:
  FitMemory(const Database& database, const Schedule& schedule,
            const std::vector<ChainRecord>& records)
      : database_(database),
        schedule_(schedule),
        state_bytes_(get_state_bytes(database)),
        loaded_bytes_(get_loaded_bytes(records)) {}

  /// Without a plan, it counts only what the data alone determine.
  void check(const Plan* plan, double compiler_bytes) const {
    Allocations peak = std::max(
        list_for_sampling(plan), list_for_results(plan),
        [](const Allocations& a, const Allocations& b) { return sum_bytes(a) < sum_bytes(b); });
    const double chain_count = schedule_.chains;
    const double trace_rows = static_cast<double>(schedule_.warmup + schedule_.sweeps) /
                              static_cast<double>(schedule_.trace_every);
    const MemoryBudget budget = get_memory_budget(thread_count(schedule_));
    peak.push_back({"kept draws", chain_count * bytes_of_draws(database_, schedule_)});
    // A vector is copied as it grows, and the diagnostics copy each column.
    peak.push_back(
        {"the trace", 2 * chain_count * trace_rows * get_trace_row_bytes(database_.model())});
    peak.push_back({"gtm and the data", budget.used - loaded_bytes_ + compiler_bytes});
    const double total = sum_bytes(peak);
    if (total <= budget.limit) return;

    std::ranges::sort(peak, std::greater(), &Allocation::bytes);
    std::vector<std::string> parts;
    for (const auto& [purpose, bytes] : peak) {
      if (bytes > total / 100) {
        parts.push_back(fmt::format("{} for {}", format_bytes(bytes), purpose));
      }
    }
    fail_in_file(database_.model().source->name, 0,
                 fmt::format("this fit needs {} {} of memory ({}), and the limit is {}, set by {}",
                             plan != nullptr ? "about" : "at least", format_bytes(total),
                             fmt::join(parts, ", "), format_bytes(budget.limit), budget.source),
                 "use smaller plates, or fewer --chains, --threads or --keep-draws; --max-memory "
                 "sets the limit");
  }

 private:
  [[nodiscard]] double get_table_bytes(const Plan* plan) const {
    return plan != nullptr ? static_cast<double>(plan->layout.bytes()) - state_bytes_ : 0;
  }

  /// A running chain has its own state, the best of its search, and one that it copies.
  [[nodiscard]] Allocations list_for_sampling(const Plan* plan) const {
    const double running_count = chains_at_once(schedule_);
    double latent_bytes =
        schedule_.chains * (state_bytes_ + sizeof(ChainRecord)) + 3 * running_count * state_bytes_;
    for (const auto& [plate, size] : schedule_.start_sizes) {
      latent_bytes += running_count * 16.0 * size;
    }
    return {{"latent variables", latent_bytes},
            {"count tables", running_count * get_table_bytes(plan)}};
  }

  [[nodiscard]] Allocations list_for_results(const Plan* plan) const {
    if (plan == nullptr) return {};
    return {{"latent variables", 2 * state_bytes_},
            {"count tables", get_table_bytes(plan)},
            {"estimates", estimate_averager_bytes(*plan).first_state},
            {"writing the results", estimate_output_bytes(*plan, schedule_)}};
  }

  const Database& database_;
  const Schedule& schedule_;
  double state_bytes_;
  double loaded_bytes_;
};

/// Result files are written from a copy of each plate's labels, in a buffer that doubles.
double estimate_label_bytes(const Database& database) {
  constexpr std::size_t bytes_per_label = 16;
  std::size_t bytes = 0;
  const auto add_texts = [&](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) bytes += text.size() + bytes_per_label;
  };
  std::ranges::for_each(database.data().labels, add_texts);
  std::ranges::for_each(database.data().attributes, add_texts, &Attribute::values);
  for (const Plate& plate : database.model().plates) bytes += plate.fixed_size * bytes_per_label;
  return 2 * static_cast<double>(bytes);
}

/// An interval is a mixture with a component for each draw, and coherence has a set of documents
/// for each top word.
double estimate_posterior_bytes(const Plan& plan, const Schedule& schedule) {
  constexpr double component_bytes = 2 * 40;
  constexpr double bytes_per_topic = 1000;
  double max_member_count = 0;
  for (const auto& labels : plan.database->data().labels) {
    max_member_count = std::max(max_member_count, static_cast<double>(labels.size()));
  }
  double interval_cells = 0;
  double coherence_bytes = 0;
  for (const PlannedEstimate& estimate : plan.estimates) {
    interval_cells += static_cast<double>(std::min(estimate.cells, max_interval_cells));
    const Exprs& indices = plan.database->model().parameters[estimate.parameter].indices;
    const bool is_indexed_by_latents = std::ranges::all_of(indices, [&](const Expr& index) {
      const Model& model = plan.database->model();
      return std::ranges::count(model.latents, index.type(), &Latent::type) > 0;
    });
    if (!is_indexed_by_latents || estimate.indices.size() == indices.size()) continue;
    const double topic_count = plan.ranges.cells(indices);
    const double word_count =
        std::min(static_cast<double>(coherence_word_count) * topic_count, max_member_count);
    coherence_bytes += topic_count * bytes_per_topic + word_count * max_member_count / 8;
  }
  const double draw_count =
      static_cast<double>(std::min(schedule.keep_draws, schedule.sweeps)) * schedule.chains;
  const double component_count =
      std::min(interval_cells * draw_count,
               std::max(double{max_interval_components}, interval_cells * min_interval_draws));
  return coherence_bytes + component_count * component_bytes;
}

}  // namespace

double estimate_output_bytes(const Plan& plan, const Schedule& schedule) {
  // Aligning a draw takes the draw, a permuted copy, and the strata of it and of the reference.
  constexpr double state_copy_count = 4;
  return std::max(state_copy_count * get_state_bytes(*plan.database),
                  estimate_posterior_bytes(plan, schedule)) +
         estimate_label_bytes(*plan.database);
}

Program& compile_within_memory(Programs& programs, const Schedule& schedule,
                               const std::vector<ChainRecord>& records) {
  const Database& database = programs.database();
  const FitMemory memory(database, schedule, records);
  // Planning needs a state, and compiling builds indexes, so the check is repeated after each.
  memory.check(nullptr, compiler_code_bytes);
  Random random(0);
  Program& program = programs.suited_to(random_state(database, schedule.start_sizes, random));
  memory.check(&program.plan(), compiler_code_bytes);
  for (const Task task : {Task::Count, Task::LogJoint, Task::Uniforms}) program.routine(task);
  for (int block = 0; block < std::ssize(program.plan().kernels); ++block) {
    program.routine(runs_in_parallel(program.plan(), block, 1) ? Task::ShardSweep : Task::Sweep,
                    block);
  }
  memory.check(&program.plan(), compilation_bytes);
  return program;
}

}  // namespace gtm
