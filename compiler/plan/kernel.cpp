#include "compiler/plan/kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/derive/simplify.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

/// One variable's weights are kept in memory together.
constexpr double max_candidates = 1 << 28;

bool moves_many_observations(const Conditional& conditional, const Tallies& tallies) {
  return std::ranges::any_of(flatten(conditional.steps), [&](const Step& leaf) {
    return !leaf.scope.variables.empty() && tallies[leaf.increment.value().tally].observed;
  });
}

void choose_arithmetic(Kernel& kernel, const Ranges& ranges) {
  const std::optional<Ratio> ratio = as_ratio(simplify(kernel.cold + kernel.tempered));
  if (!kernel.conditional.trials.empty()) {
    kernel.reason =
        "some rows depend on the candidate in a way that has no closed form, so each candidate is "
        "tried in turn";
  } else if (!kernel.violations.is_false()) {
    kernel.reason =
        "taking a variable out can leave other draws impossible, which is counted beside the logs";
  } else if (!ratio || kernel.anneals) {
    kernel.reason = "the weight has powers, or rising factorials over many rows";
  } else if (!fits(*ratio, ranges, double_limit)) {
    kernel.reason = "the product of the weight's factors could leave the range of a double";
  } else {
    const bool is_single = fits(*ratio, ranges, single_limit);
    kernel.ratio = *ratio;
    kernel.arithmetic = is_single ? Kernel::Arithmetic::Single : Kernel::Arithmetic::Double;
    kernel.reason =
        fmt::format("the weight is a product of {}, which {} the range of a float",
                    counted(std::ssize(ratio->above) + std::ssize(ratio->below), "factor"),
                    is_single ? "stays in" : "could leave");
  }
}

}  // namespace

std::int64_t Kernel::candidates() const {
  std::int64_t count = 1;
  for (const std::int64_t extent : extents) count *= extent;
  return count;
}

std::int64_t Kernel::chunks() const { return candidates() / extents.back() * chunks_in_row(); }

Expr Kernel::allowed_if_free() const {
  Exprs conditions = conjuncts(conditional.allowed);
  if (extents.size() == 1) {
    std::erase_if(conditions, [](const Expr& e) { return mentions(e, Op::Given); });
  }
  return conjunction(conditions);
}

std::vector<VectorRead> Kernel::vector_reads() const {
  const Exprs& values = conditional.unit.candidates;
  const Exprs weight =
      arithmetic == Arithmetic::Logs ? Exprs{cold, tempered, violations} : ratio.factors();
  std::vector<VectorRead> reads = {{make(Op::Add, concat(weight, {conditional.allowed})),
                                    shortlist ? Expr() : values.back(), lanes}};
  const Product* drawn = this->drawn();
  if (drawn == nullptr) return reads;
  for (const Side& side : drawn->sides) {
    reads.push_back({side.contents() + side.needs_dense, side.variable, drawn->lanes});
  }
  for (const Expr& value : values) {
    reads.push_back({drawn->coupling.quotient(), value, drawn->lanes});
  }
  if (!overlap) return reads;
  for (std::size_t place = 0; place < drawn->sides.size(); ++place) {
    const CachedSide& cached = overlap->cached[place];
    reads.push_back({cached.log_bounds.low + cached.log_bounds.high + cached.may_need_dense,
                     drawn->sides[place].variable, drawn->lanes});
  }
  if (const auto& couplings = overlap->cached_coupling) {
    reads.push_back({couplings->front().quotient(), values.back(), drawn->lanes});
  }
  return reads;
}

Exprs axis_keys(const Exprs& keys, const Expr& along) {
  Exprs flat;
  for (const Expr& key : keys) {
    if (key.type().kind != Kind::MemberPair) {
      flat.push_back(key);
    } else {
      flat = concat(flat, key[0] == along ? Exprs{key[1], key[0]} : key.operands());
    }
  }
  return flat;
}

int vector_axis_of(const Exprs& keys, const Expr& lane) {
  const Exprs flat = axis_keys(keys, lane);
  if (std::ranges::count_if(flat, [&](const Expr& key) { return mentions_any(key, {lane}); }) !=
          1 ||
      !contains(flat, lane)) {
    return -1;
  }
  return static_cast<int>(std::ranges::find(flat, lane) - flat.begin());
}

int lanes_for(std::int64_t candidates, Scalar precision, int vector_bytes) {
  return static_cast<int>(std::clamp<std::uint64_t>(std::bit_ceil<std::uint64_t>(candidates), 2,
                                                    vector_bytes / bytes_of(precision)));
}

Kernel plan_kernel(const Conditional& conditional, const Planning& planning) {
  const auto& [database, options, joint, ranges] = planning;
  const Tallies& tallies = joint.tallies;
  const Model& model = database.model();
  const Latent& first = model.latents[conditional.unit.latents[0].id()];
  Kernel kernel{conditional};
  kernel.units = database.instances(first);
  double candidates = 1;
  for (const Expr& candidate : conditional.unit.candidates) {
    kernel.extents.push_back(std::max<std::int64_t>(ranges.extent(candidate.type()), 1));
    candidates *= static_cast<double>(kernel.extents.back());
  }
  if (candidates > max_candidates) {
    fail(first.span,
         fmt::format("each draw of `{}` would weigh {:.3g} candidates", name_of(conditional.unit),
                     candidates),
         "the limit is " + counted(static_cast<std::int64_t>(max_candidates), "candidate"));
  }

  kernel.is_open = std::ranges::any_of(conditional.unit.candidates,
                                       [&](const Expr& e) { return model.is_open(e.type()); });
  kernel.anneals = !kernel.is_open && moves_many_observations(conditional, tallies);
  for (const auto& [tally, change] : conditional.factors) {
    Expr& part = kernel.tempers(tallies[tally]) ? kernel.tempered : kernel.cold;
    part = simplify(part + change.log_weight);
    kernel.violations = simplify(kernel.violations + change.violations);
  }
  choose_arithmetic(kernel, ranges);
  kernel.lanes = lanes_for(kernel.extents.back(), kernel.precision(), options.vector_bytes);
  // Each vector takes a pass over the grouped rows, so many vectors are taken two at a time.
  if (!conditional.groupings.empty() && kernel.chunks_in_row() > 4) {
    kernel.lanes = lanes_for(kernel.extents.back(), Scalar::F32, options.vector_bytes);
  }
  return kernel;
}

}  // namespace gtm
