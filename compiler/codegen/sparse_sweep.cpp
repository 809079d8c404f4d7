#include "compiler/codegen/sparse_sweep.hpp"

#include "compiler/codegen/run_cache.hpp"
#include "compiler/codegen/uniforms.hpp"

namespace gtm {
namespace {

using ir::Value;
using Frame = Emitter::Frame;

class SparseSweep {
 public:
  SparseSweep(Emitter& emit, const Kernel& kernel, const ir::Arguments& arguments)
      : emit_(emit),
        builder_(emit.builder()),
        kernel_(kernel),
        sparse_(kernel.sparse.value()),
        unit_(kernel.conditional.unit),
        numbers_(arguments.numbers),
        lanes_(sparse_.listing->lanes),
        cache_(emit, kernel) {
    emit.expect_vector_reads({});
  }

  ListedRow row() {
    return emit_.listed_row(sparse_.listing->tally, sparse_.listed.count.operands());
  }

  void visit(Value slot, Purpose purpose) {
    const Value old = emit_(unit_.latents[0]).to(Scalar::I32);
    at_value(old, [&] { emit_.take_back(kernel_.updates.taken_out); });
    cache_.enter_run();

    // The variable stays in its list, and is only left out of the sum.
    ListedRow row = this->row();
    const ir::Variable place(builder_.integer(0, Scalar::I32));
    const ir::RunningSums listed =
        running_sums(builder_.stack_array(sparse_.precision, round_up(kernel_.extents[0], lanes_)),
                     row.vectors(), lanes_, 0, [&](Value vector) {
                       const Value entries = row.load(vector * lanes_, lanes_);
                       const Value members = row.member_of(entries);
                       place.add(row.before(entries, old));
                       return cache_.factors().gather_at_once(members) *
                              max(row.count_of(entries) - equal(members, old), 0);
                     });
    const Value smoothing = emit_.real(sparse_.listed.smoothing, sparse_.precision);
    const Value total = listed.total + smoothing * cache_.total();

    const ir::Variable chosen(old);
    if (purpose == Purpose::Probability) {
      const Value weight =
          (smoothing + (row.count_at(*place, old) - 1)) * cache_.factors().load(old);
      numbers_.store(slot, weight / total.lane(builder_.integer(0)));
    } else {
      redraw(row, *place, listed, total, numbers_.load(slot), chosen);
      emit_.store_latent(unit_.latents[0], *chosen);
    }
    at_value(*chosen, [&] { emit_.run(kernel_.updates.taken_out); });
  }

 private:
  void at_value(Value member, const Emitter::Body& update) {
    const Frame frame(emit_);
    emit_.bind(unit_.candidates[0], member);
    update();
    cache_.follow();
  }

  void redraw(ListedRow& row, Value old_place, const ir::RunningSums& listed, Value total,
              Value uniform, const ir::Variable& chosen) {
    const Value is_gone = row.remove_at(old_place);
    const Value target = total * uniform.to(total.type);
    builder_.if_rare(
        !(target < listed.total).lane(builder_.integer(0)),
        [&] {
          const ir::Drawn drawn = cache_.draw(next_uniform(uniform));
          chosen.set(select(drawn.found, drawn.place, *chosen));
          ListedRow(row).add_at(row.find(*chosen), *chosen);
        },
        [&] {
          const Value picked = pick(listed, target).place;
          const Value place = picked - (is_gone & (old_place < picked));
          chosen.set(row.member_of(row.load(place)));
          row.raise_at(place);
        });
  }

  Emitter& emit_;
  ir::Builder& builder_;
  const Kernel& kernel_;
  const Sparse& sparse_;
  const Unit& unit_;
  ir::Array numbers_;
  int lanes_;
  RunCache cache_;
};

}  // namespace

void emit_sparse_sweep(Emitter& emit, const Kernel& kernel, Purpose purpose,
                       const ir::Arguments& arguments) {
  SparseSweep sweep(emit, kernel, arguments);
  visit_units(emit, kernel, arguments,
              {[&] { sweep.row().prefetch(); }, [&](Value slot) { sweep.visit(slot, purpose); }});
}

}  // namespace gtm
