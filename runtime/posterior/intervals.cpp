#include "runtime/posterior/intervals.hpp"

#include <algorithm>
#include <cmath>
#include <list>
#include <numeric>

#include "runtime/posterior/conditional_laws.hpp"
#include "runtime/posterior/relabel.hpp"
#include "runtime/posterior/top_values.hpp"
#include "runtime/results/index_columns.hpp"
#include "runtime/results/members_in_use.hpp"
#include "runtime/sample/memory.hpp"

namespace gtm {
namespace {

constexpr double level = 0.95;
constexpr std::int64_t most_of_an_instance = 100;

/// The intervals of one parameter.
class Intervals {
 public:
  Intervals(const Chain& chain, const State& params, const Sampled& sampled, int id)
      : chain_(chain),
        parameter_(chain.model().parameters[id]),
        laws_(chain, params, id),

        index_(chain.database(), laws_.axes(), reserved(), open_sizes(*sampled.chain)) {
    if (laws_.parts().empty()) return;
    choose_cells(sampled, id);
    if (!cells_.empty() && !laws_.identify(index_.locate(cells_[0]))) cells_.clear();
    mixtures_.resize(cells_.size() * laws_.parts().size());
  }

  [[nodiscard]] std::int64_t size() const { return std::ssize(cells_); }

  void add_state() {
    const std::size_t parts = laws_.parts().size();
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      const std::vector<std::int64_t> cell = index_.locate(cells_[i]);
      if (!exists(cell)) continue;
      const std::array<Law, 2> laws = laws_.laws(cell);
      for (std::size_t part = 0; part < parts; ++part) {
        if (laws.at(part).is_proper()) mixtures_[i * parts + part].add(laws.at(part));
      }
    }
  }

  Json write(RunFolder& folder, std::int64_t draws) const {
    const std::vector<std::string>& parts = laws_.parts();
    const std::string name = "posterior/intervals/" + parameter_.name + ".csv";
    std::vector<std::string> columns = reserved();
    if (parts.size() == 1) std::erase(columns, "part");
    OutputFile file = index_.create(folder, name, columns);
    for (std::size_t i = 0; i < mixtures_.size(); ++i) {
      const Mixture& mixture = mixtures_[i];
      if (mixture.empty()) continue;
      index_.write(file, cells_[i / parts.size()]);
      if (parts.size() > 1) file.write(parts[i % parts.size()] + ",");
      const double lower = mixture.quantile((1 - level) / 2);
      const double upper = mixture.quantile((1 + level) / 2);
      for (const double number : {mixture.mean(), mixture.deviation(), lower, upper}) {
        // Seven digits are more than the draws can bear out, unless the spread is that narrow.
        const bool is_narrow = upper - lower < 1e-3 * std::abs(number);
        if (std::isfinite(number)) file.write(fmt::format("{:.{}g}", number, is_narrow ? 15 : 7));
        file.write(",");
      }
      file.end_row();
    }
    file.close();
    const IndexColumns instances = index_.first(parameter_.indices.size());
    return {{"name", parameter_.name},
            {"file", name},
            {"index", index_.describe()},
            {"value_columns", index_.columns().size() - instances.columns().size()},
            {"level", level},
            {"parts", parts},
            {"draws", draws},
            {"cells", cells_.size()},
            {"cells_in_all", index_.instances()}};
  }

 private:
  static std::vector<std::string> reserved() { return {"part", "mean", "sd", "lower", "upper"}; }

  void choose_cells(const Sampled& sampled, int id) {
    const std::int64_t all = index_.instances();
    std::int64_t values = 1;
    for (const std::int64_t extent :
         std::span(index_.extents()).subspan(parameter_.indices.size())) {
      values *= extent;
    }
    if (all > max_interval_cells && values > 1) {
      const std::vector<Codes> tops = top_values(
          sampled, id,
          std::clamp<std::int64_t>(max_interval_cells / (all / values), 1, most_of_an_instance));
      for (std::int64_t instance = 0; instance < std::ssize(tops) && size() < max_interval_cells;
           ++instance) {
        for (const std::int32_t value : tops[instance]) cells_.push_back(instance * values + value);
      }
    }
    if (!cells_.empty()) return;
    cells_.resize(std::min(all, max_interval_cells));
    std::iota(cells_.begin(), cells_.end(), 0);
  }

  /// A member of an open plate has a parameter only in the draws that have a match for it.
  [[nodiscard]] bool exists(std::span<const std::int64_t> cell) const {
    for (const OpenPlate& open : chain_.plan().joint.open_plates) {
      const std::span<const std::int32_t> holders = chain_.holders(open);
      const auto is_held = [&](std::int64_t k) {
        return k < std::ssize(holders) && holders[k] > 0;
      };
      for (std::size_t i = 0; i < cell.size(); ++i) {
        const Type type = laws_.axes()[i].type();
        if (!is_of_plate(type, open.plate)) continue;
        if (type.kind == Kind::Member ? !is_held(cell[i])
                                      : !std::ranges::all_of(members_of_pair(cell[i]), is_held)) {
          return false;
        }
      }
    }
    return true;
  }

  const Chain& chain_;
  const Parameter& parameter_;
  ConditionalLaws laws_;
  IndexColumns index_;
  std::vector<std::int64_t> cells_;
  /// For each cell and part.
  std::vector<Mixture> mixtures_;
};

}  // namespace

Json write_intervals(RunFolder& folder, const Sampled& sampled, const State& reference,
                     const DrawList& draws) {
  Chain& chain = *sampled.chain;
  State state{{}, reference.params};
  std::list<Intervals> all;
  std::int64_t cells = 0;
  for (int id = 0; id < std::ssize(chain.model().parameters); ++id) {
    if (!chain.model().parameters[id].log_likelihood) continue;
    cells += all.emplace_back(chain, state, sampled, id).size();
    if (all.back().size() == 0) all.pop_back();
  }
  Json written = Json::array();
  if (all.empty()) return written;
  const DrawList used =
      evenly_spaced(draws, std::max(max_interval_components / cells, min_interval_draws));
  for (const AlignedDraw* draw : used) {
    state = draw->state(chain.database());
    move_to_state(chain, state);
    for (Intervals& intervals : all) intervals.add_state();
  }
  move_to_state(chain, reference);
  for (const Intervals& intervals : all) {
    written.push_back(intervals.write(folder, std::ssize(used)));
  }
  return written;
}

}  // namespace gtm
