#pragma once

#include "compiler/codegen/program.hpp"

namespace gtm {

/// A full vector, so that the order of a draw does not depend on the room. Kernels weigh all the
/// room and each new size is compiled, so it grows by up to a quarter at a time.
constexpr unsigned least_capacity = 16;

/// What LLVM takes to compile one more program, or the routines that write the results.
constexpr double compilation_bytes = 16e6;

bool is_usual(std::span<const double> param);

/// Thrown by a compiled routine after Programs::interrupt. Its chain can no longer be used.
struct RoutineInterrupted : std::exception {};

/// The compiled programs for one model and data set, shared by all chains. There is more than one
/// only when an open plate outgrows its room, or a sampled param leaves the usual range.
class Programs {
 public:
  using Planner = std::function<Plan(const Database&, const PlanOptions&)>;

  /// The database must outlive the programs.
  explicit Programs(const Database& database, PlanOptions options = {},
                    Planner planner = make_plan);

  [[nodiscard]] const Database& database() const { return database_; }
  [[nodiscard]] const Model& model() const { return database_.model(); }
  /// A program whose assumptions hold in `state`, with room to spare.
  Program& suited_to(const State& state);
  /// Likewise, with the given room for each open plate, which must hold its members.
  Program& with_room(const State& state, std::map<int, int> capacities);

  /// Stops every routine of these programs, now and later. Any thread may call it.
  void interrupt() { interrupt_flag_ = 1; }
  void throw_if_interrupted() const {
    if (interrupt_flag_.load(std::memory_order_relaxed) != 0) throw RoutineInterrupted();
  }

 private:
  ir::InterruptFlag interrupt_flag_ = 0;
  const Database& database_;
  PlanOptions options_;
  Planner planner_;
  std::mutex mutex_;
  std::map<Assumptions, std::unique_ptr<Program>> programs_;
};

}  // namespace gtm
