// The conditional of models/dp-gaussian.gtm, as one would write it by hand: each cluster keeps its
// Student's t predictive, so a candidate costs one logarithm and one exponential.

#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

#include "harness.hpp"
#include "marginals.hpp"

namespace baseline {
namespace {

// The model's normal-inverse-gamma prior on each cluster.
constexpr double prior_mean = 0.5;
constexpr double prior_count = 0.2;
constexpr double prior_shape = 2;
constexpr double prior_scale = 1.5;

// As many as gtm starts an open plate with.
constexpr std::size_t first_clusters = 10;

struct Point {
  double value;  // Less the prior mean.
  int cluster;
};

struct Cluster {
  int size = 0;
  double total = 0, squares = 0;
  // Its log weight for x is offset - power * log(1 + precision * (x - mean)^2).
  double offset = 0, power = 0, precision = 0, mean = 0;

  [[nodiscard]] double count() const { return prior_count + size; }
  [[nodiscard]] double shape() const { return prior_shape + 0.5 * size; }
  [[nodiscard]] double scale() const {
    return prior_scale + 0.5 * (squares - total * total / count());
  }

  [[nodiscard]] double log_weight(double value) const {
    return offset - power * std::log(1 + precision * (value - mean) * (value - mean));
  }

  [[nodiscard]] double log_marginal() const {
    return log_rising(prior_shape, 0.5 * size) + prior_shape * std::log(prior_scale) -
           shape() * std::log(scale()) + 0.5 * std::log(prior_count / count()) -
           0.5 * size * std::log(2 * std::numbers::pi);
  }
};

class DpGaussian {
 public:
  explicit DpGaussian(const Arguments& arguments)
      : alpha_(arguments.real("alpha")),
        random_(arguments.positive("seed")),
        clusters_(first_clusters) {
    const Table<1, double> points(arguments.text("points"));
    for (std::size_t n = 0; n <= points.rows.size(); ++n) {
      const auto size = static_cast<double>(n);
      log_size_factor_.push_back(std::log(n == 0 ? alpha_ : size) +
                                 log_rising(prior_shape + 0.5 * size, 0.5));
    }
    refresh_predictive(unused_);
    for (const auto& [value] : points.rows) {
      points_.push_back({value - prior_mean, random_.uniform(first_clusters)});
      count(points_.back(), 1);
    }
  }

  void sweep() {
    for (Point& point : points_) sample_cluster(point);
  }

  [[nodiscard]] double log_joint() const {
    double sum = -log_rising(alpha_, static_cast<double>(points_.size()));
    for (const Cluster& cluster : clusters_) {
      if (cluster.size == 0) continue;
      sum += std::log(alpha_) + std::lgamma(cluster.size) + cluster.log_marginal();
    }
    return sum;
  }

 private:
  void sample_cluster(Point& point) {
    count(point, -1);
    candidates_.clear();
    weights_.clear();
    std::size_t vacant = clusters_.size();
    for (std::size_t k = 0; k < clusters_.size(); ++k) {
      if (clusters_[k].size == 0) {
        vacant = k;
      } else {
        offer(k, clusters_[k].log_weight(point.value));
      }
    }
    offer(vacant, unused_.log_weight(point.value));
    point.cluster = candidates_[random_.draw_from_logs(weights_)];
    if (point.cluster == std::ssize(clusters_)) clusters_.emplace_back();
    count(point, 1);
  }

  void offer(std::size_t cluster, double log_weight) {
    candidates_.push_back(static_cast<int>(cluster));
    weights_.push_back(log_weight);
  }

  void count(Point point, int sign) {
    Cluster& cluster = clusters_[point.cluster];
    cluster.size += sign;
    cluster.total += sign * point.value;
    cluster.squares += sign * point.value * point.value;
    refresh_predictive(cluster);
  }

  void refresh_predictive(Cluster& cluster) const {
    cluster.mean = cluster.total / cluster.count();
    cluster.power = cluster.shape() + 0.5;
    cluster.precision = cluster.count() / (2 * cluster.scale() * (cluster.count() + 1));
    cluster.offset = log_size_factor_[cluster.size] + 0.5 * std::log(cluster.precision);
  }

  double alpha_;
  std::vector<double> log_size_factor_;  // The part of a log weight that depends on size alone.
  Random random_;
  std::vector<Point> points_;
  std::vector<Cluster> clusters_;
  Cluster unused_;

  // Scratch space, kept so that sweeps do not allocate.
  std::vector<int> candidates_;
  std::vector<double> weights_;
};

}  // namespace
}  // namespace baseline

int main(int argc, char** argv) { return baseline::run<baseline::DpGaussian>(argc, argv); }
