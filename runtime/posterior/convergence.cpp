#include "runtime/posterior/convergence.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "compiler/syntax/errors.hpp"
#include "runtime/posterior/quantities.hpp"

namespace gtm {
namespace {

constexpr double least_alarm = 1.1;
/// What Vehtari and others ask of results that are to be reported.
constexpr double good_rhat = 1.01;
constexpr double good_ess = 400;

/// Of each chain. One chain has only its two halves to compare, and needs more to show a drift.
std::size_t least_points(std::size_t chains) { return chains == 1 ? 20 : 10; }

struct Checked {
  std::string name;
  int family;
  std::string status;
  Mixing mixing;
  std::size_t points;

  /// Higher is worse.
  [[nodiscard]] double severity() const { return std::isnan(mixing.rhat) ? 0 : mixing.rhat; }
};

/// R-hat is noisy on short chains. For independent points, its square is 1 + (F - 1) / n, with F
/// from an analysis of variance of the halves. This is a value that none of `tests` is likely to
/// pass, by Paulson's normal approximation to the cube root of F.
double alarm_level(const Series& series, std::size_t tests) {
  const auto halves = static_cast<double>(2 * series.size());
  const double length = std::floor(static_cast<double>(series[0].size()) / 2);
  const double z_squared = 2 * std::log(100.0 * static_cast<double>(tests));
  const double u = 2 / (9 * (halves - 1));
  const double v = 2 / (9 * halves * (length - 1));
  const double a = (1 - v) * (1 - v) - z_squared * v;
  const double b = (1 - u) * (1 - v);
  const double root = (b + std::sqrt(b * b - a * ((1 - u) * (1 - u) - z_squared * u))) / a;
  return std::max(least_alarm, std::sqrt(1 + (root * root * root - 1) / length));
}

std::vector<Checked> check(const std::vector<Quantity>& quantities) {
  std::vector<Checked> all;
  for (const auto& [name, family, series] : quantities) {
    const Mixing mixing = mixing_of(series);
    const std::size_t points = series[0].size();
    const char* status = points < least_points(series.size())                   ? "too_few"
                         : std::isnan(mixing.rhat)                              ? "constant"
                         : std::isinf(mixing.rhat)                              ? "stuck"
                         : mixing.rhat > alarm_level(series, quantities.size()) ? "high"
                                                                                : "ok";
    const Checked checked{name, family, status, mixing, points};
    if (family < 0 || all.back().family != family) all.push_back(checked);
    if (checked.severity() > all.back().severity()) all.back() = checked;
  }
  return all;
}

/// "chain 2", "chains 2, 3 and 4".
std::string chains_text(const auto& chains) {
  std::vector<int> numbers(chains.begin(), chains.end());
  for (int& number : numbers) ++number;
  if (numbers.size() == 1) return fmt::format("chain {}", numbers[0]);
  return fmt::format("chains {} and {}", fmt::join(numbers.begin(), numbers.end() - 1, ", "),
                     numbers.back());
}

class Judge {
 public:
  Judge(const Sampled& sampled, const Schedule& schedule, const AlignedDraws& draws)
      : sampled_(sampled),
        schedule_(schedule),
        model_(sampled.chain->model()),
        comparisons_(compare_with_best(sampled.chain->database(), draws, sampled.best)) {
    const std::vector<Quantity> quantities = quantities_of(sampled, schedule, draws);
    checked_ = check(quantities);
    for (const ChainDistance& comparison : comparisons_) {
      if (comparison.differs) elsewhere_.insert(comparison.chain);
    }
    const Series& log_joints = quantities[0].series;
    for (int chain = 0; chain < std::ssize(log_joints) && checked_[0].status != "too_few";
         ++chain) {
      if (std::ranges::max(log_joints[chain]) < std::ranges::min(log_joints[sampled.best])) {
        elsewhere_.insert(chain);
      }
    }
  }

  Convergence run() {
    const std::string verdict = give_verdict();
    Convergence result{{{"verdict", verdict},
                        {"sentences", sentences_},
                        {"quantities", Json::array()},
                        {"comparisons", Json::array()}},
                       {}};
    for (const auto& [name, family, status, mixing, points] : checked_) {
      result.description["quantities"].push_back({{"name", name},
                                                  {"status", status},
                                                  {"rhat", mixing.rhat},
                                                  {"ess_bulk", mixing.ess_bulk},
                                                  {"ess_tail", mixing.ess_tail},
                                                  {"points", points}});
    }
    for (const auto& [latent, chain, within, between, differs] : comparisons_) {
      result.description["comparisons"].push_back({{"latent", model_.latents[latent].name},
                                                   {"chain", chain + 1},
                                                   {"within", within},
                                                   {"between", between},
                                                   {"differs", differs}});
    }
    for (int chain = 0; chain < schedule_.chains; ++chain) {
      if (!elsewhere_.contains(chain)) result.chains_to_pool.push_back(chain);
    }
    if (schedule_.keep_draws > 0 && !elsewhere_.empty()) {
      result.description["sentences"].push_back(fmt::format(
          "Intervals, marginals and co-membership use only {}, and so describe one mode.",
          chains_text(result.chains_to_pool)));
    }
    return result;
  }

 private:
  [[nodiscard]] bool has(std::string_view status) const {
    return std::ranges::count(checked_, status, &Checked::status) > 0;
  }

  /// Of those with enough points.
  [[nodiscard]] const Checked& worst() const {
    return *std::ranges::max_element(checked_, {}, [](const Checked& each) {
      return std::pair(each.status == "high" || each.status == "stuck",
                       each.status == "too_few" ? -1 : each.severity());
    });
  }

  [[nodiscard]] std::string worst_text() const {
    return worst().status == "stuck"
               ? fmt::format("{} is stuck at different values", worst().name)
               : fmt::format("R-hat is {:.2f} for {}", worst().mixing.rhat, worst().name);
  }

  std::string give_verdict() {
    if (model_.latents.empty() && sampled_.chain->plan().param_updates.empty()) {
      sentences_.emplace_back("Nothing in this model is sampled, so its results are exact.");
      return "exact";
    }
    if (!elsewhere_.empty()) {
      describe_modes();
      return "different_modes";
    }
    const bool is_alone = schedule_.chains == 1;
    if (has("high") || has("stuck")) {
      sentences_.push_back(fmt::format("{}: {}. Try more --warmup and more --sweeps{}.",
                                       is_alone
                                           ? "The chain has not settled, as its two halves differ"
                                           : "The chains have not mixed",
                                       worst_text(), is_alone ? ", and --chains 4" : ""));
      return "unsettled";
    }
    if (checked_[0].status == "too_few") {
      sentences_.push_back(fmt::format(
          "With {} of the log joint from {} sampling phase, there are too few to judge convergence "
          "by. It takes {}: raise --sweeps, or lower --trace-every.",
          counted(static_cast<std::int64_t>(checked_[0].points), "point"),
          is_alone ? "the" : "each chain's", least_points(schedule_.chains)));
      return "too_few";
    }
    if (is_alone) {
      sentences_.push_back(
          fmt::format("{} One chain cannot show whether there are other modes: try --chains 4.",
                      checked_[0].status == "constant"
                          ? "The log joint never changed, so the chain may be stuck."
                          : "The chain shows no drift."));
      return "one_chain";
    }
    describe_agreement();
    return "agree";
  }

  void describe_modes() {
    double least = infinity;
    double most = 0;
    for (const int chain : elsewhere_) {
      const double gap = sampled_.mean_log_joints[sampled_.best] - sampled_.mean_log_joints[chain];
      least = std::min(least, gap);
      most = std::max(most, gap);
    }
    const std::string low = fmt::format("{:.1f}", least);
    const std::string high = fmt::format("{:.1f}", most);
    sentences_.push_back(fmt::format(
        "The chains found different modes: {} ended elsewhere than the best, chain {}, with a mean "
        "log joint lower by {}.",
        chains_text(elsewhere_), sampled_.best + 1, low == high ? low : low + " to " + high));
    const auto widest = std::ranges::max_element(comparisons_, {}, [](const ChainDistance& each) {
      return std::pair(each.differs, each.between - each.within);
    });
    if (widest != comparisons_.end() && widest->differs) {
      sentences_.push_back(
          fmt::format("With labels aligned, chain {} differs from the best in {:.0f}% of the "
                      "values of {}, where draws of one chain differ in {:.0f}%.",
                      widest->chain + 1, 100 * widest->between, model_.latents[widest->latent].name,
                      100 * widest->within));
    }
    sentences_.emplace_back(
        "Try a longer --warmup, more --chains or fewer clusters, and rely only on what recurs from "
        "one --seed to another.");
  }

  void describe_agreement() {
    if (!has("ok")) {
      sentences_.push_back(
          fmt::format("The {} chains agree: from different starts they reached the same state, and "
                      "stayed there.",
                      schedule_.chains));
      return;
    }
    double ess = infinity;
    for (const Checked& each : checked_) {
      if (each.status == "ok") ess = std::min({ess, each.mixing.ess_bulk, each.mixing.ess_tail});
    }
    sentences_.push_back(
        fmt::format("The {} chains agree: R-hat is at most {:.2f}, and the effective sample size "
                    "at least {:.0f}.",
                    schedule_.chains, worst().mixing.rhat, ess));
    if (worst().mixing.rhat > good_rhat || ess < good_ess) {
      sentences_.push_back(
          fmt::format("That is a rough check. For figures to publish, raise --sweeps and "
                      "--keep-draws until R-hat is under {} and the effective sample size over {}.",
                      good_rhat, good_ess));
    }
  }

  const Sampled& sampled_;
  const Schedule& schedule_;
  const Model& model_;
  std::vector<ChainDistance> comparisons_;
  std::vector<Checked> checked_;
  /// The chains that are not in the best chain's mode.
  std::set<int> elsewhere_;
  std::vector<std::string> sentences_;
};

}  // namespace

Convergence assess_convergence(const Sampled& sampled, const Schedule& schedule,
                               const AlignedDraws& draws) {
  return Judge(sampled, schedule, draws).run();
}

}  // namespace gtm
