#include "runtime/predict/predictive.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/model/table_uses.hpp"
#include "runtime/predict/moments.hpp"
#include "runtime/predict/observed_pairs.hpp"
#include "runtime/predict/particle_filter.hpp"

namespace gtm {
namespace {

/// The variance of single rows comes from the means of this many batches of consecutive states.
constexpr int max_batch_count = 10;
/// For a single row with too many combinations to sum out.
constexpr int single_row_particle_count = 32;
/// Particle filters run until their cases have this total size, if there are enough states.
constexpr double min_total_run_size = 20'000;
/// Each case is run once, and enough of them twice to estimate the variance.
constexpr double min_mean_run_count = 1.125;
constexpr double min_repeated_case_count = 16;

std::vector<double> sum_exactly(Forward& forward, const NewCase& new_case, Random& random) {
  std::vector<double> log_probabilities;
  for (const Item& item : new_case) {
    log_probabilities.push_back(
        forward.enter(item, random, {.draws_summed = &item != &new_case.back()}));
  }
  forward.leave(new_case);
  return log_probabilities;
}

/// Averages the probability of rows that are cases by themselves.
class SingleRowScorer {
 public:
  SingleRowScorer(Forward& forward, std::vector<const NewCase*> cases, int state_count)
      : forward_(forward),
        cases_(std::move(cases)),
        state_count_(state_count),
        batch_sizes_(std::min(state_count, max_batch_count)),
        log_sums_(cases_.size() * batch_sizes_.size(), -infinity) {}

  void score_state(int state_index, Random& random) {
    const std::size_t batch = state_index * batch_sizes_.size() / state_count_;
    ++batch_sizes_[batch];
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      const NewCase& row = *cases_[i];
      const double log_probability =
          forward_.is_summed_exactly(row)
              ? sum_exactly(forward_, row, random)[0]
              : run_particle_filter(forward_, row, single_row_particle_count, random)[0];
      double& log_sum = log_sums_[i * batch_sizes_.size() + batch];
      log_sum = log_sum_exp(std::array{log_sum, log_probability});
    }
  }

  void write_scores(const std::vector<std::int64_t>& added_counts, Predictive& result) const {
    const std::size_t batch_count = batch_sizes_.size();
    // By the delta method, a batch moves the total by the sum of its rows' relative deviations.
    std::map<Type, std::vector<double>> batch_deviations;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      const Item& row = cases_[i]->front();
      const std::int64_t index = row.number - forward_.first_new().at(row.type);
      const auto log_sums = std::span(log_sums_).subspan(i * batch_count, batch_count);
      const double log_mean = log_sum_exp(log_sums) - std::log(state_count_);
      result.scores[row.type].log_probabilities[index] = log_mean;
      if (index >= added_counts[row.type.of] || log_mean == -infinity) continue;
      std::vector<double>& deviations =
          batch_deviations.try_emplace(row.type, batch_count).first->second;
      for (std::size_t batch = 0; batch < batch_count; ++batch) {
        deviations[batch] += std::exp(log_sums[batch] - log_mean) / batch_sizes_[batch] - 1;
      }
    }
    for (const auto& [type, deviations] : batch_deviations) {
      RunningMoments moments;
      for (const double deviation : deviations) moments.add_value(deviation);
      result.scores[type].monte_carlo_variance +=
          moments.get_variance() / static_cast<double>(batch_count);
    }
  }

 private:
  Forward& forward_;
  std::vector<const NewCase*> cases_;
  int state_count_;
  std::vector<int> batch_sizes_;
  /// For each row and batch.
  std::vector<double> log_sums_;
};

/// Averages the log marginal likelihood of the other cases.
class CaseScorer {
 public:
  /// `forward` must hold a state.
  CaseScorer(Forward& forward, std::vector<const NewCase*> cases, int state_count,
             int particle_count, Random& random)
      : forward_(forward), state_count_(state_count) {
    // The pilot and the repeated runs take a prefix, which must be a random sample.
    for (std::int64_t i = 1; i < std::ssize(cases); ++i) {
      std::swap(cases[i], cases[random.below(i + 1)]);
    }
    std::vector<const NewCase*> sampled_cases;
    for (const NewCase* new_case : cases) {
      if (forward.is_summed_exactly(*new_case)) {
        records_.push_back({new_case, true, state_count, 0, {}, {}});
      } else {
        sampled_cases.push_back(new_case);
      }
    }
    if (sampled_cases.empty()) return;
    particles_ = particle_count > 0
                     ? ParticleCount{particle_count}
                     : choose_particle_count(forward, sampled_cases, random.keyed(0));
    schedule_runs(sampled_cases);
  }

  void score_state(int state_index, Random& random) {
    for (Record& record : records_) {
      for (int run = 0; run < record.run_count; ++run) {
        const std::int64_t offset = std::int64_t{run} * state_count_ / record.run_count;
        if ((record.first_state + offset) % state_count_ == state_index) run_case(record, random);
      }
    }
  }

  void write_scores(Predictive& result) const {
    result.particles = particles_;
    // A case that ran once is taken to have the variance per item of those that ran again.
    struct VariancePool {
      double variance = 0;
      double repeated_items = 0;
      double unrepeated_items = 0;
    };
    std::map<Type, VariancePool> pools;
    for (const Record& record : records_) {
      for (std::size_t i = 0; i < record.items.size(); ++i) {
        const Item& item = (*record.new_case)[i];
        // Runs in which the item is impossible scale its probability, so the mean stays finite.
        const RunningMoments& logs = record.items[i];
        result.scores[item.type]
            .log_probabilities[item.number - forward_.first_new().at(item.type)] =
            logs.mean + std::log(static_cast<double>(logs.count) / record.run_count);
        if (record.is_exact) continue;
        VariancePool& pool = pools[item.type];
        ++(record.run_count > 1 ? pool.repeated_items : pool.unrepeated_items);
      }
      for (const auto& [type, totals] : record.totals) {
        result.scores[type].monte_carlo_variance += totals.get_variance() / record.run_count;
        if (!record.is_exact) pools[type].variance += totals.get_variance();
      }
    }
    for (const auto& [type, pool] : pools) {
      result.scores[type].monte_carlo_variance +=
          pool.variance * pool.unrepeated_items / std::max(pool.repeated_items, 1.0);
    }
  }

 private:
  struct Record {
    const NewCase* new_case;
    bool is_exact;
    /// The runs are spread evenly over the states, from `first_state` on.
    int run_count;
    int first_state;
    std::vector<RunningMoments> items;
    std::map<Type, RunningMoments> totals;
  };

  /// Noise averages out over cases but bias does not, so with many cases each gets few runs, and
  /// the time goes to particles.
  void schedule_runs(const std::vector<const NewCase*>& cases) {
    double total_size = 0;
    for (const NewCase* new_case : cases) {
      total_size += static_cast<double>(get_case_size(*new_case));
    }
    const auto case_count = static_cast<double>(cases.size());
    const double mean_run_count =
        std::min<double>(std::max({min_total_run_size / total_size, min_mean_run_count,
                                   1 + std::min(min_repeated_case_count / case_count, 1.0)}),
                         std::max(state_count_, 2));
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const auto run_count =
          static_cast<int>(std::ceil(mean_run_count - static_cast<double>(i) / case_count));
      records_.push_back({cases[i], false, run_count, static_cast<int>(i % state_count_), {}, {}});
    }
  }

  void run_case(Record& record, Random& random) {
    const NewCase& new_case = *record.new_case;
    const std::vector<double> logs =
        record.is_exact ? sum_exactly(forward_, new_case, random)
                        : run_particle_filter(forward_, new_case, particles_.count, random);
    record.items.resize(logs.size());
    std::map<Type, double> totals;
    for (std::size_t i = 0; i < logs.size(); ++i) {
      record.items[i].add_value(logs[i]);
      totals[new_case[i].type] += logs[i];
    }
    for (const auto& [type, total] : totals) record.totals[type].add_value(total);
  }

  Forward& forward_;
  int state_count_;
  ParticleCount particles_;
  std::vector<Record> records_;
};

}  // namespace

Predictive compute_predictive(PosteriorStates& states, Merged merged, int particle_count,
                              Random random) {
  const Model& model = states.get_database().model();
  const std::vector<std::int64_t> added_counts = merged.added;
  Forward forward(for_scoring(model), states.get_last_state(), std::move(merged));
  Predictive result;
  for (const auto& [type, first] : forward.first_new()) {
    const std::size_t item_count = forward.database().extent(type) - first;
    result.scores[type] = {std::vector<double>(item_count), std::vector<std::int64_t>(item_count)};
  }
  std::vector<const NewCase*> single_rows;
  std::vector<const NewCase*> other_cases;
  for (const NewCase& new_case : forward.cases()) {
    const bool is_single_row = new_case.size() == 1 && new_case[0].type.kind == Kind::Row;
    (is_single_row ? single_rows : other_cases).push_back(&new_case);
    for (const Item& item : new_case) {
      result.scores[item.type].case_indices[item.number - forward.first_new().at(item.type)] =
          &new_case - forward.cases().data();
    }
  }

  SingleRowScorer row_scorer(forward, std::move(single_rows), states.get_count());
  CaseScorer case_scorer(forward, std::move(other_cases), states.get_count(), particle_count,
                         random);
  states.visit_states([&](int state_index, const State& state) {
    forward.hold(state);
    row_scorer.score_state(state_index, random);
    case_scorer.score_state(state_index, random);
    return true;
  });
  row_scorer.write_scores(added_counts, result);
  case_scorer.write_scores(result);

  for (auto& [type, scores] : result.scores) {
    if (type.kind != Kind::Row || !is_observed_through_has(model, type.of)) continue;
    const std::vector<bool> is_observed = has_observation(forward.database(), type.of);
    for (std::size_t i = 0; i < is_observed.size(); ++i) {
      if (!is_observed[i]) scores.log_probabilities[i] = not_a_number;
    }
  }
  return result;
}

}  // namespace gtm
