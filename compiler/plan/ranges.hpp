// Bounds on values, from the data's sizes. They decide how wide each number must be.
#pragma once

#include "compiler/derive/collapse.hpp"
#include "compiler/model/loops.hpp"

namespace gtm {

struct Range {
  double low = 0;
  double high = 0;

  [[nodiscard]] bool within(double limit) const { return low >= -limit && high <= limit; }
};

enum class Scalar : std::uint8_t { Bool, I32, I64, F32, F64 };

constexpr int bytes_of(Scalar scalar) {
  return scalar == Scalar::I32 || scalar == Scalar::F32 ? 4 : 8;
}

/// The narrowest type that holds every whole number in a range.
Scalar whole_scalar(Range range);

/// What a plan may take for granted about the state. When it stops holding, a new plan is made.
struct Assumptions {
  /// Room for the members of each open plate.
  std::map<int, int> capacities;
  /// Every sampled param lies in `usual_range`.
  bool usual_params = true;

  /// The number of values of a finite type; for an open plate, its capacity.
  [[nodiscard]] std::int64_t extent(const Database& database, Type type) const;
  /// The number of values that several keys can take together.
  [[nodiscard]] double cells(const Database& database, const Exprs& keys) const;
  auto operator<=>(const Assumptions&) const = default;
};

constexpr Range usual_range{1e-6, 1e6};

class Ranges {
 public:
  Ranges(const Database& database, const Joint& joint, Assumptions assumptions);

  [[nodiscard]] std::int64_t extent(Type type) const {
    return assumptions_.extent(*database_, type);
  }
  [[nodiscard]] double cells(const Exprs& keys) const {
    return assumptions_.cells(*database_, keys);
  }
  [[nodiscard]] Range of(const Expr& expr) const;
  [[nodiscard]] Range of_field(int tally, int field) const { return fields_[tally][field]; }
  /// A double for a real, and otherwise the narrowest type that holds it.
  [[nodiscard]] Scalar scalar_of(const Expr& expr) const;
  /// A lower bound on an expression's value wherever that is positive.
  [[nodiscard]] double least_positive(const Expr& expr) const;
  [[nodiscard]] const Assumptions& assumptions() const { return assumptions_; }

  [[nodiscard]] double get_max_iterations(const Loop& loop) const;
  /// The most times that a scope can be passed through.
  [[nodiscard]] double passes(const Scope& scope) const;
  /// Takes in the tallies that were added since. Those with no source hold values in `range`.
  void extend(const Tallies& tallies, Range range = {});

 private:
  [[nodiscard]] Range of_param(int id) const;
  void add(const Increment& increment, double times);

  const Database* database_;
  Assumptions assumptions_;
  std::map<std::pair<int, int>, Range> columns_;
  std::vector<std::vector<Range>> fields_;
};

}  // namespace gtm
