// The simplifier against the evaluator.
#include "compiler/derive/simplify.hpp"

#include <cmath>

#include "compiler/explain/formula.hpp"
#include "compiler/model/evaluate.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/catch.hpp"

namespace gtm::test {
namespace {

/// Random expressions over a few variables, so that equal parts meet often.
class Expressions {
 public:
  explicit Expressions(Type member) : member_(member) {}

  [[nodiscard]] Exprs variables() const {
    return {variable(Role::Loop, 0, int_type, "n"), variable(Role::Loop, 1, real_type, "x"),
            variable(Role::Loop, 2, bool_type, "b"), variable(Role::Loop, 3, member_, "k"),
            variable(Role::Loop, 4, member_, "l")};
  }

  Expr condition(int depth) {
    switch (random_.below(depth == 0 ? 3 : 8)) {
      case 0: return variables()[2];
      case 1: return equal(member(), member());
      case 2: return boolean(random_.uniform() < 0.5);
      case 3: return !condition(depth - 1);
      case 4: return make(Op::And, {condition(depth - 1), condition(depth - 1)});
      case 5: return condition(depth - 1) || condition(depth - 1);
      case 6: return equal(number(depth - 1), number(depth - 1));
      default: return less(number(depth - 1), number(depth - 1));
    }
  }

  Expr number(int depth) {
    switch (random_.below(depth == 0 ? 3 : 11)) {
      case 0: return variables()[random_.below(2)];
      case 1: return gtm::number(static_cast<double>(random_.below(7) - 2) / 2);
      case 2: return condition(std::max(depth - 1, 0));
      case 3: return number(depth - 1) + number(depth - 1);
      case 4: return number(depth - 1) - number(depth - 1);
      case 5: return number(depth - 1) * number(depth - 1);
      case 6: return number(depth - 1) / 4;
      case 7: return select(condition(depth - 1), number(depth - 1), number(depth - 1));
      case 8: return make(Op::Max, {number(depth - 1), number(depth - 1)});
      case 9: return make(Op::Min, {number(depth - 1), number(depth - 1)});
      default: {
        const Expr summed = bound_.emplace_back(
            variable(Role::Summed, static_cast<int>(bound_.size()), member_, "u"));
        Expr total = sum({{summed}, condition(depth - 1)}, number(depth - 1));
        bound_.pop_back();
        return total;
      }
    }
  }

 private:
  Expr member() {
    return concat({variables()[3], variables()[4], constant(member_, 1)},
                  bound_)[random_.below(3 + std::ssize(bound_))];
  }

  Type member_;
  Exprs bound_;
  Random random_{5};
};

TEST_CASE("simplifying a random expression keeps its value") {
  const Fixture fixture(tiny_case("lda"));
  Expressions expressions({Kind::Member, 0});
  Evaluator evaluate(fixture.database);
  Random random(1);
  for (int i = 0; i < 3000; ++i) {
    const Expr written = expressions.number(4);
    const Expr simple = simplify(written);
    for (int trial = 0; trial < 6; ++trial) {
      for (const Expr& each : expressions.variables()) {
        evaluate.bind(each, static_cast<double>(random.below(each.type() == bool_type ? 2 : 3)) /
                                (each.type() == real_type ? 2 : 1));
      }
      if (evaluate(simple) != evaluate(written)) {
        FAIL(to_text(written) << " became " << to_text(simple));
      }
    }
  }
  const Expr n = expressions.variables()[0];
  CHECK(simplify(make(Op::LogRising, {n + 1, (n + 1) - n})) == make(Op::Log, {n + 1}));
}

}  // namespace
}  // namespace gtm::test
