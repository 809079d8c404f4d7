// A plan's compiled routines. Each is compiled when first asked for.
#pragma once

#include <mutex>

#include "compiler/codegen/jit.hpp"
#include "compiler/codegen/rising_tables.hpp"
#include "compiler/plan/plan.hpp"

namespace gtm {

/// What a Routine does with its arguments. `index` is a block, a ParamTerm or an estimate.
enum class Task : std::uint8_t {
  Count,          ///< Fills the tallies afresh from the latents.
  LogJoint,       ///< Gives the log joint, less the priors of sampled params.
  Uniforms,       ///< Fills `numbers` with `end` of them or a few more, from the seed `begin`.
  Sweep,          ///< See emit_sweep.
  Probabilities,  ///< Likewise, for a block of one latent.
  Remove,         ///< See DenseKernel, for these four.
  Add,
  Weigh,
  LogWeights,  ///< `numbers` needs room for the candidates and one more vector.
  ShardSweep,  ///< See emit_sweep, and shard_routines.hpp for the next two.
  ShareCount,
  Handover,
  ParamHistogram,  ///< See param_histograms.hpp, for these two.
  ParamDensity,
  Estimate,  ///< See estimates.hpp, for these two.
  UsedCells,
};

constexpr int task_count = static_cast<int>(Task::UsedCells) + 1;

/// Safe to share between chains on different threads.
class Program {
 public:
  /// The plan's database and the flag must outlive the program.
  Program(Plan plan, const ir::InterruptFlag& interrupt_flag)
      : plan_(std::move(plan)), interrupt_flag_(interrupt_flag), jit_(plan_.vector_bytes) {}

  [[nodiscard]] const Plan& plan() const { return plan_; }
  ir::Routine routine(Task task, int index = 0);
  /// The routines that count, score and sample.
  std::string list(Jit::Listing listing);

 private:
  [[nodiscard]] std::string name_of(Task task, int index) const;
  void define(ir::Builder& builder, Task task, int index);

  Plan plan_;
  const ir::InterruptFlag& interrupt_flag_;
  RisingTables tables_;
  Jit jit_;
  std::mutex mutex_;
  std::map<std::pair<Task, int>, ir::Routine> routines_;
};

}  // namespace gtm
