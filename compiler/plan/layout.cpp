#include "compiler/plan/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

/// Grouped rows seldom meet when there are this many groups.
constexpr std::int64_t many_groups = 256;

/// For each tally, the axes that kernels load along, with the widest vector for each. A tally and
/// its shadows are arranged alike.
std::vector<std::map<int, int>> vector_reads(const Tallies& tallies,
                                             const std::vector<Kernel*>& kernels) {
  const auto arranged_as = [&](int id) {
    return tallies[id].use == Tally::Use::Shadow ? tallies[id].source : id;
  };
  std::vector<std::map<int, int>> reads(tallies.size());
  for (const Kernel* kernel : kernels) {
    for (const auto& [expr, along, lanes] : kernel->vector_reads()) {
      for (const Expr& read : reads_of(expr)) {
        const int axis = vector_axis_of(read.operands(), along);
        std::map<int, int>& axes = reads[arranged_as(read.id())];
        if (axis >= 0) axes[axis] = std::max(axes[axis], lanes);
      }
    }
  }
  for (int id = 0; id < std::ssize(tallies); ++id) reads[id] = reads[arranged_as(id)];
  return reads;
}

class Allocator {
 public:
  Allocator(const std::vector<Kernel*>& kernels, const Planning& planning)
      : kernels_(kernels),
        planning_(planning),
        database_(planning.database),
        ranges_(planning.ranges) {}

  Buffer allocate(std::string name, Scalar element, std::int64_t count, bool is_local) {
    std::int64_t& used = used_.at(is_local ? 1 : 0);
    const std::int64_t offset = used;
    // One spare vector: a load may run past the last value, and its extra lanes are discarded.
    used += round_up(count * bytes_of(element), buffer_alignment) + 2L * buffer_alignment;
    return {std::move(name), element, count, offset, is_local};
  }

  TallyLayout allocate(int id, std::map<int, int> vector_axes) {
    const Tally& tally = planning_.joint.tallies[id];
    TallyLayout layout;
    for (const Expr& key : axis_keys(tally.indices, {})) {
      layout.extents.push_back(std::max<std::int64_t>(ranges_.extent(key.type()), 1));
    }
    for (const Kernel* kernel : kernels_) {
      if (!kernel->sparse || kernel->sparse->listing->tally != id) continue;
      if (layout.listing && layout.listing != kernel->sparse->listing) {
        throw InternalError("two kernels expect different formats of the table " + tally.name);
      }
      layout.listing = kernel->sparse->listing;
    }
    if (const auto& listing = layout.listing) {
      layout.entries =
          allocate(tally.name + ".entries", listing->entry, listing->starts.back(), false);
      layout.lengths =
          allocate(tally.name + ".lengths", Scalar::I32, std::ssize(listing->starts) - 1, false);
      return layout;
    }
    refuse_if_huge(tally, layout.extents);
    if (vector_axes.empty()) vector_axes[-1] = 1;
    for (const auto& [axis, lanes] : vector_axes) {
      layout.copies.push_back(arrange(tally, id, layout.extents, axis, lanes));
    }
    if (tally.use == Tally::Use::Scratch) add_touched(tally, id, layout);
    return layout;
  }

  Workspace allocate(const Kernel& kernel) {
    const auto local = [&](const char* name, Scalar element, std::int64_t count) {
      return allocate(name, element, count, true);
    };
    const std::int64_t count = kernel.chunks() * kernel.lanes;
    Workspace workspace{local("weights", kernel.precision(), count),
                        local("violations", Scalar::I32, count)};
    if (kernel.overlap && kernel.overlap->cached_coupling) {
      const Product& proposal = kernel.overlap->proposal;
      for (Buffer& coupling : workspace.couplings) {
        coupling = local("coupling", proposal.precision,
                         round_up(kernel.extents[0], proposal.lanes) *
                             round_up(kernel.extents[1], proposal.lanes));
      }
    }
    if (const std::optional<Memo>& memo = kernel.memo) {
      workspace.memo_scores = local("memo.scores", Scalar::F64, memo->entries * count);
      workspace.memo_totals = local("memo.totals", Scalar::F64, count);
      workspace.memo_stamps = local("memo.stamps", Scalar::I64, memo->entries);
      workspace.memo_versions =
          local("memo.versions", Scalar::I64, ranges_.extent(memo->key[0].type()));
      workspace.memo_unmoved = local("memo.unmoved", Scalar::I32, workspace.memo_versions.count);
    }
    return workspace;
  }

  [[nodiscard]] std::int64_t used(bool is_local) const { return used_.at(is_local ? 1 : 0); }

 private:
  /// The most rows that one variable can add to a scratch tally, if it only counts them.
  [[nodiscard]] double most_rows(int id) const {
    double rows = 0;
    for (const Kernel* kernel : kernels_) {
      for (const Step& step : kernel->conditional.groupings) {
        const Increment& increment = step.increment.value();
        if (increment.tally != id) continue;
        rows += increment.amounts == Exprs{1} ? ranges_.passes(step.scope) : infinity;
      }
    }
    return rows;
  }

  void add_touched(const Tally& tally, int id, TallyLayout& layout) {
    const std::int64_t cells = layout.copies[0].fields[0].count;
    const double rows = most_rows(id);
    const bool lists_rows = !tally.indices.empty() && rows < max_extent &&
                            planning_.options.forced.list_rows.value_or(cells >= many_groups);
    const std::int64_t room = (lists_rows ? static_cast<std::int64_t>(rows) : cells) + 1;
    if (lists_rows) {
      layout.ranks = allocate(tally.name + ".ranks", Scalar::I32, room, true);
    } else {
      layout.marks = allocate(tally.name + ".marks", Scalar::I32, cells, true);
    }
    for (const Expr& index : tally.indices) {
      layout.touched.push_back(allocate(tally.name + "." + index.name(), Scalar::I32, room, true));
    }
    layout.touched_count = allocate(tally.name + ".touched", Scalar::I64, 1, true);
  }

  Arrangement arrange(const Tally& tally, int id, const std::vector<std::int64_t>& extents,
                      int vector_axis, int lanes) {
    Arrangement copy{vector_axis, lanes, std::vector<std::int64_t>(extents.size(), 1), {}};
    std::int64_t cells = vector_axis < 0 ? 1 : round_up(extents[vector_axis], lanes);
    for (auto axis = std::ssize(extents) - 1; axis >= 0; --axis) {
      if (axis == vector_axis) continue;
      copy.strides[axis] = cells;
      cells *= extents[axis];
    }
    for (int i = 0; i < std::ssize(tally.fields); ++i) {
      const Scalar element =
          tally.fields[i].type == real_type ? Scalar::F64 : whole_scalar(ranges_.of_field(id, i));
      copy.fields.push_back(
          allocate(tally.name + "." + tally.fields[i].name, element, cells, tally.is_local()));
    }
    return copy;
  }

  void refuse_if_huge(const Tally& tally, const std::vector<std::int64_t>& extents) const {
    double bytes = 4.0 * static_cast<double>(tally.fields.size());
    for (const std::int64_t extent : extents) bytes *= static_cast<double>(extent);
    if (bytes <= physical_memory()) return;
    const Model& model = database_.model();
    const std::string message = fmt::format(
        "the statistics of `{}` have {} cells, and would need {} of memory; this machine has {}",
        tally.name, fmt::join(extents, " x "), format_bytes(bytes),
        format_bytes(physical_memory()));
    const int parameter = find_named(model.parameters, tally.name);
    if (parameter < 0) fail_in_file(model.source->name, 0, message);
    fail(model.parameters[parameter].span, message, "use smaller plates");
  }

  const std::vector<Kernel*>& kernels_;
  const Planning& planning_;
  const Database& database_;
  const Ranges& ranges_;
  std::array<std::int64_t, 2> used_{};
};

}  // namespace

Layout lay_out(const std::vector<Kernel*>& kernels, const Planning& planning) {
  const Database& database = planning.database;
  Allocator allocator(kernels, planning);
  Layout layout;
  const auto reads = vector_reads(planning.joint.tallies, kernels);
  for (int id = 0; id < std::ssize(reads); ++id) {
    layout.tallies.push_back(allocator.allocate(id, reads[id]));
  }
  layout.tally_bytes = allocator.used(false);
  for (const Latent& latent : database.model().latents) {
    layout.latents.push_back(
        allocator.allocate(latent.name, Scalar::I32, database.instances(latent), false));
  }
  for (const Param& param : database.model().params) {
    layout.params.push_back(
        allocator.allocate(param.name, Scalar::F64, std::ssize(param.values), false));
  }
  for (Kernel* kernel : kernels) {
    kernel->workspace = static_cast<int>(layout.workspaces.size());
    layout.workspaces.push_back(allocator.allocate(*kernel));
  }
  layout.shared_bytes = allocator.used(false);
  layout.local_bytes = allocator.used(true);
  return layout;
}

}  // namespace gtm
