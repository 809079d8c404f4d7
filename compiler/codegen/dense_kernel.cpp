#include "compiler/codegen/dense_kernel.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "compiler/codegen/math.hpp"

namespace gtm {

using ir::Value;
using Frame = Emitter::Frame;

namespace {

bool trials_count_violations(const Steps& trials) {
  return std::ranges::any_of(flatten(trials), [](const Step& leaf) {
    return !leaf.increment.value().violations.is_false();
  });
}

}  // namespace

const OpenPlate* open_plate_of(const Plan& plan, const Expr& candidate) {
  for (const OpenPlate& open : plan.joint.open_plates) {
    if (candidate.type() == Type{Kind::Member, open.plate}) return &open;
  }
  return nullptr;
}

DenseKernel::DenseKernel(Emitter& emit, const Kernel& kernel, const ir::Arguments& arguments)
    : emit_(emit),
      builder_(emit.builder()),
      kernel_(kernel),
      conditional_(kernel_.conditional),
      arguments_(arguments),
      workspace_(emit.plan().layout.workspaces[kernel.workspace]),
      vacancies_(collect(conditional_.allowed, [](const Expr& e) { return e.is(Op::Vacancy); })),
      counts_violations_(!kernel_.violations.is_false() ||
                         trials_count_violations(conditional_.trials)) {
  const bool unrolls = !kernel_.is_open && kernel_.arithmetic != Kernel::Arithmetic::Logs &&
                       kernel_.chunks() <= ir::max_unrolled_vectors;
  unroll_ = unrolls ? ir::max_unrolled_vectors : 1;
  weights_ = unrolls ? builder_.stack_array(workspace_.weights.element, workspace_.weights.count)
                     : builder_.array(workspace_.weights);
  violations_ = builder_.array(workspace_.violations);
}

void DenseKernel::bind_unit(Value unit) {
  emit_.bind_instance(conditional_.unit.latents[0].operands(), unit);
}

void DenseKernel::bind_candidates(const std::vector<Value>& values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    emit_.bind(conditional_.unit.candidates[i], values[i]);
  }
}

std::vector<Value> DenseKernel::current_values() {
  std::vector<Value> values;
  values.reserve(conditional_.unit.latents.size());
  for (const Expr& latent : conditional_.unit.latents) {
    values.push_back(emit_(latent).to(Scalar::I32));
  }
  return values;
}

void DenseKernel::find_ends() {
  ends_.clear();
  open_ends_.clear();
  for (std::size_t i = 0; i < kernel_.extents.size(); ++i) {
    const Expr& candidate = conditional_.unit.candidates[i];
    ends_.push_back(builder_.integer(kernel_.extents[i]));
    const ir::Variable& end = open_ends_.emplace_back(builder_.integer(1));
    const OpenPlate* open = open_plate_of(emit_.plan(), candidate);
    if (open == nullptr) continue;
    const Expr in_use =
        !is_empty(read_cell(emit_.plan().joint.tallies, open->members, {candidate}));
    emit_.for_each({{candidate}, in_use}, [&] { end.set(emit_(candidate) + 1); });
  }
}

void DenseKernel::offer_vacancies() {
  for (std::size_t i = 0; i < ends_.size(); ++i) {
    const Expr& candidate = conditional_.unit.candidates[i];
    if (open_plate_of(emit_.plan(), candidate) == nullptr) continue;
    for (const Expr& vacancy : vacancies_) {
      if (vacancy.type() == candidate.type()) {
        open_ends_[i].set(max(*open_ends_[i], emit_(vacancy) + 1));
      }
    }
    ends_[i] = *open_ends_[i];
  }
}

Value DenseKernel::vectors_in_row() const {
  return (ends_.back() + (kernel_.lanes - 1)) / kernel_.lanes;
}

Value DenseKernel::vector_count() const {
  Value count = vectors_in_row();
  for (std::size_t i = 0; i + 1 < ends_.size(); ++i) count = count * ends_[i];
  return count;
}

void DenseKernel::for_each_row(const std::function<void(Value)>& visit) {
  const std::function<void(std::size_t, Value)> enter = [&](std::size_t depth, Value row) {
    if (depth + 1 == ends_.size()) return visit(row);
    builder_.repeat(ends_[depth], unroll_, [&](Value value) {
      const Frame frame(emit_);
      emit_.bind(conditional_.unit.candidates[depth], value.to(Scalar::I32));
      enter(depth + 1, row * ends_[depth] + value);
    });
  };
  enter(0, builder_.integer(0));
}

void DenseKernel::for_each_vector(const Visit& visit) {
  for_each_row([&](Value row) {
    builder_.repeat(vectors_in_row(), unroll_, [&](Value vector) {
      const Frame frame(emit_);
      emit_.bind_lanes(conditional_.unit.candidates.back(), vector * kernel_.lanes, kernel_.lanes);
      visit(row * vectors_in_row() + vector, vector * kernel_.lanes);
    });
  });
}

Value DenseKernel::is_offered(Value first) {
  const Value allowed = emit_(conditional_.allowed).to(Scalar::Bool).broadcast(kernel_.lanes);
  if (ends_.back().known().value_or(1) % kernel_.lanes == 0) return allowed;
  return allowed & (count_from(first, kernel_.lanes) < ends_.back().to(Scalar::I32));
}

void DenseKernel::try_candidate(const ir::Variable& gain, const ir::Variable& violations) {
  const Unit& unit = conditional_.unit;
  for (std::size_t i = 0; i < unit.latents.size(); ++i) {
    emit_.store_latent(unit.latents[i], emit_(unit.candidates[i]));
  }
  emit_.run(conditional_.trials, [&](const Increment& increment) {
    const bool is_tempered = kernel_.tempers(emit_.plan().joint.tallies[increment.tally]);
    if (!increment.gain.is_false()) {
      gain.add(is_tempered ? emit_.real(increment.gain) * arguments_.inverse_temperature
                           : emit_.real(increment.gain));
    }
    violations.add(emit_(increment.violations));
  });
  emit_.take_back(conditional_.trials);
}

void DenseKernel::clear_groups() {
  std::set<int> scratch;
  for (const Step& grouping : conditional_.groupings) {
    scratch.insert(grouping.increment.value().tally);
  }
  for (const int tally : scratch) emit_.clear_scratch(tally);
}

Value DenseKernel::log_weight(Value /*first*/) {
  return multiply_add(emit_.real(kernel_.tempered), arguments_.inverse_temperature,
                      emit_.real(kernel_.cold));
}

void DenseKernel::run_trials() {
  const Unit& unit = conditional_.unit;
  const std::vector<Value> old = current_values();
  for_each_row([&](Value row) {
    builder_.for_range(0, ends_.back(), [&](Value last) {
      const Frame frame(emit_);
      emit_.bind(unit.candidates.back(), last.to(Scalar::I32));
      const ir::Variable gain(builder_.constant(Scalar::F64, 0));
      const ir::Variable violations(builder_.integer(0, Scalar::I32));
      emit_.for_each({{}, conditional_.allowed}, [&] { try_candidate(gain, violations); });
      const Value at = row * vectors_in_row() * kernel_.lanes + last;
      weights_.store(at, *gain);
      violations_.store(at, *violations);
    });
  });
  for (std::size_t i = 0; i < old.size(); ++i) emit_.store_latent(unit.latents[i], old[i]);
}

Value DenseKernel::score() {
  const int lanes = kernel_.lanes;
  const bool has_trials = !conditional_.trials.empty();
  if (has_trials) run_trials();

  const ir::Variable highest(builder_.constant(Scalar::F64, -infinity).broadcast(lanes));
  const ir::Variable fewest(builder_.integer(INT32_MAX, Scalar::I32).broadcast(lanes));
  const auto keep = [&](Value at, Value score) {
    weights_.store(at, score);
    highest.set(max(score, *highest));
  };
  for_each_vector([&](Value vector, Value first) {
    const Value at = vector * lanes;
    keep(at, select(is_offered(first),
                    has_trials ? log_weight(first) + weights_.load(at, lanes) : log_weight(first),
                    -infinity));
    if (!counts_violations_) return;
    Value violations = emit_(kernel_.violations).to(Scalar::I32);
    if (has_trials) violations = violations + violations_.load(at, lanes);
    violations = select(weights_.load(at, lanes) > -infinity, violations, INT32_MAX);
    violations_.store(at, violations);
    fewest.set(min(violations, *fewest));
  });
  if (counts_violations_) {
    const Value least = across_lanes(ir::Binary::Min, *fewest);
    highest.set(-infinity);
    builder_.repeat(vector_count(), unroll_, [&](Value vector) {
      const Value at = vector * lanes;
      keep(at,
           select(equal(violations_.load(at, lanes), least), weights_.load(at, lanes), -infinity));
    });
  }
  return across_lanes(ir::Binary::Max, *highest);
}

ir::RunningSums DenseKernel::weigh(const std::function<void(Value, Value)>& visit) {
  const int lanes = kernel_.lanes;
  // Adding -0 changes nothing, so the first addition folds away.
  const ir::Variable sums(builder_.constant(weights_.element, -0.0).broadcast(lanes));
  const auto accumulate = [&](Value vector, Value weight) {
    if (visit) visit(vector, weight);
    sums.add(weight);
    weights_.store(vector * lanes, *sums);
  };
  if (kernel_.arithmetic == Kernel::Arithmetic::Logs) {
    const Value highest = score();
    builder_.repeat(vector_count(), unroll_, [&](Value vector) {
      accumulate(vector, ir::exp(weights_.load(vector * lanes, lanes) - highest));
    });
  } else {
    for_each_vector([&](Value vector, Value first) {
      accumulate(vector,
                 select(is_offered(first), emit_.product(kernel_.ratio, weights_.element), 0));
    });
  }
  return {weights_, vector_count(), *sums, unroll_};
}

void DenseKernel::draw_densely(Value uniform, const std::vector<ir::Variable>& chosen) {
  const Frame frame(emit_);
  const ir::Drawn drawn = draw(weigh(), uniform);
  builder_.if_rare(!drawn.found, nullptr, [&] {
    Value rest = drawn.place;
    for (auto i = std::ssize(chosen) - 1; i >= 0; --i) {
      const Value values =
          (i + 1 == std::ssize(chosen) ? vectors_in_row() * kernel_.lanes : ends_[i])
              .to(Scalar::I32);
      chosen[i].set(i == 0 ? rest : rest % values);
      rest = rest / values;
    }
  });
}

Value DenseKernel::share_of(Value value) {
  const Frame frame(emit_);
  const int lanes = kernel_.lanes;
  const ir::Variable own(builder_.constant(weights_.element, 0).broadcast(lanes));
  const ir::RunningSums sums = weigh([&](Value vector, Value weights) {
    own.set(select(equal(builder_.lane_numbers(lanes) + vector.to(Scalar::I32) * lanes, value),
                   weights, *own));
  });
  return (*own / sums.total).lane(value & (lanes - 1));
}

void DenseKernel::remove() {
  bind_unit(arguments_.begin);
  bind_candidates(current_values());
  emit_.take_back(conditional_.steps);
}

void DenseKernel::add() {
  bind_unit(arguments_.begin);
  bind_candidates(current_values());
  emit_.run(conditional_.steps);
}

Value DenseKernel::weigh_current() {
  bind_unit(arguments_.begin);
  bind_candidates(current_values());
  const ir::Variable gain(builder_.constant(Scalar::F64, 0));
  const ir::Variable violations(builder_.integer(0, Scalar::I32));
  try_candidate(gain, violations);
  emit_.run(conditional_.groupings);
  gain.add(log_weight({}));
  arguments_.numbers.store(0, *violations + emit_(kernel_.violations));
  clear_groups();
  return select(emit_(conditional_.possible).to(Scalar::Bool), *gain, -infinity);
}

void DenseKernel::log_weights() {
  find_ends();
  bind_unit(arguments_.begin);
  offer_vacancies();
  const ir::Array& out = arguments_.numbers;
  if (!std::ranges::all_of(ends_, [](const Value& end) { return end.known().has_value(); })) {
    builder_.for_range(0, builder_.integer(kernel_.candidates()),
                       [&](Value i) { out.store(i, -infinity); });
  }
  const bool in_logs = kernel_.arithmetic == Kernel::Arithmetic::Logs;
  emit_.run(conditional_.groupings);
  if (in_logs) score();
  for_each_vector([&](Value vector, Value first) {
    Exprs row_start = conditional_.unit.candidates;
    row_start.back() = constant(row_start.back().type(), 0);
    // Lanes past the end of a row spill into the next, which is written later.
    out.store(emit_.position(row_start) + first,
              in_logs ? weights_.load(vector * kernel_.lanes, kernel_.lanes)
                      : ir::log(select(is_offered(first),
                                       emit_.product(kernel_.ratio, weights_.element), 0)
                                    .to(Scalar::F64)));
  });
  clear_groups();
}

}  // namespace gtm
