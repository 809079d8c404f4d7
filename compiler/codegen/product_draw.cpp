#include "compiler/codegen/product_draw.hpp"

#include <algorithm>

#include "compiler/codegen/math.hpp"
#include "compiler/codegen/uniforms.hpp"

namespace gtm {
namespace {

using ir::Value;
using Frame = Emitter::Frame;
using enum Product::Place;

class ProductDraw {
 public:
  ProductDraw(Emitter& emit, const Product& product, const SharedBounds* bounds)
      : emit_(emit),
        builder_(emit.builder()),
        product_(product),
        bounds_(bounds),
        lanes_(product.lanes),
        is_drawn_(builder_.constant(Scalar::Bool, 1)) {
    for (const Side& side : product.sides) {
      const Members members(emit, side.variable, lanes_);
      sides_.push_back({members, members.new_array(Scalar::F64),
                        members.new_array(product.precision), builder_.constant(Scalar::F64, 0)});
    }
    // Much of an open plate's room is empty, and logs cost more than a loop does.
    if (bounds != nullptr && !product.has_two() && product.has_logs() &&
        emit.plan().database->model().is_open(product.sides[First].variable.type())) {
      sides_[First].members.stop_after(bounds->live_vectors());
    }
  }

  Value draw(Value uniform, const std::vector<ir::Variable>& chosen) {
    for (std::size_t place = 0; place < sides_.size(); ++place) take_logs(place);
    if (!product_.has_two()) {
      chosen[0].set(draw_from(First, uniform, [&](Value first) { return weight(First, first); }));
      return *is_drawn_;
    }
    // The diagonal and the rest meet on the higher of their scales.
    if (product_.has_diagonal() && product_.has_logs()) {
      Value& second = sides_[Second].scale;
      second = max(second, sides_[Diagonal].scale - sides_[First].scale);
      sides_[Diagonal].scale = sides_[First].scale + second;
    }
    for (std::size_t place = 0; place < sides_.size(); ++place) {
      const Stored& side = sides_[place];
      side.members.for_each([&](Value first) { side.weights.store(first, weight(place, first)); });
    }
    const ir::Array coupled = couple();
    const Value second = draw_from(Second, uniform, [&](Value first) {
      const Value apart = coupled.load(first, lanes_) * stored(Second, first);
      return product_.has_diagonal() ? apart + stored(Diagonal, first) : apart;
    });
    const Frame frame(emit_);
    emit_.bind(product_.sides[Second].variable, second);
    chosen[0].set(draw_from(First, second_uniform(uniform),
                            [&](Value first) { return given_second(first, second); }));
    chosen[1].set(second);
    return *is_drawn_;
  }

 private:
  struct Stored {
    Members members;
    ir::Array logs;
    ir::Array weights;
    /// The highest log.
    Value scale;
  };

  [[nodiscard]] Value stored(std::size_t place, Value first) const {
    return sides_[place].weights.load(first, lanes_);
  }

  Value draw_from(std::size_t place, Value uniform, const Members::Weight& weight) {
    const ir::RunningSums sums = sides_[place].members.sum(product_.precision, weight);
    const ir::Drawn drawn = ir::draw(sums, uniform);
    is_drawn_.set(*is_drawn_ & drawn.found);
    // Weights that underflowed are negligible only beside a total well above them.
    if (product_.has_logs() && (place == Second || !product_.has_two())) {
      is_drawn_.set(*is_drawn_ &
                    any(sums.last > (product_.precision == Scalar::F32 ? 1e-22 : 1e-250)));
    }
    return drawn.place;
  }

  void take_logs(std::size_t place) {
    const Side& side = product_.sides[place];
    Stored& each = sides_[place];
    if (side.logs.is_false() && side.needs_dense.is_false()) return;
    const ir::Variable highest(builder_.constant(Scalar::F64, -infinity).broadcast(lanes_));
    each.members.for_each(
        [&](Value first) {
          is_drawn_.set(*is_drawn_ &
                        !any(each.members.padded(first, emit_(side.needs_dense).to(Scalar::Bool))));
          const Value logs = each.members.padded(first, emit_.real(side.logs), -infinity);
          each.logs.store(first, logs);
          highest.set(max(logs, *highest));
        },
        0);
    each.scale = across_lanes(ir::Binary::Max, *highest);
  }

  Value weight(std::size_t place, Value first) {
    const Side& side = product_.sides[place];
    const Stored& each = sides_[place];
    Value weight = emit_.product(side.ratio, product_.precision);
    const bool has_logs = !side.logs.is_false();
    if (has_logs || (place != First && product_.has_diagonal() && product_.has_logs())) {
      const Value logs = has_logs ? each.logs.load(first, lanes_) : each.scale.like(0);
      weight = weight * ir::exp((logs - each.scale).to(product_.precision));
    }
    if (bounds_ == nullptr) return each.members.padded(first, weight);
    const Value bound = bounds_->of_side(place, first);
    // The bound is 0 in the padding, and a mask from it is ready long before the weight.
    return each.members.count() == each.members.room() ? weight * bound
                                                       : select(bound > 0, weight * bound, 0);
  }

  /// The coupling between one member of a side and a vector of the other's; 0 on the diagonal.
  Value coupling(std::size_t fixed, Value member, Value first) {
    if (bounds_ != nullptr && bounds_->has_coupling()) {
      return bounds_->coupling(fixed, member, first);
    }
    const Value value = sides_[1 - fixed].members.padded(
        first, emit_.product(product_.coupling, product_.precision));
    const Value is_same = equal(sides_[First].members.numbers(first), member.to(Scalar::I32));
    return product_.has_diagonal() ? select(is_same, value.like(0), value) : value;
  }

  /// For each second member, the sum over the first of their weight times the coupling.
  ir::Array couple() {
    const Members& firsts = sides_[First].members;
    const Members& seconds = sides_[Second].members;
    const ir::Array sums = seconds.new_array(product_.precision);
    const auto add_row = [&](Value member, Value weight) {
      const Frame frame(emit_);
      emit_.bind(product_.sides[First].variable, member.to(Scalar::I32));
      seconds.for_each([&](Value first) {
        sums.store(first,
                   multiply_add(coupling(First, member, first), weight, sums.load(first, lanes_)));
      });
    };
    const SmoothedCount* sparse = bounds_ != nullptr ? bounds_->sparse_first() : nullptr;
    seconds.for_each([&](Value first) {
      sums.store(first,
                 sparse != nullptr
                     ? bounds_->coupled(first) * emit_.real(sparse->smoothing, product_.precision)
                     : builder_.constant(product_.precision, 0).broadcast(lanes_));
    });
    if (sparse == nullptr) {
      builder_.for_range(0, builder_.integer(firsts.count()), [&](Value member) {
        add_row(member, sides_[First].weights.load(member));
      });
      return sums;
    }
    const ir::Array excess = firsts.new_array(product_.precision);
    firsts.for_each([&](Value first) {
      excess.store(first, emit_(sparse->count) * bounds_->of_side(First, first));
    });
    firsts.for_each_where([&](Value first) { return excess.load(first, lanes_) > 0; },
                          [&](Value member) { add_row(member, excess.load(member)); });
    return sums;
  }

  Value given_second(Value first, Value second) {
    const Value apart = coupling(Second, second, first) * stored(First, first) *
                        sides_[Second].weights.load(second);
    return product_.has_diagonal() ? select(equal(sides_[First].members.numbers(first), second),
                                            sides_[Diagonal].weights.load(second), apart)
                                   : apart;
  }

  Emitter& emit_;
  ir::Builder& builder_;
  const Product& product_;
  const SharedBounds* bounds_;
  int lanes_;
  ir::Variable is_drawn_;
  std::vector<Stored> sides_;
};

}  // namespace

Value draw_product(Emitter& emit, const Product& product, const SharedBounds* bounds, Value uniform,
                   const std::vector<ir::Variable>& chosen) {
  return ProductDraw(emit, product, bounds).draw(uniform, chosen);
}

}  // namespace gtm
