#include "compiler/codegen/program.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "compiler/codegen/dense_kernel.hpp"
#include "compiler/codegen/estimates.hpp"
#include "compiler/codegen/param_histograms.hpp"
#include "compiler/codegen/shard_routines.hpp"
#include "compiler/codegen/sweep.hpp"
#include "compiler/codegen/uniforms.hpp"

namespace gtm {
namespace {

using ir::Value;

Value emit_task(Emitter& emit, Task task, int index, const ir::Arguments& arguments) {
  const Plan& plan = emit.plan();
  ir::Builder& builder = emit.builder();
  const auto dense = [&] { return DenseKernel(emit, plan.kernels[index], arguments); };
  const auto sharding = [&]() -> const Sharding& { return plan.parallel[index].sharding.value(); };
  switch (task) {
    case Task::Count:
      builder.zero({"tallies", Scalar::I32, plan.layout.tally_bytes / bytes_of(Scalar::I32)});
      emit.run(plan.counting);
      break;
    case Task::LogJoint:
      return select(equal(emit(plan.violations), 0), emit.real(plan.log_joint), -infinity);
    case Task::Uniforms:
      fill_uniforms(arguments.numbers, arguments.begin, arguments.end,
                    plan.vector_bytes / bytes_of(Scalar::F64));
      break;
    case Task::Sweep: return emit_sweep(emit, plan.kernels[index], Purpose::Draw, arguments);
    case Task::Probabilities:
      return emit_sweep(emit, plan.kernels[index], Purpose::Probability, arguments);
    case Task::Remove: dense().remove(); break;
    case Task::Add: dense().add(); break;
    case Task::Weigh: return dense().weigh_current();
    case Task::LogWeights: dense().log_weights(); break;
    case Task::ShardSweep: return emit_sweep(emit, sharding().kernel, Purpose::Draw, arguments);
    case Task::ShareCount: emit_share_count(emit, sharding(), arguments); break;
    case Task::Handover: emit_handover(emit, sharding(), arguments); break;
    case Task::ParamHistogram:
      return emit_param_histogram(emit, plan.param_terms[index], arguments);
    case Task::ParamDensity: return emit_param_density(emit, plan.param_terms[index], arguments);
    case Task::Estimate: emit_estimate(emit, plan.estimates[index], arguments); break;
    case Task::UsedCells: return emit_used_cells(emit, plan.estimates[index], arguments);
  }
  return builder.integer(0);
}

}  // namespace

std::string Program::name_of(Task task, int index) const {
  constexpr std::array<const char*, task_count> names = {
      "count",           "log_joint",     "uniforms",    "sweep",
      "probabilities",   "remove",        "add",         "weigh",
      "log_weights",     "shard_sweep",   "share_count", "handover",
      "param_histogram", "param_density", "estimate",    "used_cells"};
  const char* name = names.at(static_cast<int>(task));
  if (task < Task::Sweep) return fmt::format("gtm.{}", name);
  if (task >= Task::ParamHistogram) return fmt::format("gtm.{}.{}", name, index);
  return fmt::format("gtm.{}.{}", name, plan_.kernels[index].conditional.unit.latents[0].name());
}

void Program::define(ir::Builder& builder, Task task, int index) {
  builder.define(name_of(task, index), [&](const ir::Arguments& arguments) {
    Emitter emit(builder, plan_, tables_, interrupt_flag_);
    return emit_task(emit, task, index, arguments);
  });
}

ir::Routine Program::routine(Task task, int index) {
  const std::scoped_lock lock(mutex_);
  ir::Routine& routine = routines_[{task, index}];
  if (routine == nullptr) {
    routine = jit_.compile(name_of(task, index),
                           [&](ir::Builder& builder) { define(builder, task, index); });
  }
  return routine;
}

std::string Program::list(Jit::Listing listing) {
  const std::scoped_lock lock(mutex_);
  return jit_.list(listing, [&](ir::Builder& builder) {
    for (int block = 0; block < std::ssize(plan_.kernels); ++block) {
      for (const Task task : {Task::Sweep, Task::Remove, Task::LogWeights, Task::Add}) {
        define(builder, task, block);
      }
    }
    for (const Task task : {Task::Count, Task::LogJoint}) define(builder, task, 0);
  });
}

}  // namespace gtm
