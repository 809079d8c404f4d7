#include "runtime/sample/chain.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/syntax/errors.hpp"
#include "runtime/sample/parallel_sweep.hpp"

namespace gtm {
void Chain::Unmap::operator()(std::byte* memory) const { munmap(memory, bytes); }

Chain::Chain(Programs& programs, const State& state, Team* team)
    : programs_(&programs), team_(team), memory_(nullptr, {0}) {
  set_state(state);
}

Chain::Chain(Programs& programs, const State& state, const std::map<int, int>& capacities,
             Team* team)
    : programs_(&programs), team_(team), memory_(nullptr, {0}) {
  load(state, programs.with_room(state, capacities));
}

State Chain::state() const {
  State state;
  for (int id = 0; id < std::ssize(model().latents); ++id) {
    state.latents.emplace_back(latent(id).begin(), latent(id).end());
  }
  for (int id = 0; id < std::ssize(model().params); ++id) {
    state.params.emplace_back(param(id).begin(), param(id).end());
  }
  return state;
}

void Chain::set_state(const State& state) { load(state, programs_->suited_to(state)); }

void Chain::load(const State& state, Program& suited) {
  if (&suited != program_) {
    const auto bytes = static_cast<std::size_t>(suited.plan().layout.bytes()) + 1;
    memory_.reset();
    require_memory(static_cast<double>(bytes), "a chain");
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
      fail_in_file(model().source->name, 0,
                   fmt::format("a chain needs {} of memory, which this machine cannot give",
                               format_bytes(static_cast<double>(bytes))),
                   "`gtm compile --emit plan` lists the size of each table");
    }
    // Counts are read at random, so small pages would miss the TLB.
    madvise(memory, bytes, MADV_HUGEPAGE);
    memory_ = {static_cast<std::byte*>(memory), {bytes}};
    program_ = &suited;
    routines_.clear();
  }
  for (int id = 0; id < std::ssize(state.latents); ++id) {
    std::ranges::copy(state.latents[id], latent(id).begin());
  }
  for (int id = 0; id < std::ssize(state.params); ++id) {
    std::ranges::copy(state.params[id], view<double>(plan().layout.params[id]).begin());
  }
  recount();
}

void Chain::settle_params() {
  const bool are_usual = std::ranges::all_of(
      plan().param_updates, [&](const auto& entry) { return is_usual(param(entry.first)); });
  if (are_usual != plan().ranges.assumptions().usual_params) set_state(state());
}

double Chain::read(const Buffer& buffer, std::int64_t at) const {
  if (buffer.element == Scalar::I32) return view<std::int32_t>(buffer)[at];
  return buffer.element == Scalar::I64 ? static_cast<double>(view<std::int64_t>(buffer)[at])
                                       : view<double>(buffer)[at];
}

int Chain::size(const OpenPlate& open) const {
  return view<std::int32_t>(plan().layout.tallies[open.prior].copies[0].fields.back())[0];
}

std::span<const std::int32_t> Chain::holders(const OpenPlate& open) const {
  return view<std::int32_t>(plan().layout.tallies[open.members].copies[0].fields[0]);
}

Chain::Routine Chain::routine(Task task, int index) {
  routines_.resize(task_count);
  std::vector<ir::Routine>& known = routines_[static_cast<int>(task)];
  if (index >= std::ssize(known)) known.resize(index + 1);
  if (known[index] == nullptr) known[index] = program_->routine(task, index);
  return {known[index], *this};
}

void Chain::recount() {
  blocks_in_shares_.clear();
  has_added_ = false;
  routine(Task::Count)();
}

void Chain::undo_drift() {
  if (has_added_ && plan().drifts) recount();
}

void Chain::add(int block, std::int64_t unit) {
  blocks_in_shares_.erase(block);
  has_added_ = true;
  routine(Task::Add, block)(unit);
}

double Chain::log_joint() {
  double total = routine(Task::LogJoint)();
  for (const auto& [id, update] : plan().param_updates) {
    Evaluator evaluate(database());
    for (const double value : param(id))
      total += evaluate_log_prior(evaluate, update.log_prior, value);
  }
  return total;
}

void Chain::resample(int block, std::int64_t first, std::span<double> uniforms,
                     double inverse_temperature) {
  blocks_in_shares_.erase(block);
  while (routine(Task::Sweep, block)(first, first + std::ssize(uniforms), uniforms.data(),
                                     inverse_temperature) == 0) {
    set_state(state());
  }
}

void Chain::sweep_block(int block, Random& random, double inverse_temperature) {
  if (runs_in_parallel(plan(), block, inverse_temperature)) {
    return sweep_in_parallel(*this, block, random, inverse_temperature);
  }
  const std::int64_t units = plan().kernels[block].units;
  const std::int64_t batch = plan().kernels[block].batch;
  for (std::int64_t first = 0; first < units; first += batch) {
    const std::int64_t count = std::min(batch, units - first);
    fill_uniforms(routine(Task::Uniforms), uniforms_, count, random);
    resample(block, first, std::span(uniforms_).first(count), inverse_temperature);
    count_draws(count);
  }
}

void Chain::sweep(Random& random, double inverse_temperature) {
  for (int block = 0; block < std::ssize(plan().kernels); ++block) {
    sweep_block(block, random, inverse_temperature);
  }
  if (plan().drifts) recount();
}

std::span<const double> Chain::log_weights(int block, std::int64_t unit,
                                           double inverse_temperature) {
  const Kernel& kernel = plan().kernels[block];
  log_weights_.resize(kernel.candidates() + kernel.lanes);
  routine(Task::LogWeights, block)(unit, 0, log_weights_.data(), inverse_temperature);
  return std::span(log_weights_).first(kernel.candidates());
}

void fill_uniforms(const Chain::Routine& fill, std::vector<double>& buffer, std::int64_t count,
                   Random& random) {
  buffer.resize(std::max<std::size_t>(buffer.size(), round_up(count, buffer_alignment)));
  fill(std::bit_cast<std::int64_t>(random()), count, buffer.data());
}

double evaluate_log_prior(Evaluator& evaluate, const Expr& log_prior, double value) {
  static const Expr element = variable(Role::Value, 0, real_type, {});
  evaluate.bind(element, value);
  return evaluate(log_prior);
}

std::int64_t instance_of(const Chain& chain, int block, std::int64_t unit, std::size_t member) {
  const Exprs& latents = chain.plan().kernels[block].conditional.unit.latents;
  const Exprs& order = latents[0].operands();
  if (member == 0 || order.size() < 2 || latents[member].operands() == order) return unit;
  const std::vector<std::int64_t> values = chain.database().locate(order, unit);
  std::int64_t instance = 0;
  for (const Expr& index : latents[member].operands()) {
    instance = instance * chain.database().extent(index.type()) +
               values[std::ranges::find(order, index) - order.begin()];
  }
  return instance;
}

void set_candidate(Chain& chain, int block, std::int64_t unit, std::int64_t candidate) {
  const Kernel& kernel = chain.plan().kernels[block];
  for (auto i = std::ssize(kernel.extents) - 1; i >= 0; candidate /= kernel.extents[i--]) {
    chain.latent(kernel.conditional.unit.latents[i].id())[instance_of(chain, block, unit, i)] =
        static_cast<std::int32_t>(candidate % kernel.extents[i]);
  }
}

double log_sum_exp(std::span<const double> logs) {
  constexpr double negligible = 40;
  const double highest = std::ranges::max(logs);
  double total = 0;
  for (const double each : logs) {
    total += each > highest - negligible ? std::exp(each - highest) : 0;
  }
  return highest + std::log(total);
}

std::int64_t current_candidate(const Chain& chain, int block, std::int64_t unit) {
  const Kernel& kernel = chain.plan().kernels[block];
  std::int64_t candidate = 0;
  for (std::size_t i = 0; i < kernel.extents.size(); ++i) {
    candidate =
        candidate * kernel.extents[i] +
        chain.latent(kernel.conditional.unit.latents[i].id())[instance_of(chain, block, unit, i)];
  }
  return candidate;
}

}  // namespace gtm
