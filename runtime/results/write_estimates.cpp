#include <algorithm>

#include "runtime/results/index_columns.hpp"
#include "runtime/results/last_place.hpp"
#include "runtime/results/members_in_use.hpp"
#include "runtime/results/write.hpp"

namespace gtm {
namespace {

/// One parameter's estimates, as rows of its instances and values.
class EstimateWriter {
 public:
  EstimateWriter(const Sampled& sampled, int id)
      : plan_(sampled.chain->plan()), parameter_(sampled.chain->model().parameters[id]) {
    for (std::size_t i = 0; i < plan_.estimates.size(); ++i) {
      if (plan_.estimates[i].parameter != id) continue;
      const Series series{&plan_.estimates[i], &sampled.estimates[i]};
      if (parameter_.open_plate >= 0 && series.estimate->name == "new") {
        new_member_ = series.means->cells.at(0);
        continue;
      }
      series_.push_back(series);
      names_.push_back(series.estimate->name);
      per_value_ = per_value_ || series.estimate->indices.size() > parameter_.indices.size();
    }
  }

  [[nodiscard]] bool empty() const { return series_.empty(); }

  Json write(RunFolder& folder, const std::map<int, int>& sizes) {
    const Database& database = *plan_.database;
    const IndexColumns all(database,
                           concat(parameter_.indices, per_value_ ? parameter_.values : Exprs{}),
                           names_, sizes);
    const IndexColumns instances = all.first(parameter_.indices.size());
    extents_ = all.extents();
    const std::string name = "estimates/" + parameter_.name + ".csv";
    OutputFile file = all.create(folder, name, names_);

    const std::size_t value_columns = all.columns().size() - instances.columns().size();
    const std::int64_t values = all.instances() / std::max<std::int64_t>(instances.instances(), 1);
    const bool is_large = all.instances() > max_cells_listed && series_.size() == 1 && values > 1;
    for (std::int64_t instance = 0; instance < instances.instances(); ++instance) {
      const std::optional<double> rest =
          series_[0].estimate->used ? write_used(file, all, instance, values)
                                    : write_cells(file, all, instance * values, values, is_large);
      if (!rest && !new_member_) continue;
      for (const auto& [label, value] : {std::pair("", rest), std::pair("new", new_member_)}) {
        if (!value) continue;
        instances.write(file, instance);
        for (std::size_t i = 0; i < value_columns; ++i) file.write(std::string(label) + ",");
        file.write_number(*value);
        file.write(std::string(series_.size() - 1, ',') + "\n");
      }
    }
    file.close();
    return {{"name", parameter_.name},
            {"doc", parameter_.doc},
            {"prior", parameter_.prior},
            {"file", name},
            {"index", all.describe()},
            {"value_columns", value_columns},
            {"instances", instances.instances()},
            {"values", values}};
  }

 private:
  struct Series {
    const PlannedEstimate* estimate;
    const Means* means;
  };

  /// These two give the value of the cells that they left out, if any.
  std::optional<double> write_used(OutputFile& file, const IndexColumns& all, std::int64_t instance,
                                   std::int64_t values) const {
    const auto& [rests, used] = *series_[0].means;
    for (const auto& [value, excess] : used[instance]) {
      all.write(file, instance * values + value);
      file.write_number(static_cast<float>(rests[instance] + excess));
      file.write("\n");
    }
    return std::ssize(used[instance]) < values ? std::optional(rests[instance]) : std::nullopt;
  }

  std::optional<double> write_cells(OutputFile& file, const IndexColumns& all, std::int64_t first,
                                    std::int64_t count, bool is_large) const {
    const std::optional<double> rest = is_large ? shared_least(first, count) : std::nullopt;
    for (std::int64_t cell = first; cell < first + count; ++cell) {
      if (rest && mean(series_[0], cell) == *rest) continue;
      all.write(file, cell);
      for (const Series& series : series_) {
        file.write_number(mean(series, cell));
        file.write(&series == &series_.back() ? "\n" : ",");
      }
    }
    return rest;
  }

  /// Cells are numbered over the members in use, and stored with room for more.
  [[nodiscard]] double mean(const Series& series, std::int64_t cell) const {
    const Exprs& indices = series.estimate->indices;
    if (!series.estimate->last_state_only && indices.size() == extents_.size()) {
      return series.means->cells[cell];
    }
    std::int64_t stored = 0;
    std::int64_t stride = 1;
    for (auto i = std::ssize(extents_) - 1; i >= 0; cell /= extents_[i--]) {
      if (i >= std::ssize(indices)) continue;
      stored += cell % extents_[i] * stride;
      stride *= plan_.ranges.extent(indices[i].type());
    }
    return series.means->cells[stored];
  }

  /// The value of the cells that were never used: the lowest, if several have it.
  [[nodiscard]] std::optional<double> shared_least(std::int64_t first, std::int64_t count) const {
    LastPlace last;
    for (std::int64_t cell = first; cell < first + count; ++cell) {
      last.offer(mean(series_[0], cell));
    }
    return last.is_tied() ? std::optional(last.least) : std::nullopt;
  }

  const Plan& plan_;
  const Parameter& parameter_;
  std::vector<Series> series_;
  std::vector<std::string> names_;
  std::optional<double> new_member_;
  bool per_value_ = false;
  std::vector<std::int64_t> extents_;
};

}  // namespace

Json write_estimates(RunFolder& folder, const Sampled& sampled) {
  Json written = Json::array();
  for (int id = 0; id < std::ssize(sampled.chain->model().parameters); ++id) {
    EstimateWriter writer(sampled, id);
    if (!writer.empty()) written.push_back(writer.write(folder, open_sizes(*sampled.chain)));
  }
  return written;
}

}  // namespace gtm
