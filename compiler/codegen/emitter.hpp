// Turns expressions, scopes and steps into IR. One variable may be bound to a vector of
// candidates; whatever depends on it is then computed for all of them at once.
#pragma once

#include <deque>
#include <set>

#include "compiler/codegen/ir.hpp"
#include "compiler/codegen/listed_row.hpp"
#include "compiler/codegen/rising_tables.hpp"
#include "compiler/model/loops.hpp"
#include "compiler/plan/plan.hpp"

namespace gtm {

/// A row of up to this many vectors is rewritten whole, so that no store waits for its address.
constexpr int max_vectors_rewritten = 2;

class Emitter {
 public:
  using Value = ir::Value;
  using Body = ir::Builder::Body;

  /// Variables bound, and values computed, while a Frame lives are forgotten with it. Open one
  /// inside every loop and branch.
  class Frame {
   public:
    explicit Frame(Emitter& emitter) : emitter_(emitter) { emitter_.frames_.emplace_front(); }
    ~Frame() { emitter_.frames_.pop_front(); }
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;

   private:
    Emitter& emitter_;
  };

  Emitter(ir::Builder& builder, const Plan& plan, RisingTables& tables,
          const ir::InterruptFlag& interrupt_flag)
      : builder_(builder),
        plan_(plan),
        tables_(tables),
        interrupt_flag_(interrupt_flag),
        frames_(1) {}

  [[nodiscard]] ir::Builder& builder() const { return builder_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }

  // emit_expressions.cpp

  /// A bool, an integer as wide as its range needs, or a double.
  Value operator()(const Expr& expr);
  /// Arithmetic in the given precision throughout.
  Value real(const Expr& expr, Scalar precision = Scalar::F64);
  Value product(const Ratio& ratio, Scalar precision);
  void bind(const Expr& variable, Value value);
  /// Emits `body` in a frame of its own, with `variable` bound.
  void with(const Expr& variable, Value value, const Body& body);
  /// Binds `variable` to `first`, `first` + 1, ... Lanes past its last value give garbage, safely.
  void bind_lanes(const Expr& variable, Value first, int lanes);
  /// Binds the variables of `indices` to those of the instance at `place` in `order`; or with no
  /// order, to those of that instance. Gives the instance's number.
  Value bind_instance(const Exprs& indices, Value place, const Index* order = nullptr);

  // emit_sums.cpp

  /// Works out a sum now, for each value of its one variable if it has one. It must not change
  /// while the routine runs.
  void hoist(const Expr& total);

  // emit_memory.cpp

  /// The row-major position of `indices` among all values of their types.
  Value position(const Exprs& indices);
  void store_latent(const Expr& latent, Value value);
  /// Asks for the memory that a read will need: of a column, a latent, or a tally's cell. For a
  /// cell whose key along vectors is a number, it asks for the whole row.
  void prefetch(const Expr& read);
  /// The row that holds a cell of a listed tally.
  ListedRow listed_row(int tally, const Exprs& keys);
  /// While the innermost Frame lives, what this move adds is subtracted from every read.
  void read_without(const Step& move);

  // emit_updates.cpp

  /// Sets the one cell that a Stat node names.
  void store(const Expr& cell, Value value);
  /// A vector load stalls behind a narrower store to its cells. So when a single row moves, whole
  /// vectors are rewritten: in all tallies, unless this names the few that are read soon after.
  void expect_vector_reads(std::set<int> tallies) { read_soon_ = std::move(tallies); }
  void clear_scratch(int tally);

  // emit_loops.cpp

  /// Emits `body` once, inside the scope's loops and conditions.
  void for_each(const Scope& scope, const Body& body, int unroll = 0);
  /// `before` is called ahead of each increment.
  void run(const Steps& steps, const std::function<void(const Increment&)>& before = nullptr);
  void take_back(const Steps& steps);

 private:
  struct Lanes {
    Expr variable;
    Value first;
    int count = 1;
  };
  struct Known {
    std::map<Expr, Value> values;
    std::optional<Lanes> lanes;
    /// For a variable that walks an index: the index, and the place in it.
    std::map<Expr, std::pair<const Index*, Value>> places;
    Steps left_in;
  };

  // emit_expressions.cpp
  Value compute(const Expr& expr);
  Value arithmetic(const Expr& expr, Scalar type);
  Value pair_number(const Expr& pair);
  Value log(const Expr& x);
  Value vacancy(const Expr& expr);
  [[nodiscard]] const Lanes* lanes() const;
  [[nodiscard]] int lanes_of(const Expr& expr) const;
  /// Drops the values computed from a latent or a tally that has just changed.
  void forget(Op op, int id);

  // emit_rising.cpp
  Value rising(const Expr& x, const Expr& n);
  Value rising_by_table(const Expr& x, const Expr& n);
  [[nodiscard]] bool is_in_table(const Expr& expr) const;
  std::optional<Value> sum_with_quotient(const Expr& expr);
  Value rising_quotient(const Exprs& parts, const Expr& whole);

  // emit_sums.cpp
  Value sum(const Expr& expr);
  Value sum_lane_by_lane(const Expr& expr);
  std::optional<Value> sum_as_product(const Expr& expr);

  // emit_memory.cpp
  Value read(const Expr& expr);
  std::pair<ir::Array, Value> locate(const Expr& expr);
  Value read_has(const Expr& expr);
  Value read_statistic(const Expr& expr);
  Value read_stored(const Expr& expr);
  Value read_listed(const Expr& expr);
  Value gather(const ir::Array& array, Value index);
  Value offset(const Exprs& keys, const std::vector<std::int64_t>& strides, std::int64_t cells);
  ir::Array codes(const std::string& name, const Codes& values);

  // emit_updates.cpp
  /// Adds an increment's amounts, or subtracts them, where `holds`.
  void update(const Increment& increment, bool subtract, Value holds, bool is_single_row);
  void update_row(const Arrangement& copy, std::int64_t extent, const Exprs& keys,
                  const std::vector<Value>& amounts);
  void mark_touched(const Increment& increment, Value holds);
  void empty_group(const Increment& increment);

  // emit_loops.cpp
  /// Where rows are listed, `visit` gets each of them, with its place in the list.
  void for_each_touched(const Expr& touched, Value begin, Value end,
                        const std::function<void(Value place)>& visit);
  bool for_each_used(const Loop& loop, const Body& body);
  void enter_loops(std::span<const Loop> loops, const Body& body, int unroll);
  void when(const Expr& condition, const Body& body);
  void walk(const Steps& steps, bool backwards, bool in_loop,
            const std::function<void(const Increment&)>& before);

  ir::Builder& builder_;
  const Plan& plan_;
  RisingTables& tables_;
  const ir::InterruptFlag& interrupt_flag_;
  /// The innermost first.
  std::deque<Known> frames_;
  std::optional<std::set<int>> read_soon_;
  std::map<Expr, ir::Array> hoisted_;
};

}  // namespace gtm
