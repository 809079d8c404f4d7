// The mean, spread and quantiles of a mixture of standard distributions.
#pragma once

#include <cstdint>
#include <vector>

namespace gtm {

struct Law {
  enum class Form : std::uint8_t {
    Beta,          ///< With shapes a and b; where one is 0, all the mass is at an end.
    Gamma,         ///< With shape a and rate b.
    InverseGamma,  ///< With shape a and scale b.
    Normal,        ///< With mean a and variance b.
    Student,       ///< With centre a, squared scale b, and c degrees of freedom.
  };
  Form form = Form::Beta;
  double a = 0;
  double b = 0;
  double c = 0;

  bool operator==(const Law&) const = default;
  [[nodiscard]] bool is_proper() const;
};

/// Of laws of one form.
class Mixture {
 public:
  void add(const Law& law);
  [[nodiscard]] bool empty() const { return parts_.empty(); }
  /// These two are infinite or NaN where the tails are too heavy.
  [[nodiscard]] double mean() const;
  [[nodiscard]] double deviation() const;
  [[nodiscard]] double quantile(double share) const;

 private:
  struct Part {
    Law law;
    double weight;
  };

  [[nodiscard]] double average(const auto& of_law) const;

  std::vector<Part> parts_;
  double weight_ = 0;
};

}  // namespace gtm
