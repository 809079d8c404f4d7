// The compiled elementary functions against the C library.
#include "compiler/codegen/math.hpp"

#include <cmath>

#include "compiler/codegen/jit.hpp"
#include "compiler/model/evaluate.hpp"
#include "tests/support/catch.hpp"

namespace gtm::test {
namespace {

using Emit = std::function<ir::Value(ir::Value, ir::Value)>;

/// A function of two numbers, computed in a vector.
class Compiled {
 public:
  explicit Compiled(const Emit& emit) : jit_(host_vector_bytes()) {
    constexpr int lanes = 4;
    routine_ = jit_.compile("f", [&](ir::Builder& builder) {
      builder.define("f", [&](const ir::Arguments& arguments) {
        return emit(arguments.numbers.load(0).broadcast(lanes), arguments.numbers.load(1))
            .lane(builder.integer(lanes - 1));
      });
    });
  }
  double operator()(double x, double y) const {
    std::array operands = {x, y};
    return routine_(nullptr, nullptr, 0, 0, operands.data(), 1);
  }

 private:
  Jit jit_;
  ir::Routine routine_;
};

/// Relative to 1 + the result.
double worst_error(Op op, const Emit& emit, const std::vector<double>& xs,
                   const std::vector<double>& ys) {
  const Compiled compiled(emit);
  double worst = 0;
  for (const double x : xs) {
    for (const double y : ys) {
      std::array operands = {x, y};
      const double expected = compute(op, operands);
      const double found = compiled(x, y);
      const double error =
          found == expected
              ? 0
              : std::abs(found - expected) / (op == Op::Exp ? expected : 1 + std::abs(expected));
      worst = error < worst ? worst : error;
    }
  }
  return worst;
}

std::vector<double> geometric(double from, double to) {
  std::vector<double> values = {from};
  while (values.back() < to) values.push_back(values.back() * 1.37);
  return values;
}

TEST_CASE("the compiled log and exp agree with the C library") {
  std::vector<double> xs = geometric(1e-300, 1e300);
  xs.insert(xs.end(), {0.0, 1.0});
  CHECK(worst_error(Op::Log, [](ir::Value x, ir::Value) { return ir::log(x); }, xs, {0}) < 1e-15);
  xs = {-infinity, -1e9};
  for (int i = -1900; i < 1900; ++i) xs.push_back(i * 0.37);
  CHECK(worst_error(Op::Exp, [](ir::Value x, ir::Value) { return ir::exp(x); }, xs, {0}) < 1e-15);
}

TEST_CASE("the compiled log gamma and log rising factorial agree with the C library") {
  CHECK(worst_error(Op::LogGamma, [](ir::Value x, ir::Value) { return ir::log_gamma(x); },
                    geometric(1e-200, 1e15), {0}) < 2e-14);
  CHECK(worst_error(Op::LogRising, ir::log_rising, geometric(1e-30, 1e4),
                    {0, 0.5, 1, 2, 7, 8, 300, 1e6, 3e12}) < 2e-14);
}

TEST_CASE("a rising factorial of a large number keeps its digits") {
  const Compiled log_rising(ir::log_rising);
  for (const double x : {31.9, 96.1, 1000.3, 32033.0, 4e6, 3e15}) {
    for (const int n : {0, 1, 2, 30, 1000}) {
      long double sum = 0;
      for (int i = 0; i < n; ++i) sum += std::log(static_cast<long double>(x) + i);
      INFO(x << ", " << n);
      CHECK(std::abs(log_rising(x, n) - sum) <= 1e-15 * (1 + sum));
    }
  }
}

TEST_CASE("a quotient of rising factorials keeps its digits, whichever of n and the gap is small") {
  for (const double gap : {0.0, 0.3, 2.0, 30.5, 7e5}) {
    const auto with_gap = [&](auto function) -> Emit {
      return [=](ir::Value x, ir::Value n) { return function(x, n, x.like(gap)).to(Scalar::F64); };
    };
    const Compiled quotient(with_gap(ir::log_rising_quotient));
    const Compiled are_narrow(with_gap(ir::are_narrow));
    for (const double x : {96.1, 1008.0, 32033.0, 3e9}) {
      for (const int n : {0, 1, 2, 1000}) {
        INFO(x << ", " << n << ", " << gap);
        if (are_narrow(x, n) == 0) {
          CHECK(x < 32 * (std::min<double>(n, gap) + 1));
          continue;
        }
        long double sum = 0;
        for (int i = 0; i < n; ++i) sum -= std::log1p(gap / (static_cast<long double>(x) + i));
        CHECK(std::abs(quotient(x, n) - sum) <= 1e-15 * (1 + n - sum));
      }
    }
  }
}

TEST_CASE("a vector of 64-bit integers becomes the nearest doubles") {
  const Compiled rounded([](ir::Value x, ir::Value y) {
    return (x.to(Scalar::I64) + y.to(Scalar::I64)).to(Scalar::F64);
  });
  for (const double x : {0.0, -1.0, 0x1p31, 0x1p32, -0x1p32, 0x1p53, -0x1p62}) {
    for (const double y : {0.0, -1.0, 3.0, 1025.0}) CHECK(rounded(x, y) == x + y);
  }
}

}  // namespace
}  // namespace gtm::test
