// A plan in words, for `gtm compile --emit plan`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "compiler/explain/formula.hpp"
#include "compiler/plan/census.hpp"
#include "compiler/plan/plan.hpp"
#include "compiler/syntax/errors.hpp"

namespace gtm {
namespace {

std::string describe_rewrite(const Kernel& kernel, const Tallies& tallies) {
  std::string text;
  if (kernel.drawn() != nullptr && kernel.drawn()->has_two()) {
    text +=
        "    the weight is a factor of each member times a coupling: one is drawn, then the "
        "other\n";
  }
  if (const std::optional<Overlap>& overlap = kernel.overlap) {
    std::set<std::string> names;
    for (const Limited& limited : overlap->limited) names.insert(tallies[limited.tally].name);
    text += "    distant variables are drawn in turn";
    text += names.empty() ? "\n"
                          : fmt::format(", by rejection sampling from bounds on {}\n",
                                        fmt::join(names, ", "));
    if (overlap->delay > 0) {
      text += fmt::format("    moves reach the shared tallies {} at a time\n", overlap->delay);
    }
    if (overlap->sparse_first) {
      text += fmt::format("    the coupling is cached, and read only where {} is not 0\n",
                          to_text(overlap->sparse_first->count));
    }
  }
  if (const std::optional<Sparse>& sparse = kernel.sparse) {
    text += fmt::format(
        "    {} is a list of about {:.0f} entries; the rest is cached for {:.0f} variables at a "
        "time\n",
        to_text(sparse->listed.count), sparse->entries, sparse->run_length);
  }
  if (const std::optional<Shortlist>& shortlist = kernel.shortlist) {
    text += fmt::format("    only the candidates where {} are weighed: about {:.1f}\n",
                        to_text(shortlist->scope.guard), shortlist->mean_length);
  }
  if (reads_census(kernel.conditional.steps, tallies)) {
    text += "    members are counted by class, so only the rows that `has` finds are visited\n";
  }
  if (kernel.memo) {
    text += fmt::format(
        "    with a memo of each row's scores by {}: a row reads only its own group's cells\n",
        to_text(kernel.memo->key));
  }
  return text;
}

std::string describe_choice(const Kernel& kernel) {
  const auto& [name, cycles] = kernel.alternatives.front();
  std::vector<std::string> others;
  for (const Alternative& other : std::span(kernel.alternatives).subspan(1)) {
    others.push_back(fmt::format("{}, {:.0f}", other.name, other.cycles));
  }
  return others.empty()
             ? fmt::format("  kernel: {}, as the weight has the form of no other\n", name)
             : fmt::format("  kernel: {}, at about {:.0f} cycles a draw (against {})\n", name,
                           cycles, fmt::join(others, "; "));
}

std::string describe_kernel(const Kernel& kernel, const Tallies& tallies) {
  constexpr std::array arithmetic = {"single precision", "double precision", "logs"};
  std::string text =
      fmt::format("{}: {}, {} candidates each\n", name_of(kernel.conditional.unit),
                  counted(kernel.units, "variable"), fmt::join(kernel.extents, " x "));
  if (kernel.arithmetic != Kernel::Arithmetic::Logs) {
    text += "  weight = " + to_text(kernel.ratio.quotient()) + "\n";
  }
  text += describe_choice(kernel) + describe_rewrite(kernel, tallies);
  text += fmt::format("  dense weights are in {}, {} of {} lanes,\n    because {}\n",
                      arithmetic.at(static_cast<int>(kernel.arithmetic)),
                      counted(kernel.chunks(), "vector"), kernel.lanes, kernel.reason);
  if (kernel.anneals) text += "  annealed in warm-up, since one variable moves many observations\n";
  return text;
}

std::string describe_parallelism(const Parallelism& parallelism, const Tallies& tallies) {
  const auto& [sharding, obstacle] = parallelism;
  if (!sharding) return "  on one thread, because " + obstacle + "\n";
  std::string text = fmt::format("  in parallel by {}: {}, {}\n", to_text(sharding->keys),
                                 counted(sharding->shards, "shard"),
                                 counted(std::ssize(sharding->rounds), "round"));
  for (const Auxiliary& auxiliary : sharding->auxiliaries) {
    text += fmt::format("    each sweep draws {}: {}, each from a {}\n",
                        tallies[auxiliary.tally].name, counted(auxiliary.cells, "cell"),
                        auxiliary.is_dirichlet ? "Dirichlet over the shards" : "Gamma");
  }
  return text;
}

std::string describe_buffer(const Buffer& buffer, const std::string& shape) {
  constexpr std::array scalars = {"bool", "int32", "int64", "float", "double"};
  return fmt::format("  {}[{}]: {}, {}\n", buffer.name, shape,
                     scalars.at(static_cast<int>(buffer.element)),
                     format_bytes(static_cast<double>(buffer.count * bytes_of(buffer.element))));
}

std::string describe_tally(const Model& model, const Tally& tally, const TallyLayout& layout) {
  if (layout.listing) return describe_buffer(layout.entries, counted(layout.lengths.count, "list"));
  std::string text;
  for (const Arrangement& copy : layout.copies) {
    std::vector<std::string> axes;
    std::string innermost;
    const Exprs keys = axis_keys(tally.indices, {});
    for (int axis = 0; axis < std::ssize(keys); ++axis) {
      const std::string described =
          fmt::format("{} {}", model.name_of(keys[axis].type()), layout.extents[axis]);
      (axis == copy.vector_axis ? innermost : axes.emplace_back()) = described;
    }
    if (!innermost.empty()) {
      axes.push_back(fmt::format("{} in vectors of {}", innermost, copy.lanes));
    }
    for (const Buffer& field : copy.fields) {
      text += describe_buffer(field, fmt::format("{}", fmt::join(axes, ", ")));
    }
  }
  return text;
}

}  // namespace

std::string describe_plan(const Plan& plan) {
  const Model& model = plan.database->model();
  std::string text;
  for (std::size_t block = 0; block < plan.kernels.size(); ++block) {
    text += describe_kernel(plan.kernels[block], plan.joint.tallies);
    if (!plan.parallel.empty()) {
      text += describe_parallelism(plan.parallel[block], plan.joint.tallies);
    }
  }
  for (const Draw& draw : model.draws) {
    const auto is_pair = [](const Expr& axis) { return axis.type().kind == Kind::RowPair; };
    if (std::ranges::none_of(draw.axes, is_pair)) continue;
    const auto folded = std::ranges::find(
        plan.joint.pairs, &draw, [](const FoldedPairs& pairs) { return pairs.classes.draw; });
    text += fmt::format(
        "pairs on line {}: {}\n", draw.span.line(),
        folded != plan.joint.pairs.end()
            ? "a histogram by " + to_text(folded->classes.classes) + "; no pair is visited"
            : "visited one by one, since the rows fall in no few classes that are treated alike");
  }
  text += fmt::format("memory for a chain: {}\n",
                      format_bytes(static_cast<double>(plan.layout.bytes())));
  for (std::size_t id = 0; id < plan.joint.tallies.size(); ++id) {
    text += describe_tally(model, plan.joint.tallies[id], plan.layout.tallies[id]);
  }
  return text;
}

}  // namespace gtm
