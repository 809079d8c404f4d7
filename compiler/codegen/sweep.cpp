#include "compiler/codegen/sweep.hpp"

#include "compiler/codegen/delayed_moves.hpp"
#include "compiler/codegen/dense_kernel.hpp"
#include "compiler/codegen/product_draw.hpp"
#include "compiler/codegen/row_memo.hpp"
#include "compiler/codegen/shortlist_draw.hpp"
#include "compiler/codegen/sparse_sweep.hpp"
#include "compiler/codegen/uniforms.hpp"

namespace gtm {
namespace {

using Frame = Emitter::Frame;

/// After this many rejections a block of two is drawn by the dense kernel.
constexpr int max_proposals = 16;

class Sweep : DenseKernel {
 public:
  Sweep(Emitter& emit, const Kernel& kernel, const ir::Arguments& arguments)
      : DenseKernel(emit, kernel, arguments) {
    if (kernel.memo) memo_.emplace(emit_, kernel_, workspace_);
  }

  void draw_all() {
    if (kernel_.drawn() == nullptr) find_ends();
    Visitor visitor{nullptr, [&](Value slot) { draw_at(slot); }};
    if (kernel_.overlap) {
      bounds_.emplace(emit_, kernel_);
      if (kernel_.overlap->delay > 0) {
        delayed_.emplace(emit_, kernel_,
                         [&](bool taken_back) { bounds_.value().follow(taken_back); });
      }
      visitor.prefetch = [&] {
        for (const Expr& row : kernel_.prefetched) emit_.prefetch(row);
      };
      emit_.expect_vector_reads(short_rows());
    }
    visit_units(emit_, kernel_, arguments_, visitor);
    if (delayed_) delayed_->flush();
  }

  void weigh_all() {
    find_ends();
    const auto weigh_at = [&](Value slot) {
      const auto keep = [&](const std::vector<Value>& values) {
        offer_vacancies();
        arguments_.numbers.store(slot, kernel_.shortlist
                                           ? ShortlistDraw(emit_, kernel_).share_of(values[0])
                                           : share_of(values[0]));
        return values;
      };
      with_unit_out(keep, false);
    };
    visit_units(emit_, kernel_, arguments_, {nullptr, weigh_at});
  }

 private:
  using Choose = std::function<std::vector<Value>(const std::vector<Value>&)>;

  /// Other variables are drawn before a row is read again, so a long one can take narrow stores.
  [[nodiscard]] std::set<int> short_rows() const {
    std::set<int> tallies;
    const Product& proposal = *kernel_.drawn();
    for (const Side& side : proposal.sides) {
      const bool is_short = kernel_.extents[side.variable.id()] <=
                            std::int64_t{max_vectors_rewritten} * proposal.lanes;
      if (proposal.lanes == 1 || !(is_short || kernel_.overlap.value().waits)) continue;
      for (const Expr& read : reads_of(side.contents())) {
        if (vector_axis_of(read.operands(), side.variable) >= 0) tallies.insert(read.id());
      }
    }
    return tallies;
  }

  void draw_at(Value slot) {
    const Value uniform = arguments_.numbers.load(slot);
    const auto draw = [&] {
      with_unit_out([&](const std::vector<Value>& old) { return choose(uniform, old); }, true);
    };
    if (vacancies_.empty()) return draw();
    builder_.if_rare(uniform < 0, nullptr, [&] {
      const Frame frame(emit_);
      stop_if_full();
      arguments_.numbers.store(slot, -1);
      draw();
    });
  }

  void stop_if_full() {
    const Plan& plan = emit_.plan();
    for (const Expr& vacancy : vacancies_) {
      const Expr size =
          read_cell(plan.joint.tallies, open_plate_of(plan, vacancy)->prior, {}).back();
      builder_.return_if(!(emit_(size) + vacancy.slot() < plan.ranges.extent(vacancy.type())),
                         builder_.integer(0));
    }
  }

  void at_values(const std::vector<Value>& values, const Emitter::Body& body) {
    const Frame frame(emit_);
    bind_candidates(values);
    body();
  }

  /// Until the innermost frame ends, reads are as if the variable were out of these steps.
  void leave_out(const Steps& steps) {
    const Substitution current = pair_up(conditional_.unit.candidates, conditional_.unit.latents);
    for (const Step& step : steps) {
      emit_.read_without(map(step, [&](const Expr& e) { return substitute(e, current); }));
    }
  }

  /// Likewise makes the shared counts exact.
  void catch_up() {
    if (!delayed_) return;
    delayed_->flush();
    leave_out(kernel_.updates.delayed);
  }

  void with_unit_out(const Choose& choose, bool may_move) {
    const Updates& updates = kernel_.updates;
    const std::vector<Value> old = current_values();
    at_values(old, [&] {
      emit_.take_back(updates.taken_out);
      if (bounds_ && !delayed_) bounds_->follow(true);
    });
    if (delayed_) builder_.if_rare(delayed_->is_full(), [&] { delayed_->flush(); });
    if (bounds_) bounds_->refresh();
    if (memo_) memo_->sum_scores(old[0]);
    emit_.run(conditional_.groupings);
    std::vector<Value> chosen;
    {
      const Frame frame(emit_);
      leave_out(updates.left_in);
      if (!delayed_) leave_out(updates.delayed);
      chosen = choose(old);
    }
    const auto put_back = [&](const std::vector<Value>& values) {
      clear_groups();
      at_values(values, [&] {
        emit_.run(updates.taken_out);
        if (bounds_ && !delayed_) bounds_->follow(false);
      });
    };
    // If the processor guesses that the variable stays, the next draw need not wait for this one.
    // Where it need not wait anyway, a wrong guess costs more than the move.
    const bool branches = !may_move || !kernel_.overlap || kernel_.overlap->waits;
    Value moves = builder_.constant(Scalar::Bool, branches ? 0 : 1);
    for (std::size_t i = 0; i < old.size() && branches && may_move; ++i) {
      moves = moves | !equal(old[i], chosen[i]);
    }
    builder_.if_then(
        moves,
        [&] {
          const Frame frame(emit_);
          move(old, chosen);
          put_back(chosen);
        },
        [&] {
          const Frame frame(emit_);
          put_back(old);
        });
  }

  void move(const std::vector<Value>& old, const std::vector<Value>& chosen) {
    if (memo_) memo_->move(old[0], chosen[0]);
    if (delayed_) delayed_->push(old[0], chosen[0]);
    at_values(old, [&] { emit_.take_back(kernel_.updates.left_in); });
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      emit_.store_latent(conditional_.unit.latents[i], chosen[i]);
    }
    at_values(chosen, [&] { emit_.run(kernel_.updates.left_in); });
  }

  Value log_weight(Value first) override {
    if (!memo_) return DenseKernel::log_weight(first);
    const Memo& planned = kernel_.memo.value();
    return multiply_add(emit_.real(planned.tempered) + memo_->scores(first),
                        arguments_.inverse_temperature, emit_.real(planned.cold));
  }

  static std::vector<Value> values_of(const std::vector<ir::Variable>& variables) {
    std::vector<Value> values;
    values.reserve(variables.size());
    for (const ir::Variable& variable : variables) values.push_back(*variable);
    return values;
  }

  std::vector<Value> choose(Value uniform, const std::vector<Value>& old) {
    const std::vector<ir::Variable> chosen(old.begin(), old.end());
    if (kernel_.shortlist) {
      ShortlistDraw(emit_, kernel_).draw(uniform, chosen[0]);
      return values_of(chosen);
    }

    if (kernel_.drawn() == nullptr) {
      offer_vacancies();
      draw_densely(uniform, chosen);
      return values_of(chosen);
    }
    const ir::Variable unused(uniform);
    const Value is_drawn = bounds_
                               ? propose(unused, chosen)
                               : draw_product(emit_, *kernel_.drawn(), nullptr, uniform, chosen);
    builder_.if_rare(!is_drawn, [&] {
      const Frame frame(emit_);
      for (std::size_t i = 0; i < old.size(); ++i) chosen[i].set(old[i]);
      catch_up();
      find_ends();
      offer_vacancies();
      draw_densely(*unused, chosen);
    });
    return values_of(chosen);
  }

  /// Gives whether a proposal was accepted. If none was, `uniform` is one that played no part.
  Value propose(const ir::Variable& uniform, const std::vector<ir::Variable>& chosen) {
    SharedBounds& bounds = bounds_.value();
    const bool has_two = kernel_.drawn()->has_two();
    const ir::Variable is_accepted(builder_.constant(Scalar::Bool, 0));
    const ir::Variable tries(builder_.integer(0));
    builder_.retry([&] {
      const Frame frame(emit_);
      const ir::Variable again(builder_.constant(Scalar::Bool, 0));
      const Value is_drawn = draw_product(emit_, *kernel_.drawn(), &bounds, *uniform, chosen);
      builder_.if_rare(!is_drawn, nullptr, [&] {
        const Value test = has_two ? next_uniform(*uniform) : second_uniform(*uniform);
        at_values(values_of(chosen),
                  [&] { is_accepted.set(bounds.accepts(test, [&] { catch_up(); })); });
        builder_.if_rare(!*is_accepted, [&] {
          uniform.set(next_uniform(has_two ? test : *uniform));
          tries.add(1);
          if (has_two) again.set(*tries < max_proposals);
        });
      });
      return *again;
    });
    return *is_accepted;
  }

  std::optional<RowMemo> memo_;
  std::optional<SharedBounds> bounds_;
  std::optional<DelayedMoves> delayed_;
};

}  // namespace

ir::Value emit_sweep(Emitter& emit, const Kernel& kernel, Purpose purpose,
                     const ir::Arguments& arguments) {
  if (kernel.sparse) {
    emit_sparse_sweep(emit, kernel, purpose, arguments);
  } else {
    Sweep sweep(emit, kernel, arguments);
    purpose == Purpose::Draw ? sweep.draw_all() : sweep.weigh_all();
  }
  return emit.builder().integer(1);
}

}  // namespace gtm
